//! Hook handlers.

use std::time::Duration;

use serde_json::Value;

use super::Wiring;
use crate::agent::command::{Guard, Invocation, Job, Trigger};
use crate::agent::spec::{Event, Hooks, Moment, Object, OnMissing, template};
use crate::base::env::Os;
use crate::base::problem::Problem;
use crate::base::shell::Shell;
use crate::edit::{Group, Item, KnownBy};
use crate::package::{Hook, Sign};
use crate::wiring::plan::{HookLevel, Piece, Surface};

/// How much longer than a user's hook the agent waits, so that it is mnemo that gives up.
const GRACE: Duration = Duration::from_secs(5);

/// One of the package's hooks, at the event that this agent has for it.
pub(super) struct Binding<'a> {
    /// The agent's name for the event.
    pub name: &'a str,
    pub event: &'a Event,
    pub command: Invocation,
    /// The tools that it is about, if the event is one of a tool's.
    pub tools: Vec<&'a str>,
    /// If the agent's usual one does not serve.
    pub timeout: Option<Duration>,
}

impl Wiring<'_> {
    pub(super) fn hooks(&self) -> Vec<Piece> {
        let Some(hooks) = &self.spec.hooks else { return Vec::new() };
        let Some(file) = self.scoped(&hooks.file, &hooks.project_file) else { return Vec::new() };
        if let Some(shim) = hooks.shim {
            let item = super::shims::file(shim, &self.bindings(hooks));
            return Vec::from_iter(
                item.and_then(|item| self.text_piece(Surface::Hooks, file, item)),
            );
        }
        let key =
            hooks.project_key.as_ref().filter(|_| self.project().is_some()).unwrap_or(&hooks.key);
        self.handlers(hooks, key, |surface, item| self.config_piece(surface, file, item))
    }

    /// The handlers, after the settings that they need. `place` puts an item into its file.
    pub(super) fn handlers(
        &self,
        hooks: &Hooks,
        key: &[String],
        place: impl Fn(Surface, Item) -> Option<Piece>,
    ) -> Vec<Piece> {
        let piece = |binding: &Binding| {
            let mut handler = self.handler(hooks, binding)?;
            let mut group = group(binding.event.grouped.unwrap_or(hooks.grouped));
            if let Some(group) = &mut group {
                group.fields.clone_from(&binding.event.group);
            }
            if hooks.tools.has_matcher && !binding.tools.is_empty() {
                let holder = group.as_mut().map_or(&mut handler, |group| &mut group.fields);
                holder.insert("matcher".into(), binding.tools.join("|").into());
            }
            let (value, words) = (Value::from(handler), binding.command.job.words());
            let program = self.in_a_line(&binding.command).program;
            let sign = Sign::runs(&value, &program, words.first()?, words.clone());
            let identity = KnownBy::Job(words.join(" "));
            let item =
                Item::Element { path: hooks.list_key(key, binding.name), value, identity, group };
            let piece = match binding.event.means {
                Moment::Approve => {
                    Piece { grants: self.package.allow.clone(), ..place(Surface::Approval, item)? }
                }
                _ => place(Surface::Hooks, item)?,
            };
            Some(piece.known_by(sign))
        };
        let handlers = Vec::from_iter(self.bindings(hooks).iter().filter_map(piece));
        if handlers.is_empty() {
            return handlers;
        }
        let settings = hooks.settings.iter().filter_map(|(name, value)| {
            place(Surface::Hooks, Item::Setting { path: vec![name.clone()], value: value.clone() })
        });
        settings.chain(handlers).collect()
    }

    /// The chosen hooks that the agent has an event for.
    fn bindings<'h>(&self, hooks: &'h Hooks) -> Vec<Binding<'h>> {
        let bind = |hook: &Hook| {
            let (moment, command, timeout) = match hook {
                Hook::Memory(moment) if self.has_chosen(*moment) => {
                    (*moment, self.hook_command(*moment), None)
                }
                Hook::Command { on, timeout, .. } if self.choices.hooks != HookLevel::None => {
                    let (addon, agent) = (self.package.name.clone(), self.spec.hook_id().into());
                    (
                        on.moment(),
                        self.invocation(Job::Run { addon, agent, trigger: *on }),
                        Some(*timeout + GRACE),
                    )
                }
                _ => return None,
            };
            let (name, event) = hooks.events.iter().find(|(_, event)| event.means == moment)?;
            let tools: &[&Vec<String>] = match hook {
                Hook::Memory(Moment::AfterTool) => &[&hooks.tools.read, &hooks.tools.edit],
                Hook::Command { on: Trigger::AfterEdit, .. } => &[&hooks.tools.edit],
                Hook::Command { on: Trigger::BeforeShell, .. } => &[&hooks.tools.shell],
                _ => &[],
            };
            let tools = tools.iter().copied().flatten().map(String::as_str).collect();
            Some(Binding { name, event, command, tools, timeout })
        };
        self.package.hooks.iter().filter_map(bind).collect()
    }

    fn has_chosen(&self, moment: Moment) -> bool {
        match self.choices.hooks {
            HookLevel::All => moment != Moment::Approve || !self.allowed_tools().is_empty(),
            HookLevel::Minimal => moment == Moment::Stop,
            HookLevel::None => false,
        }
    }

    /// The piece that handles this moment, if the choices call for one.
    pub fn hook_for(&self, moment: Moment) -> Option<Piece> {
        self.bindings(self.spec.hooks.as_ref()?).iter().find(|it| it.event.means == moment)?;
        let pieces = if self.choices.plugin {
            self.plugin_hooks(&self.plugin_folder()?)
        } else {
            self.hooks()
        };
        let words = self.hook_command(moment).job.words();
        pieces.into_iter().find(|piece| match &piece.sign {
            Some(Sign::Runs { args, .. }) => *args == words,
            _ => matches!(piece.item(), Some(Item::File { .. })),
        })
    }

    pub(super) fn has_hook(&self, moment: Moment) -> bool {
        let Some(piece) = self.hook_for(moment).filter(Piece::is_present) else { return false };
        let is_shim = matches!(piece.item(), Some(Item::File { .. }));
        !(is_shim && super::shims::leaves_out(&piece.path, moment))
    }

    /// Why the agent cannot have the package's hooks.
    pub(super) fn hook_gap(&self) -> Option<Problem> {
        let bound =
            self.spec.hooks.as_ref().and_then(|hooks| Some((hooks, self.bindings(hooks).pop()?)));
        match (bound, self.package.hooks.first()?) {
            (Some((hooks, binding)), _)
                if self.handler(hooks, &binding).is_none() && hooks.shim.is_none() =>
            {
                Some(Problem::new(
                    format!(
                        "{} gets no hooks: it cannot run a command whose paths need quotes",
                        self.spec.name
                    ),
                    "put mnemo on PATH and add `--mnemo-bin mnemo`",
                ))
            }
            (Some(_), _) | (_, Hook::Memory(_)) => None,
            _ if self.choices.hooks == HookLevel::None => {
                Some(Problem::new("it was set up with `--hooks none`", ""))
            }
            (None, Hook::Command { on, .. }) => {
                Some(Problem::new(format!("it has no {} hook that mnemo knows", on.name()), ""))
            }
        }
    }

    pub fn shell(&self, hooks: &Hooks) -> Shell {
        if self.env.os == Os::Windows { hooks.windows_shell } else { Shell::Posix }
    }

    pub fn hook_command(&self, moment: Moment) -> Invocation {
        let from_project = self.project().is_some();
        self.invocation(Job::Hook { agent: self.spec.hook_id().into(), moment, from_project })
    }

    /// Forward slashes suit every shell on Windows. A share keeps its two backslashes, since some agents
    /// take `//` for the start of a comment even in a string.
    fn in_a_line(&self, command: &Invocation) -> Invocation {
        let mut command = command.clone();
        if self.env.os == Os::Windows {
            command.program = command.program.replace('\\', "/").replace("//", r"\\");
        }
        command
    }

    fn handler(&self, hooks: &Hooks, binding: &Binding) -> Option<Object> {
        let for_project = hooks.project_handler.as_ref().filter(|_| self.project().is_some());
        let for_windows = hooks.windows_handler.as_ref().filter(|_| self.env.os == Os::Windows);
        let own = binding.event.own_handler.as_ref();
        let mut handler = own.or(for_project).or(for_windows).unwrap_or(&hooks.handler).clone();
        template::merge(&mut handler, binding.event.handler.clone());
        if let Some((field, timeout)) = handler.get_mut(&hooks.timeout.key).zip(binding.timeout) {
            *field = timeout.as_secs().saturating_mul(hooks.timeout.per_second).into();
        }
        let guard = match (binding.event.on_missing.unwrap_or(hooks.on_missing), self.project()) {
            (OnMissing::Ignores, _) | (OnMissing::Complains, None) => Guard::None,
            (_, Some(_)) => Guard::IfInstalled,
            (OnMissing::Blocks, None) => Guard::NeverFails,
        };
        let command = &binding.command;
        let line = |shell| self.in_a_line(command).line(shell, guard);
        let values = [
            ("command", &*line(self.shell(hooks))?),
            ("sh", &line(Shell::Posix)?),
            ("powershell", &line(Shell::Powershell)?),
            ("bin", &command.program),
            ("event", binding.name),
            ("tools", &self.package.allow.join("|")),
        ];
        let mut handler = template::fill_object(&handler, &values);
        template::fill_lists(&mut handler, |word| word == "{args}", &command.args());
        Some(handler)
    }
}

pub(super) fn group(is_grouped: bool) -> Option<Group> {
    is_grouped.then(|| Group { key: "hooks".into(), fields: Object::new() })
}
