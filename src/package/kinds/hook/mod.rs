//! A hook: a program that runs at an event.

mod binding;
mod handlers;
mod shims;

use std::sync::Arc;
use std::time::Duration;

use clap::{Args, FromArgMatches, ValueEnum};
use serde_json::json;

use crate::agent::command::{Invocation, Job, Trigger};
use crate::agent::spec::{Hooks, Moment};
use crate::base::problem::Problem;
use crate::package::kinds::permissions;
use crate::package::launch::{Launch, secrets, with_whole_paths};
use crate::package::part::{Body, Kind, Placement};
use crate::package::placing::{HookLevel, Surface, Target};
use crate::package::table::Table;

pub use binding::Binding;
pub use handlers::{group, handlers};
pub use shims::leaves_out;

const USUAL_TIMEOUT: i64 = 10;
const LONGEST_TIMEOUT: i64 = 600;
/// How much longer than a user's hook the agent waits, so that it is mnemo that gives up.
const GRACE: Duration = Duration::from_secs(5);

pub static HOOK: Kind = Kind {
    noun: "hook",
    surface: Surface::Hooks,
    spec_tables: &["hooks"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        let Arguments { name, on, timeout, command } = Arguments::from_arg_matches(matches)?;
        let command = with_whole_paths(env, &command);
        Ok((name, json!({ "on": on.name(), "command": command, "timeout": timeout })))
    },
    read,
    find: |_, _| {},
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
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

/// A program of the user's, which `mnemo run` starts.
pub struct Hook {
    pub on: Trigger,
    pub launch: Launch,
    pub timeout: Duration,
}

fn read(name: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    table.allow_only("hook", &["on", "command", "env", "timeout", "per_project", "agents"])?;
    let events =
        Vec::from_iter(Trigger::value_variants().iter().map(|event| event.name())).join(", ");
    let on = table.read("on", &format!("one of {events}"), |item| {
        Trigger::from_str(item.as_str()?, false).ok()
    })?;
    let words = table.list("command")?.unwrap_or_default();
    let command = words.split_first().filter(|(program, _)| !program.is_empty());
    let (program, args) = table.required("command", command)?;
    secrets::refuse_in_words(table, "command", name, &words)?;
    let seconds = table.number("timeout", 1..=LONGEST_TIMEOUT, " seconds")?;
    let timeout = Duration::from_secs(seconds.unwrap_or(USUAL_TIMEOUT).unsigned_abs());
    let (on, launch) = (table.required("on", on)?, Launch::read(table, program, args)?);
    Ok(Arc::new(Hook { on, launch, timeout }))
}

impl Body for Hook {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        if target.choices.hooks == HookLevel::None {
            return target.cannot("it was set up with `--hooks none`");
        }
        let (addon, agent) = (target.name.into(), target.spec.hook_id().into());
        let command = target.invocation(Job::Run { addon, agent, trigger: self.on });
        let hooks = target.spec.hooks.as_ref();
        let Some(binding) = hooks.and_then(|hooks| Binding::new(hooks, self.on.moment(), command))
        else {
            return target.cannot(&format!("it has no {} hook that mnemo knows", self.on.name()));
        };
        handlers::in_config(target, &[Binding { timeout: Some(self.timeout + GRACE), ..binding }])
            .map(Placement::from)
    }

    fn launch(&self) -> Option<&Launch> {
        Some(&self.launch)
    }
}

/// `mnemo hook`, at each moment that the user chose.
pub struct MemoryHooks;

impl Body for MemoryHooks {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        let Some(hooks) = &target.spec.hooks else { return Ok(Placement::default()) };
        handlers::in_config(target, &MemoryHooks::bindings(target, hooks)).map(Placement::from)
    }
}

impl MemoryHooks {
    pub fn command(target: &Target, moment: Moment) -> Invocation {
        let (agent, from_project) = (target.spec.hook_id().into(), target.project.is_some());
        target.invocation(Job::Hook { agent, moment, from_project })
    }

    /// The chosen moments that the agent has an event for.
    pub fn bindings<'h>(target: &Target, hooks: &'h Hooks) -> Vec<Binding<'h>> {
        let is_chosen = |moment: &&Moment| match (target.choices.hooks, moment) {
            (HookLevel::None, _) | (_, Moment::BeforeShell) => false,
            (HookLevel::Minimal, _) => **moment == Moment::Stop,
            (HookLevel::All, Moment::Approve) => !permissions::allowed_tools(target).is_empty(),
            (HookLevel::All, _) => true,
        };
        let bind =
            |moment: &Moment| Binding::new(hooks, *moment, MemoryHooks::command(target, *moment));
        Moment::value_variants().iter().filter(is_chosen).filter_map(bind).collect()
    }
}
