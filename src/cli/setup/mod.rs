mod print_config;
mod status;
mod uninstall;

use anyhow::{Context, Result, bail, ensure};

use super::change::Change;
use super::choose;
use super::mode::Mode;
use super::report::Report;
use super::ui::Exit;
use crate::agent::spec::{AgentSpec, Registry, names_of};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::placing::HookLevel;
use crate::project::{Place, Project};
use crate::wiring::install::{ChoiceFlags, Setup, go_mnemo, program};
use crate::wiring::plan::{Record, Scope};

/// Connect your agents: MCP server, hooks, instructions and skill
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mnemo setup\n  mnemo setup claudecode codex --dry-run")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    names: Names,
    /// Agents by id or alias, or `all`
    #[arg(long, global = true, value_name = "ID", value_delimiter = ',')]
    agent: Vec<String>,
    /// Use this user's config files (the default)
    #[arg(long, global = true, conflicts_with = "project")]
    global: bool,
    /// Use the project's config files, which are fit to commit
    #[arg(long, global = true)]
    project: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    mode: Mode,
}

#[derive(Default, clap::Args)]
struct Names {
    /// The same as --agent
    #[arg(value_name = "AGENT", value_delimiter = ',')]
    agents: Vec<String>,
}

#[derive(Clone, Default, clap::Args)]
pub struct Options {
    /// Which hooks to install; later runs keep the choice
    #[arg(long, value_name = "WHICH")]
    hooks: Option<HookLevel>,
    /// Grant mnemo's tools no permissions; later runs keep the choice
    #[arg(long, conflicts_with = "approve")]
    no_approve: bool,
    /// Let mnemo's everyday tools run unasked (the default)
    #[arg(long)]
    approve: bool,
    /// The command to write into configs, exactly as given
    #[arg(long, value_name = "PATH", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    mnemo_bin: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Bring the agents that are set up in line with this mnemo
    #[command(after_help = "Example:\n  mnemo setup refresh")]
    Refresh {
        #[command(flatten)]
        names: Names,
        #[command(flatten)]
        options: Options,
        /// Only the add-ons, as a session start asks for when a source has changed
        #[arg(long, hide = true)]
        only_addons: bool,
    },
    /// Show which agents are set up, and how well
    #[command(after_help = "Example:\n  mnemo setup status --check")]
    Status {
        #[command(flatten)]
        names: Names,
        /// Exit 1 if anything differs from what setup would write
        #[arg(long)]
        check: bool,
    },
    /// Print the snippets, for config files that you manage yourself
    #[command(after_help = "Example:\n  mnemo setup print-config codex --mnemo-bin mnemo")]
    PrintConfig {
        #[command(flatten)]
        names: Names,
        #[command(flatten)]
        options: Options,
    },
    /// Take out what setup put in; memories stay
    #[command(after_help = "Example:\n  mnemo setup uninstall cursor")]
    Uninstall {
        #[command(flatten)]
        names: Names,
    },
}

impl Options {
    pub fn flags(&self) -> ChoiceFlags {
        let approve = if self.approve || self.no_approve { Some(self.approve) } else { None };
        ChoiceFlags {
            program: self.mnemo_bin.clone(),
            hooks: self.hooks,
            approve,
            ..ChoiceFlags::default()
        }
    }

    /// Flags count on either side of a subcommand.
    fn flags_with(&self, other: &Options) -> ChoiceFlags {
        let (a, b) = (self.flags(), other.flags());
        ChoiceFlags {
            program: b.program.or(a.program),
            hooks: b.hooks.or(a.hooks),
            approve: b.approve.or(a.approve),
            ..ChoiceFlags::default()
        }
    }
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let scope = scope(env, args.project)?;
    let all = |names: &Names| [&args.names.agents[..], &names.agents, &args.agent].concat();
    let is_unasked = matches!(args.action, Some(Action::Refresh { only_addons: true, .. }));
    let only_reads =
        matches!(args.action, Some(Action::Status { .. } | Action::PrintConfig { .. }));
    if !is_unasked && !only_reads && !args.mode.dry_run {
        crate::verify::abandon(env)?;
    }
    match &args.action {
        None => install(env, scope, &all(&Names::default()), args.options.flags(), args.mode),
        Some(Action::Refresh { only_addons: true, .. }) => {
            let registry = &choose::registry(env);
            let request = |record: &Record| {
                Ok(Setup::new(env, registry, Scope::User, record).refresh_addons())
            };
            finish(&Change { env, registry, mode: args.mode, confirm: false }.revise(request)?)
        }
        Some(Action::Refresh { names, options, .. }) => {
            refresh(env, scope, &all(names), &args.options.flags_with(options), args.mode)
        }
        Some(Action::Uninstall { names }) => uninstall::run(env, scope, &all(names), args.mode),
        Some(Action::Status { names, check }) => {
            status::run(env, scope, &all(names), *check, args.mode.json)
        }
        Some(Action::PrintConfig { names, options }) => {
            let flags = args.options.flags_with(options);
            print_config::run(env, scope, &all(names), &flags, args.mode.json)
        }
    }
}

pub fn scope(env: &Env, project: bool) -> Result<Scope> {
    if !project {
        return Ok(Scope::User);
    }
    let place = Place::here(env).with_context(|| format!("cannot read {}", env.show(&env.cwd)))?;
    let cause = format!("{} is no project", env.show(&place.root));
    ensure!(
        !place.is_too_wide(env),
        Problem::new(cause, "run this inside one, or leave out --project")
    );
    Ok(Scope::Project(place.tree))
}

fn install(
    env: &Env,
    scope: Scope,
    names: &[String],
    mut flags: ChoiceFlags,
    mode: Mode,
) -> Result<()> {
    let registry = choose::registry_for(env, names);
    let specs = choose::agents(env, &registry, names, &mode, "Set up which agents?")?;
    if specs.is_empty() {
        let why = if mode.may_ask() { "picked" } else { "detected" };
        bail!(Problem::new(
            format!("no agent was {why}"),
            "name one, as in `mnemo setup --agent=cursor` (`mnemo agents` lists them)"
        ));
    }
    let specs = choose::with_successors(env, &registry, specs);
    let (specs, unfit): (Vec<&AgentSpec>, Vec<_>) =
        specs.into_iter().partition(|spec| scope == Scope::User || spec.has_project_files());
    let unfit = names_of(&unfit);
    let cause = format!("mnemo knows no project-level files for {unfit}");
    ensure!(!specs.is_empty(), Problem::new(cause, "leave out --project"));
    // Naming an agent asks for plain config, in place of its plugin.
    flags.plugin = if names.is_empty() { None } else { Some(false) };

    let offers_model = names.is_empty() && mode.may_ask() && !mode.dry_run;
    let is_first = mode.may_ask()
        && Record::load(env)?.installs.iter().all(|install| install.owner.agent.is_none());
    fetch_bundles(env, &registry, &scope, mode);
    let change = Change { env, registry: &registry, mode, confirm: names.is_empty() };
    let mut report = change
        .run(|record| Setup::new(env, &registry, scope.clone(), record).install(&specs, &flags))?;
    if !unfit.is_empty() {
        report
            .notes
            .push(format!("Left out, having no project-level files that mnemo knows of: {unfit}."));
    }
    advise(env, &mut report);
    if Project::peek(env, &env.cwd).is_err() {
        report.next_steps.push("Run `mnemo init` in each project that you want to opt in.".into());
    }
    report.advise_a_restart();
    finish(&report)?;
    if is_first && !mode.dry_run && scope == Scope::User {
        super::addons::follow::offer(env, &super::choose::registry(env), mode)?;
    }
    if offers_model {
        super::model::offer(env);
    }
    Ok(())
}

fn fetch_bundles(env: &Env, registry: &Registry, scope: &Scope, mode: Mode) {
    if *scope == Scope::User {
        // A bundle that is still missing is among the plan's problems, which set the exit code.
        let _ = super::bundles::fetch_missing(env, registry, mode);
    }
}

/// What any command that wires agents should mention.
pub fn advise(env: &Env, report: &mut Report) {
    super::sync::advise_to_trust(report);
    let wired = report.plan.goals.iter().filter(|goal| goal.install.owner.agent.is_some());
    let mut commands = wired.map(|goal| &goal.install.choices.program);
    if let Some(command) = commands.find(|command| program::locate(env, command).is_none()) {
        report.next_steps.push(format!(
            "Make `{command}` a command that your agents can start: there is none now."
        ));
    }
    if let Some(go_store) = go_mnemo::store(env)
        && report.plan.changes().next().is_some()
    {
        report.next_steps.push(format!(
            "Bring the Go mnemo's memories along: `mnemo import {}`.",
            env.show(&go_store)
        ));
    }
}

fn refresh(
    env: &Env,
    scope: Scope,
    names: &[String],
    flags: &ChoiceFlags,
    mode: Mode,
) -> Result<()> {
    let registry = choose::registry(env);
    let only = choose::only(&registry, names)?;
    fetch_bundles(env, &registry, &scope, mode);
    let change = Change { env, registry: &registry, mode, confirm: false };
    let mut report = change.revise(|record| {
        Setup::new(env, &registry, scope.clone(), record).refresh(only.as_deref(), flags)
    })?;
    let is_absent =
        |id: &&String| report.plan.goals.iter().all(|goal| !goal.install.owner.is_agent(id));
    let absent: Vec<String> = only.iter().flatten().filter(is_absent).cloned().collect();
    if !absent.is_empty() {
        let absent = absent.join(", ");
        report
            .notes
            .push(format!("Not set up, so not refreshed: {absent}. `mnemo setup` wires agents."));
    } else if report.plan.goals.is_empty() {
        report.notes.push("Nothing is set up to refresh. `mnemo setup` wires agents.".into());
    }
    advise(env, &mut report);
    finish(&report)
}

/// An add-on that cannot be read is part of the job left undone.
fn finish(report: &Report) -> Result<()> {
    report.finish()?;
    if report.plan.problems.is_empty() { Ok(()) } else { Err(Exit::Reported.into()) }
}
