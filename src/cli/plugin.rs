use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::change::Change;
use super::mode::Mode;
use super::report::Report;
use super::{choose, setup};
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::package::placing::HookLevel;
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::{Plan, Record};

/// Render an agent's wiring as a plugin, or install it as one
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
#[command(
    after_help = "Examples:\n  mnemo plugin cursor --install\n  mnemo plugin claudecode --out plugin --mnemo-bin mnemo"
)]
pub struct Args {
    /// The agent, by id or alias
    agent: String,
    /// Write the plugin into this folder
    #[arg(long, value_name = "DIR", group = "target")]
    out: Option<PathBuf>,
    /// Put it where the agent loads it, in place of plain config
    #[arg(long, group = "target")]
    install: bool,
    /// Make it the project's plugin, fit to commit
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    options: setup::Options,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let registry = choose::registry(env);
    let spec = choose::one(&registry, &args.agent)?;
    if spec.plugin.is_none() {
        let capable = registry.specs.iter().filter(|spec| spec.plugin.is_some());
        let capable = Vec::from_iter(capable.map(|spec| &*spec.id)).join(", ");
        let cause = format!("{} has no plugin form, unlike {capable}", spec.name);
        bail!(Problem::new(cause, format!("use `mnemo setup {}`", spec.id)));
    }
    let scope = setup::scope(env, args.project)?;
    let mut flags = ChoiceFlags { plugin: Some(true), ..args.options.flags() };
    if args.out.is_some() {
        // What was chosen for this machine is no choice for everyone who gets the folder.
        flags.hooks.get_or_insert(HookLevel::All);
    }
    let record = Record::load(env)?;
    let wiring = Setup::new(env, &registry, scope.clone(), &record).wiring(spec, &flags)?.wiring;

    if let Some(out) = &args.out {
        let is_free = |folder: &PathBuf| !folder.ancestors().any(|path| path.is_file());
        let folder = fs::resolve(&env.cwd.join(out)).ok().filter(is_free);
        let folder = folder.with_context(|| {
            Problem::new(format!("--out {}: a file is in the way", out.display()), "name a folder")
        })?;
        let mut plan = Plan::of_pieces(
            wiring.plugin_in(&folder).into_iter().map(|piece| piece.inside(None)).collect(),
        );
        if !args.mode.dry_run {
            plan.apply_unrecorded();
        }
        let mut report = Report::new(env, &registry, plan, args.mode);
        if std::path::Path::new(&wiring.choices.program).is_absolute() {
            report.notes.push(
                "It names this machine's mnemo. To publish it, add `--mnemo-bin mnemo`.".into(),
            );
        }
        return report.finish();
    }
    let cause = format!("{} loads no plugin from a project", spec.name);
    ensure!(wiring.plugin_folder().is_some(), Problem::new(cause, "leave out --project"));
    let change = Change { env, registry: &registry, mode: args.mode, confirm: false };
    let mut report = change
        .run(|record| Setup::new(env, &registry, scope.clone(), record).install(&[spec], &flags))?;
    setup::advise(env, &mut report);
    report.next_steps.push(format!("Restart {}, then check with `mnemo doctor`.", spec.name));
    report.finish()
}
