//! A hook: a program, or a line for the shell, that runs at an event.

mod binding;
mod find;
mod foreign;
mod handlers;
pub mod matcher;
mod own;
mod served;
mod shims;

use std::sync::Arc;
use std::time::Duration;

use clap::{Args, FromArgMatches, ValueEnum};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::agent::command::{Job, Trigger};
use crate::base::problem::Problem;
use crate::package::launch::{Launch, secrets, with_whole_paths};
use crate::package::part::{Body, Kind, Placement};
use crate::package::placing::{HookLevel, Piece, Surface, Target};
use crate::package::served::Served;
use crate::package::table::Table;

pub use binding::Binding;
use foreign::Foreign;
pub use handlers::{group, handlers};
pub use own::MemoryHooks;
pub use served::{RepositoryHook, serving};
pub use shims::leaves_out;

const USUAL_TIMEOUT: i64 = 10;
const LONGEST_TIMEOUT: i64 = 600;
/// How much longer than a user's hook the agent waits, so that it is mnemo that gives up.
pub const GRACE: Duration = Duration::from_secs(5);
/// For all that `mnemo hook` runs at one event. Some agents wait no longer than five minutes.
pub const SERVED_TIMEOUT: Duration = Duration::from_secs(295);

pub static HOOK: Kind = Kind {
    noun: "hook",
    label: "hook",
    heading: "hooks",
    surface: Surface::Hooks,
    spec_tables: &["hooks"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        let Arguments { name, on, timeout, on_error, command } =
            Arguments::from_arg_matches(matches)?;
        let command = with_whole_paths(env, &command);
        Ok((
            name,
            json!({ "on": on.name(), "command": command, "timeout": timeout, "on_error": on_error }),
        ))
    },
    read,
    find: find::find,
};

/// A program that runs at an event, in marked projects
#[derive(Args)]
#[command(
    after_help = "Example:\n  mnemo add hook guard --on before-shell -- ~/bin/guard --strict"
)]
struct Arguments {
    /// What agents will know it by
    name: String,
    /// When it runs
    #[arg(long, value_name = "EVENT")]
    on: Trigger,
    /// How long it may take [default: 10]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// What a hook before a tool does if it fails [default: deny]
    #[arg(long, value_name = "VERDICT", value_parser = ["allow", "deny"])]
    on_error: Option<String>,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Hook {
    pub on: Trigger,
    pub program: Program,
    /// Which tools, or which causes of the event, it is for. Empty for all.
    pub matcher: String,
    /// In seconds.
    pub timeout: u64,
    pub denies_on_error: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub foreign: Option<Foreign>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Program {
    /// `mnemo run` starts it, from an entry of its own.
    Launch(Launch),
    /// As in Claude Code's settings. `mnemo hook` has a shell run it.
    Line(String),
}

fn read(name: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let line = table.text("line")?;
    let own_keys: &[&str] = if line.is_some() {
        &[&["line", "matcher"][..], &foreign::KEYS].concat()
    } else {
        &["command", "env", "per_project"]
    };
    table.allow_only("hook", &[&["on"], own_keys, &["timeout", "on_error", "agents"]].concat())?;
    let mut events = Trigger::value_variants().to_vec();
    events.retain(|event| {
        line.is_some() || !matches!(event, Trigger::BeforeTool | Trigger::AfterTool)
    });
    let names = Vec::from_iter(events.iter().map(|event| event.name())).join(", ");
    let on = table.read("on", &format!("one of {names}"), |item| {
        events.iter().copied().find(|event| item.as_str() == Some(&event.name()))
    })?;
    let program = match line {
        Some(line) => {
            // A followed one stays in its own file, and in mnemo's private folder.
            if table.found.is_none() {
                secrets::refuse_in_words(table, "line", name, &crate::base::shell::split(&line))?;
            }
            Program::Line(line)
        }
        None => {
            let words = table.list("command")?.unwrap_or_default();
            let command = words.split_first().filter(|(program, _)| !program.is_empty());
            let (program, args) = table.required("command", command)?;
            secrets::refuse_in_words(table, "command", name, &words)?;
            Program::Launch(Launch::read(table, program, args)?)
        }
    };
    let matcher =
        table.read("matcher", "names with `|` between them, or a regular expression", |item| {
            item.as_str().filter(|matcher| matcher::is_valid(matcher)).map(String::from)
        })?;
    let timeout =
        table.number("timeout", 1..=LONGEST_TIMEOUT, " seconds")?.unwrap_or(USUAL_TIMEOUT);
    let on = table.required("on", on)?;
    let is_guard = on.moment().precedes_a_tool();
    let expected = if is_guard {
        "`allow` or `deny`"
    } else {
        "`allow`, since only a hook before a tool can deny"
    };
    let denies_on_error = table.read("on_error", expected, |item| match item.as_str()? {
        "allow" => Some(false),
        "deny" if is_guard => Some(true),
        _ => None,
    })?;
    Ok(Arc::new(Hook {
        on,
        program,
        matcher: matcher.unwrap_or_default(),
        timeout: timeout.unsigned_abs(),
        denies_on_error: denies_on_error.unwrap_or(is_guard),
        foreign: Foreign::read(table)?,
    }))
}

impl Hook {
    /// By Claude Code's name for it.
    pub fn is_for_tool(&self, tool: &str) -> bool {
        let is_of_its_kind = matcher::TOOLS
            .iter()
            .any(|(name, kind)| *name == tool && self.on.tools().contains(kind));
        is_of_its_kind && matcher::fits(&self.matcher, tool)
    }

    pub fn is_per_project(&self) -> bool {
        self.launch().is_some_and(|launch| launch.per_project)
    }

    fn own_entry(&self, target: &Target) -> Result<Placement, Problem> {
        if target.choices.hooks == HookLevel::None {
            return target.cannot("it was set up with `--hooks none`");
        }
        let (addon, agent) = (target.name.into(), target.spec.hook_id());
        let command = target.invocation(Job::Run { addon, agent: agent.into(), trigger: self.on });
        let hooks = target.spec.hooks.as_ref();
        let Some(binding) = hooks.and_then(|hooks| Binding::new(hooks, self.on.moment(), command))
        else {
            return target.cannot(&format!("it has no {} hook that mnemo knows", self.on.name()));
        };
        let timeout = Some(Duration::from_secs(self.timeout) + GRACE);
        let mut pieces = handlers::in_config(target, &[Binding { timeout, ..binding }])?;
        pieces.extend(Served::pieces(target.env, agent, ["declared", target.name], self));
        Ok(pieces.into())
    }
}

impl Body for Hook {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        match self.program {
            Program::Launch(_) if !target.is_in_repository() => self.own_entry(target),
            _ => served::place(self, target),
        }
    }

    fn beside_original(&self, target: &Target) -> Vec<Piece> {
        served::beside_original(self, target)
    }

    fn programs(&self) -> Vec<String> {
        let mut lines = match &self.program {
            Program::Launch(launch) => launch.describe(),
            Program::Line(line) => vec![format!("runs {line}")],
        };
        let matcher =
            if self.matcher.is_empty() { String::new() } else { format!(" of {}", self.matcher) };
        lines.push(format!("at {}{matcher}", self.on.name()));
        let commands = self
            .foreign
            .iter()
            .map(|foreign| &foreign.commands)
            .filter(|commands| !commands.is_empty());
        lines.extend(commands.map(|commands| format!("for commands like {commands}")));
        lines
    }

    fn content(&self) -> String {
        json!([self.on, self.program, self.matcher, self.foreign]).to_string()
    }

    fn launch(&self) -> Option<&Launch> {
        if let Program::Launch(launch) = &self.program { Some(launch) } else { None }
    }
}
