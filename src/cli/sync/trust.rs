//! `mnemo trust`.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{again, here};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::mode::Mode;
use crate::cli::report::Report;
use crate::cli::ui::{self, BOLD, DIM, WARN, hang, paint};
use crate::cli::{choose, prompt};
use crate::package::approvals::Approvals;
use crate::package::{AddonFile, Part, Programs};
use crate::project::Place;
use crate::wiring::plan::Record;
use crate::wiring::sync::{Purpose, Repository};

/// See what this repository would run or connect to, and approve it
#[derive(clap::Args)]
#[command(mut_arg("yes", |arg| arg.help("Approve what is shown, without asking")))]
#[command(
    after_help = "Examples:\n  mnemo trust\n  mnemo trust server:tracker --yes\n  mnemo trust --revoke"
)]
pub struct Args {
    /// Only these, as NAME or KIND:NAME [default: all that is new or changed]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Take the approval back
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    mode: Mode,
}

type Request<'a> = (&'a Part, &'a Programs);

pub fn run(env: &Env, Args { names, revoke, mode }: Args) -> Result<()> {
    let (registry, (place, project)) = (choose::registry(env), here(env)?);
    let repository =
        Repository::read(env, &registry, &place, &project, Purpose::Private(&Record::load(env)?))?;
    let is_named = |label: &str, name: &String| {
        label == name || label.split_once(':').is_some_and(|(_, its)| its == name)
    };
    let is_chosen =
        |label: &str| names.is_empty() || names.iter().any(|name| is_named(label, name));
    let mut labels = Vec::from_iter(repository.programs().map(|(part, _)| part.label()));
    labels.extend(repository.approvals.labels().cloned());
    if let Some(name) = names.iter().find(|name| !labels.iter().any(|label| is_named(label, name)))
    {
        bail!(Problem::new(
            format!("nothing named `{}` here needs approval", text::one_line(name)),
            "`mnemo trust` shows what does"
        ));
    }

    let waiting = Vec::from_iter(
        repository.unapproved().filter(|(part, _)| !revoke && is_chosen(&part.label())),
    );
    let revoked =
        Vec::from_iter(repository.approvals.labels().filter(|label| revoke && is_chosen(label)));
    if !mode.json {
        repository.addons.problems().iter().for_each(|problem| ui::warn(&problem.explain()));
        show(&repository, &waiting);
    }
    let is_approved =
        !waiting.is_empty() && !mode.dry_run && (mode.yes || (mode.may_ask() && agrees()?));
    if is_approved {
        approve(&repository, &waiting)?;
    } else if !revoked.is_empty() && !mode.dry_run {
        Approvals::change(&repository.env, |approvals| approvals.revoke(is_chosen))?;
    }
    let has_changed = is_approved || (!revoked.is_empty() && !mode.dry_run);
    let mut report =
        if has_changed { again(env, &registry, &place, &project, mode)? } else { None };
    if mode.json {
        let parts = Value::from_iter(
            waiting.iter().map(|request| describe(&repository, request, is_approved)),
        );
        ui::json(
            &json!({ "parts": parts, "revoked": revoked, "sync": report.as_ref().map(Report::as_json) }),
        )?;
        return report.map_or(Ok(()), |report| report.verdict());
    }
    let parts = |count| text::count(count, "part", "parts");
    say!(
        "{}",
        hang(
            "",
            &match (waiting.len(), revoked.len()) {
                (0, 0) if revoke => "Nothing here is approved.".into(),
                (0, 0) => "Nothing here waits for approval.".into(),
                (0, count) if mode.dry_run =>
                    format!("This would take back the approval of {}.", parts(count)),
                (0, count) => format!("Took back the approval of {}.", parts(count)),
                (count, _) if is_approved =>
                    format!("Approved {}. Each stops when it changes.", parts(count)),
                _ =>
                    "Nothing was approved. To approve all of this, run `mnemo trust --yes`.".into(),
            }
        )
    );
    let Some(report) = &mut report else { return Ok(()) };
    say!();
    report.advise_a_restart();
    report.finish()
}

/// For `init` on a terminal. Says whether the user approved anything.
pub fn offer(env: &Env, registry: &Registry, place: &Place, project: &str) -> Result<bool> {
    let repository =
        Repository::read(env, registry, place, project, Purpose::Private(&Record::load(env)?))?;
    let waiting = Vec::from_iter(repository.unapproved());
    show(&repository, &waiting);
    let is_approved = !waiting.is_empty() && agrees()?;
    if is_approved {
        approve(&repository, &waiting)?;
    }
    Ok(is_approved)
}

fn agrees() -> Result<bool> {
    prompt::no_or_yes("Let your agents run this?")
}

/// Just what was shown, whatever the files hold by now.
fn approve(repository: &Repository, waiting: &[Request]) -> Result<()> {
    Approvals::change(&repository.env, |approvals| {
        waiting.iter().for_each(|(part, programs)| approvals.add(&part.label(), programs));
    })
}

fn show(repository: &Repository, waiting: &[Request]) {
    if !waiting.is_empty() {
        say!(
            "{}\n",
            hang(
                "",
                "This repository would have your agents run or connect to the following. What these programs load in turn is not shown."
            )
        );
    }
    for (part, programs) in waiting {
        let (label, approvals) = (part.label(), &repository.approvals);
        let news = if approvals.knows(&label) { ", has changed" } else { "" };
        let from = paint(DIM, format!("from {}", spelt_out(&source(repository, part))));
        say!("{}, {from}{news}", paint(BOLD, &label));
        for line in &programs.lines {
            let is_changed = approvals.knows(&label) && !approvals.knows_line(&label, line);
            // Not wrapped, since a break would hide or add a space.
            say!(
                "{}{}",
                if is_changed { paint(WARN, "  * ") } else { "    ".into() },
                spelt_out(line)
            );
        }
        say!();
    }
}

fn source(repository: &Repository, part: &Part) -> String {
    repository.env.show(&part.origin.place().unwrap_or_else(|| AddonFile::path(&repository.env)))
}

/// In plain ASCII on one line, so that nothing can pass for something else or scroll out of sight.
fn spelt_out(line: &str) -> String {
    const MOST_SPACES: usize = 8;
    let (mut spelt, mut rest) = (String::new(), line);
    while let Some(c) = rest.chars().next() {
        let spaces = rest.len() - rest.trim_start_matches(' ').len();
        match c {
            _ if spaces > MOST_SPACES => spelt += &format!(" [{spaces} spaces] "),
            ' '..='~' => spelt.push(c),
            _ => spelt.extend(c.escape_default()),
        }
        rest = &rest[if spaces > MOST_SPACES { spaces } else { c.len_utf8() }..];
    }
    spelt
}

fn describe(repository: &Repository, (part, programs): &Request, is_approved: bool) -> Value {
    json!({
        "name": part.name,
        "kind": part.kind.noun,
        "source": source(repository, part),
        "lines": programs.lines,
        "changed": repository.approvals.knows(&part.label()),
        "approved": is_approved,
    })
}
