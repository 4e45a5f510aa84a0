use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::change::{Change, Consent};
use super::mode::Mode;
use super::report::Report;
use super::ui::{self, BAD, BOLD, DIM, Exit, GOOD, WARN, hang, paint};
use super::{choose, progress};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::{problem, text};
use crate::doctor::{self, Finding, Inventory, Status};
use crate::memory::Health;
use crate::verify;
use crate::wiring::plan::Record;

/// Check that mnemo works here, and say what to do if not
#[derive(clap::Args)]
#[command(mut_arg("agents", |arg| arg.help("Check only these agents, by id or alias")))]
#[command(
    after_help = "Examples:\n  mnemo doctor\n  mnemo doctor codex --verbose\n  mnemo doctor --fix"
)]
pub struct Args {
    #[command(flatten)]
    names: choose::AgentNames,
    /// Also show what passed or was skipped
    #[arg(long, short)]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Mend what is mnemo's own, then report what is left
    #[arg(long)]
    fix: bool,
    /// With --fix, show the changes as a diff and write nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let registry = Registry::load(env);
    let only = choose::only(&registry, &args.names.all())?;
    let inventory = |record| Inventory::take(env, &registry, record, only.as_deref());
    let examine = || {
        progress::during("Checking your agents, and starting their servers", || {
            inventory(Record::load(env)).map(|inventory| doctor::examine(&inventory))
        })
    };
    let mut findings = examine()?;

    let mut mended = None;
    if args.fix && findings.iter().any(|finding| finding.is_mendable) {
        let mode =
            Mode { dry_run: args.dry_run, yes: true, json: args.json, verbose: args.verbose };
        let change = Change { env, registry: &registry, mode, confirm: false };
        mended =
            mend(&change, inventory).inspect_err(|error| ui::warn(&problem::explain(error))).ok();
        if !args.dry_run {
            let before = std::mem::replace(&mut findings, examine()?);
            mended.iter_mut().for_each(|report| report.notes.extend(gone(&before, &findings)));
        }
    }

    let status = Status::of(&findings);
    if args.json {
        let mut report = json!({ "status": status, "checks": findings });
        if let Some(mended) = mended {
            report["fixed"] = mended.as_json();
        }
        ui::json(&report)?;
    } else {
        if let Some(mended) = mended {
            // A file that could not be written is among the findings too.
            let _ = mended.finish();
            say!();
        }
        print(&registry, &findings, args.verbose);
    }
    if status == Status::Error { Err(Exit::Reported.into()) } else { Ok(()) }
}

fn mend<'a>(
    change: &Change<'a>,
    inventory: impl Fn(Result<Record>) -> Result<Inventory<'a>>,
) -> Result<Report<'a>> {
    if !change.mode.dry_run {
        Health::restrict(change.env)?;
        verify::abandon(change.env)?;
    }
    let mut report =
        change.run(|record| Ok(inventory(Ok(record.clone()))?.request(change.mode.dry_run)))?;
    if !change.mode.dry_run {
        super::projections::fill(change.env, &mut report);
    }
    report.plan.steps.retain(|step| step.differs() || step.outcome.is_change());
    // The findings that follow say what is left to do.
    report.notes.clear();
    report.next_steps.clear();
    Ok(report)
}

/// Names the faults that are no more, since not every mend shows as a file.
fn gone(before: &[Finding], after: &[Finding]) -> Option<String> {
    let gone = before.iter().filter(|finding| finding.is_mendable && !after.contains(finding));
    let ids = Vec::from_iter(BTreeSet::from_iter(gone.map(|finding| finding.id.as_str())));
    if ids.is_empty() { None } else { Some(format!("Mended: {}.", ids.join(", "))) }
}

fn print(registry: &Registry, findings: &[Finding], verbose: bool) {
    let (faults, others): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.status.is_fault());
    for finding in others.iter().filter(|finding| verbose || finding.headline) {
        print_one(registry, finding, verbose);
    }
    if !verbose {
        print_unverified(findings);
    }
    for finding in &faults {
        say!();
        print_one(registry, finding, true);
    }

    let count = |status| findings.iter().filter(|finding| finding.status == status).count();
    let counted = [(Status::Error, "error", "errors"), (Status::Warning, "warning", "warnings")];
    let counted = counted.into_iter().filter(|(status, ..)| count(*status) > 0);
    let counted =
        Vec::from_iter(counted.map(|(status, one, many)| text::count(count(status), one, many)));
    let verdict = if faults.is_empty() { "All is well".into() } else { counted.join(", ") };
    let hint = if verbose { "" } else { " (--verbose lists them)" };
    let (passed, skipped) = (count(Status::Ok), count(Status::Skipped));
    say!("\n{}. {passed} passed, {skipped} skipped{hint}.", paint(BOLD, verdict));
    let mendable = faults.iter().filter(|finding| finding.is_mendable).count();
    if mendable > 0 {
        say!("`mnemo doctor --fix` mends {mendable} of {}.", faults.len());
    }
}

/// One line for them all.
fn print_unverified(findings: &[Finding]) {
    let unverified = findings.iter().filter(|finding| finding.id == doctor::NOT_VERIFIED);
    let ids = Vec::from_iter(unverified.filter_map(|finding| finding.agent.as_deref()));
    if let Some(line) = super::verify::unverified(&ids) {
        say!("{}", hang(&paint(DIM, format!("{:<9}", "skipped")), &line));
    }
}

fn print_one(registry: &Registry, finding: &Finding, with_id: bool) {
    let (word, style) = match finding.status {
        Status::Ok => ("ok", GOOD),
        Status::Skipped => ("skipped", DIM),
        Status::Warning => ("warning", WARN.bold()),
        Status::Error => ("error", BAD.bold()),
    };
    let name = finding.agent.as_ref().map(|id| registry.get(id).map_or(id, |spec| &spec.name));
    let mut line = name.map_or(String::new(), |name| format!("{name}: ")) + &finding.message;
    if with_id {
        line += &format!(" [{}]", finding.id);
    }
    say!("{}", hang(&paint(style, format!("{word:<9}")), &line));
    if let Some(fix) = &finding.fix {
        say!("{}", hang(&paint(DIM, format!("{:9}-> ", "")), fix));
    }
}
