//! Hooks in an agent's own shape.

use serde_json::Value;

use super::{Binding, shims};
use crate::agent::command::{Guard, Invocation};
use crate::agent::spec::{Hooks, Moment, Object, OnMissing, template};
use crate::base::env::Os;
use crate::base::problem::Problem;
use crate::base::shell::Shell;
use crate::edit::{Group, Item, KnownBy};
use crate::package::kinds::permissions;
use crate::package::placing::{OwnershipTest, Piece, Surface, Target};

/// As handlers in the agent's file of hooks, or as a shim.
pub(super) fn in_config(target: &Target, bindings: &[Binding]) -> Result<Vec<Piece>, Problem> {
    let (Some(hooks), Some(first)) = (&target.spec.hooks, bindings.first()) else {
        return Ok(Vec::new());
    };
    if hooks.shim.is_none() && handler(target, hooks, first).is_none() {
        let name = &target.spec.name;
        return Err(Problem::new(
            format!("{name} gets no hooks: it cannot run a command whose paths need quotes"),
            "put mnemo on PATH and add `--mnemo-bin mnemo`",
        ));
    }
    let Some(file) = target.scoped(&hooks.file, &hooks.project_file) else { return Ok(Vec::new()) };
    if let Some(shim) = hooks.shim {
        let item = shims::file(shim, bindings);
        return Ok(Vec::from_iter(
            item.and_then(|item| target.text_piece(Surface::Hooks, file, item)),
        ));
    }
    let key = target.project.and(hooks.project_key.as_ref()).unwrap_or(&hooks.key);
    Ok(handlers(target, bindings, key, |surface, item| target.config_piece(surface, file, item)))
}

/// The handlers, after the settings that they need. `put` puts an item into its file.
pub fn handlers(
    target: &Target,
    bindings: &[Binding],
    key: &[String],
    put: impl Fn(Surface, Item) -> Option<Piece>,
) -> Vec<Piece> {
    let Some(hooks) = &target.spec.hooks else { return Vec::new() };
    let piece = |binding: &Binding| {
        let mut handler = handler(target, hooks, binding)?;
        let mut group = group(binding.event.grouped.unwrap_or(hooks.grouped));
        if let Some(group) = &mut group {
            group.fields.clone_from(&binding.event.group);
        }
        if hooks.tools.has_matcher && !binding.tools.is_empty() {
            let holder = group.as_mut().map_or(&mut handler, |group| &mut group.fields);
            holder.insert("matcher".into(), binding.tools.join("|").into());
        }
        let (value, words) = (Value::from(handler), binding.command.job.words());
        let program = in_a_line(target, &binding.command).program;
        let test = OwnershipTest::runs(&value, &program, words.first()?, words.clone());
        let identity = KnownBy::Job(words.join(" "));
        let item =
            Item::Element { path: hooks.list_key(key, binding.name), value, identity, group };
        let piece = match binding.event.means {
            Moment::Approve => Piece {
                grants: permissions::allowed_tools(target),
                ..put(Surface::Approval, item)?
            },
            _ => put(Surface::Hooks, item)?,
        };
        Some(piece.known_by(test))
    };
    let handlers = Vec::from_iter(bindings.iter().filter_map(piece));
    if handlers.is_empty() {
        return handlers;
    }
    let settings = hooks.settings.iter().filter_map(|(name, value)| {
        put(Surface::Hooks, Item::Setting { path: vec![name.clone()], value: value.clone() })
    });
    settings.chain(handlers).collect()
}

/// Forward slashes suit every shell on Windows. A share keeps its two backslashes, since some agents
/// take `//` for the start of a comment even in a string.
fn in_a_line(target: &Target, command: &Invocation) -> Invocation {
    let mut command = command.clone();
    if target.env.os == Os::Windows {
        command.program = command.program.replace('\\', "/").replace("//", r"\\");
    }
    command
}

/// `None` if the agent's shell cannot be given the command.
fn handler(target: &Target, hooks: &Hooks, binding: &Binding) -> Option<Object> {
    let for_project = target.project.and(hooks.project_handler.as_ref());
    let for_windows =
        if target.env.os == Os::Windows { hooks.windows_handler.as_ref() } else { None };
    let own = binding.event.own_handler.as_ref();
    let mut handler = own.or(for_project).or(for_windows).unwrap_or(&hooks.handler).clone();
    if let Some((field, timeout)) = handler.get_mut(&hooks.timeout.key).zip(binding.timeout) {
        *field = timeout.as_secs().saturating_mul(hooks.timeout.per_second).into();
    }
    template::merge(&mut handler, binding.event.handler.clone());
    let guard = match (binding.event.on_missing.unwrap_or(hooks.on_missing), target.project) {
        (OnMissing::Ignores, _) | (OnMissing::Complains, None) => Guard::None,
        (_, Some(_)) => Guard::IfInstalled,
        (OnMissing::Blocks, None) => Guard::NeverFails,
    };
    let command = &binding.command;
    let line = |shell| in_a_line(target, command).line(shell, guard);
    let values = [
        ("command", &*line(target.shell(hooks))?),
        ("sh", &line(Shell::Posix)?),
        ("powershell", &line(Shell::Powershell)?),
        ("bin", &command.program),
        ("event", binding.name),
        ("tools", &permissions::TOOLS.join("|")),
    ];
    let mut handler = template::fill_object(&handler, &values);
    template::fill_arguments(&mut handler, &command.args());
    Some(handler)
}

pub fn group(is_grouped: bool) -> Option<Group> {
    if is_grouped { Some(Group { key: "hooks".into(), fields: Object::new() }) } else { None }
}
