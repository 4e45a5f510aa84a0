//! `mnemo trust`.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{again, here};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::change::Change;
use crate::cli::mode::Mode;
use crate::cli::report::Report;
use crate::cli::ui::{self, BOLD, DIM, Exit, WARN, hang, paint};
use crate::cli::{bundles, choose, prompt};
use crate::package::approvals::Approvals;
use crate::package::bundle::BUNDLE;
use crate::package::{AddonFile, Addons, Part, Programs};
use crate::project::Place;
use crate::wiring::install::{self, ChoiceFlags, Setup};
use crate::wiring::plan::{Record, Scope};
use crate::wiring::sync::{Purpose, Repository};

/// See what this repository or a bundle would run or connect to, and approve it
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

/// What the user's own bundles would run, or else what a repository would.
struct Requests {
    /// It has the checkout, if they are a repository's.
    env: Env,
    approvals: Approvals,
    all: Vec<(Part, Programs)>,
    problems: Vec<Problem>,
}

type Request<'a> = &'a (Part, Programs);

/// What has come of asking, with each part as `--json` describes it.
#[derive(Default)]
struct Outcome {
    parts: Vec<Value>,
    approved: usize,
    revoked: Vec<String>,
    has_failed_to_fetch: bool,
}

pub fn run(env: &Env, Args { names, revoke, mode }: Args) -> Result<()> {
    let registry = choose::registry(env);
    let personal = Requests::of_the_user(env, &registry)?;
    let place = match here(env) {
        // The user's own bundles need no project.
        Err(_)
            if personal.labels().next().is_some()
                || !Addons::load(env, &registry).bundles.is_empty() =>
        {
            None
        }
        place => Some(place?),
    };
    let read = |(place, project): &(Place, String)| {
        Requests::of_repository(env, &registry, place, project)
    };
    let scopes =
        Vec::from_iter([personal].into_iter().chain(place.as_ref().map(read).transpose()?));
    let is_chosen =
        |label: &str| names.is_empty() || names.iter().any(|name| is_named(label, name));
    require_known(&names, &scopes)?;

    let (mut outcome, mut report) = (Outcome::default(), None::<Report>);
    for requests in &scopes {
        let before = outcome.changes();
        if !mode.json {
            requests.problems.iter().for_each(|problem| ui::warn(&problem.explain()));
        }
        let place = if requests.env.checkout.is_some() { place.as_ref() } else { None };
        if revoke {
            let labels = requests.approvals.labels();
            outcome.revoked.extend(labels.filter(|label| is_chosen(label)).cloned());
        } else if outcome.ask(requests, &registry, &is_chosen, mode)?
            && let Some(place) = place
        {
            // What a bundle would run shows only once it is fetched.
            outcome.ask(&read(place)?, &registry, &is_chosen, mode)?;
        }
        if mode.dry_run || before == outcome.changes() {
            continue;
        } else if revoke {
            Approvals::change(&requests.env, |approvals| approvals.revoke(is_chosen))?;
        }
        let synced = match place {
            Some((place, project)) => again(env, &registry, place, project, mode)?,
            None => Some(refresh(env, &registry, mode)?),
        };
        match (&mut report, synced) {
            (Some(personal), Some(synced)) => personal.add_sync(synced),
            (None, synced) => report = synced,
            _ => {}
        }
    }
    outcome.print(report, revoke, mode)?;
    if outcome.has_failed_to_fetch { Err(Exit::Reported.into()) } else { Ok(()) }
}

fn is_named(label: &str, name: &str) -> bool {
    label == name || label.split_once(':').is_some_and(|(_, its)| its == name)
}

fn require_known(names: &[String], scopes: &[Requests]) -> Result<()> {
    let labels = Vec::from_iter(scopes.iter().flat_map(Requests::labels));
    if let Some(name) = names.iter().find(|name| !labels.iter().any(|label| is_named(label, name)))
    {
        bail!(Problem::new(
            format!("nothing named `{}` here needs approval", text::one_line(name)),
            "`mnemo trust` shows what does"
        ));
    }
    Ok(())
}

/// For `init` on a terminal. Says whether the user approved anything.
pub fn offer(env: &Env, registry: &Registry, place: &Place, project: &str) -> Result<bool> {
    let read = || Requests::of_repository(env, registry, place, project);
    let (requests, mut outcome, mode) = (read()?, Outcome::default(), Mode::default());
    if outcome.ask(&requests, registry, &|_| true, mode)? {
        outcome.ask(&read()?, registry, &|_| true, mode)?;
    }
    Ok(outcome.approved > 0)
}

/// Gives the user's agents what is approved now, and nothing else.
fn refresh<'a>(env: &'a Env, registry: &'a Registry, mode: Mode) -> Result<Report<'a>> {
    let mut report = Change { env, registry, mode, confirm: false }.run(|record| {
        Setup::new(env, registry, Scope::User, record).refresh(None, &ChoiceFlags::for_addons())
    })?;
    report.count_instead();
    Ok(report)
}

impl Outcome {
    fn changes(&self) -> usize {
        self.approved + self.revoked.len()
    }

    /// `report` is that of the sync which followed, if one did.
    fn print(&self, report: Option<Report>, revoke: bool, mode: Mode) -> Result<()> {
        if mode.json {
            let sync = report.as_ref().map(Report::as_json);
            ui::json(&json!({ "parts": self.parts, "revoked": self.revoked, "sync": sync }))?;
            return report.map_or(Ok(()), |report| report.verdict());
        }
        say!("{}", hang("", &self.sentence(revoke, mode)));
        let Some(mut report) = report else { return Ok(()) };
        say!();
        report.advise_a_restart();
        report.finish()
    }

    fn sentence(&self, revoke: bool, mode: Mode) -> String {
        let parts = |count| text::count(count, "part", "parts");
        match (self.parts.len(), self.revoked.len()) {
            (0, 0) if revoke => "Nothing here is approved.".into(),
            (0, 0) => "Nothing here waits for approval.".into(),
            (0, count) if mode.dry_run => {
                format!("This would take back the approval of {}.", parts(count))
            }
            (0, count) => format!("Took back the approval of {}.", parts(count)),
            _ if self.approved > 0 => {
                format!("Approved {}. Each stops when it changes.", parts(self.approved))
            }
            _ => "Nothing was approved. To approve all of this, run `mnemo trust --yes`.".into(),
        }
    }

    /// Shows what waits, and approves just that if the user agrees, whatever the files hold by then. Says
    /// whether a bundle was among it, which is then fetched.
    fn ask(
        &mut self,
        requests: &Requests,
        registry: &Registry,
        is_chosen: &dyn Fn(&str) -> bool,
        mode: Mode,
    ) -> Result<bool> {
        let waiting = Vec::from_iter(requests.all.iter().filter(|(part, programs)| {
            is_chosen(&part.label()) && !requests.approvals.has(&part.label(), programs)
        }));
        if waiting.is_empty() {
            return Ok(false);
        } else if !mode.json {
            requests.show(&waiting);
        }
        let is_approved = !mode.dry_run
            && (mode.yes || (mode.may_ask() && prompt::no_or_yes("Let your agents run this?")?));
        self.parts.extend(waiting.iter().map(|request| requests.describe(request, is_approved)));
        if !is_approved {
            return Ok(false);
        }
        Approvals::change(&requests.env, |approvals| {
            waiting.iter().for_each(|(part, programs)| approvals.add(&part.label(), programs));
        })?;
        self.approved += waiting.len();
        let has_a_bundle = waiting.iter().any(|(part, _)| *part.kind == BUNDLE);
        if has_a_bundle {
            self.has_failed_to_fetch |=
                bundles::fetch_missing(&requests.env, registry, mode).is_err();
        }
        Ok(has_a_bundle)
    }
}

impl Requests {
    fn of_the_user(env: &Env, registry: &Registry) -> Result<Requests> {
        let mut addons = Addons::load(env, registry);
        install::bundles::take(&mut addons, env, registry);
        let all = install::bundles::programs(&addons)
            .map(|(part, programs)| (part.clone(), programs))
            .collect();
        Ok(Requests {
            env: env.clone(),
            approvals: Approvals::load(env)?,
            all,
            problems: addons.bundle_faults,
        })
    }

    fn of_repository(
        env: &Env,
        registry: &Registry,
        place: &Place,
        project: &str,
    ) -> Result<Requests> {
        let repository =
            Repository::read(env, registry, place, project, Purpose::Private(&Record::load(env)?))?;
        let all = repository
            .programs()
            .map(|(part, programs)| (part.clone(), programs.clone()))
            .collect();
        let Repository { env, approvals, addons, .. } = repository;
        Ok(Requests { env, approvals, all, problems: addons.problems() })
    }

    /// Of all that needs approval or has it.
    fn labels(&self) -> impl Iterator<Item = String> {
        self.all.iter().map(|(part, _)| part.label()).chain(self.approvals.labels().cloned())
    }

    fn show(&self, waiting: &[Request]) {
        let who = if self.env.checkout.is_some() { "This repository" } else { "Your bundles" };
        let opening = format!(
            "{who} would have your agents run or connect to the following. What these programs load in turn is not shown."
        );
        say!("{}\n", hang("", &opening));
        for (part, programs) in waiting {
            let (label, approvals) = (part.label(), &self.approvals);
            let news = if approvals.knows(&label) { ", has changed" } else { "" };
            let from = paint(DIM, format!("from {}", spelt_out(&self.source(part))));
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

    fn source(&self, part: &Part) -> String {
        part.origin.show(&self.env).unwrap_or_else(|| self.env.show(&AddonFile::path(&self.env)))
    }

    fn describe(&self, (part, programs): Request, is_approved: bool) -> Value {
        json!({
            "name": part.name,
            "kind": part.kind.noun,
            "source": self.source(part),
            "lines": programs.lines,
            "changed": self.approvals.knows(&part.label()),
            "approved": is_approved,
        })
    }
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
