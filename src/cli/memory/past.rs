//! Importing from other programs' files, and the offer that `init` makes.

use std::path::Path;

use anyhow::{Context, Result};

use super::project_store::{Common, Intent, change};
use crate::agent::spec::Registry;
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::problem;
use crate::base::text::{clip, count, one_line};
use crate::cli::{choose, model, progress, prompt, ui};
use crate::import::{Details, Gain, Imported, Importer, Past, ProjectFolders, Tool};
use crate::memory::{ProjectMemory, Store};
use crate::project::Project;

const PROBLEMS_SHOWN: usize = 10;
const LOOKING: &str = "Looking for this project's past";

pub struct Run<'a> {
    pub env: &'a Env,
    pub common: &'a Common,
    pub dry_run: bool,
}

impl Run<'_> {
    pub fn agents(&self) -> Result<()> {
        let (env, registry) = (self.env, choose::registry(self.env));
        let (opened, _) = self.open()?;
        let project = Project::peek(env, &env.cwd).map_err(|why| why.problem(env))?;
        let find = || Past::find(env, &opened.store, &registry, &project);
        let past = progress::during(LOOKING, find)?;
        if past.is_empty() && !self.common.json {
            say!("Found no sessions and no memory files of this project in the agents' folders.");
            return Ok(());
        }
        self.import(&opened, past.bytes(), |importer| importer.past(past))
    }

    pub fn markdown(&self, path: &Path) -> Result<()> {
        let failed = || format!("cannot import {}", self.env.show(path));
        self.import(&self.open()?.0, 0, |importer| importer.markdown(path).with_context(failed))
    }

    /// With `every_project`, it takes the rows of all the tool's projects.
    pub fn tool(&self, tool: &Tool, path: &Path, every_project: bool) -> Result<()> {
        let (env, (opened, name)) = (self.env, self.open()?);
        let id = opened.id()?;
        let project = Project::peek(env, &env.cwd).ok().filter(|here| here.id() == id);
        let folders = project.as_ref().map(|here| ProjectFolders::new(env, &opened.store, here));
        let folders = folders.transpose()?;
        let name = if every_project { None } else { Some(name.as_str()) };
        let failed = || format!("cannot import {}", env.show(path));
        self.import(&opened, tool.bytes, |importer| {
            importer.tool(tool, name, folders.as_ref()).with_context(failed)
        })
    }

    fn open(&self) -> Result<(ProjectMemory, String)> {
        self.common.open_with_name(self.env, Intent::Change.unless(self.dry_run))
    }

    fn import(
        &self,
        project: &ProjectMemory,
        bytes: u64,
        work: impl FnOnce(Importer) -> Result<Imported>,
    ) -> Result<()> {
        let Run { env, dry_run, .. } = *self;
        let bar = progress::bar(bytes, "Importing {bar:40} {bytes}/{total_bytes}")?;
        let progress = |bytes| bar.inc(bytes);
        let outcome =
            change(project, |change| work(Importer::new(env, change, dry_run, &progress)?));
        bar.finish_and_clear();
        let outcome = outcome?;
        if !dry_run {
            model::catch_up(env, &project.store);
        }
        warn_of(&outcome.details.problems);
        if self.common.json { ui::json(&outcome) } else { self.print(&outcome) }
    }

    fn print(&self, Imported { tally, details }: &Imported) -> Result<()> {
        let registry = Registry::load(self.env);
        let verb = if self.dry_run { "Would import" } else { "Imported" };
        let all = Gain { memories: tally.added, sessions: details.sessions, turns: tally.history };
        say!("{verb} {}.", amounts(&all));
        for (source, gain) in &details.sources {
            say!("  {}: {}", name_of(&registry, source), amounts(gain));
        }
        let amount = |one, many| move |n| if n > 0 { Some(count(n, one, many)) } else { None };
        let (memories, turns) = (amount("memory", "memories"), amount("turn", "turns"));
        let (sessions, rows) = (amount("session", "sessions"), amount("row", "rows"));
        let Details { known, off_the_record, history_off, withheld, other_projects, .. } = *details;
        let unreadable = amount("line", "lines")(details.unreadable_lines);
        let days = Config::load(self.env)?.history_days;
        let expired = format!("Left out, as older than `history.days` ({days})");
        let copies = "Left out, as copies of what is forgotten, off the record or expired";
        let names =
            Vec::from_iter(details.other_project_names.iter().map(String::as_str)).join(", ");
        let of_which =
            if names.is_empty() { names } else { format!(", of {}", clip(&one_line(&names), 500)) };
        let lines = [
            ("Changed since the last import", vec![memories(tally.updated)]),
            ("Forgotten, as no longer in their files", vec![memories(details.dropped)]),
            ("Already here", vec![memories(tally.unchanged), turns(known)]),
            (&expired, vec![sessions(details.expired_sessions), turns(tally.expired)]),
            ("Left out, as forgotten or said while mnemo was off", vec![sessions(off_the_record)]),
            (copies, vec![turns(withheld)]),
            ("Left out, since `history.enabled` is false", vec![sessions(history_off)]),
            (
                "Left out, as of other projects (--here takes them)",
                vec![rows(other_projects).map(|rows| rows + &of_which)],
            ),
            ("Skipped, as torn or unreadable", vec![unreadable]),
            ("Skipped, as tool calls or of other kinds", vec![rows(details.other_rows)]),
        ];
        for (label, amounts) in lines {
            let amounts = Vec::from_iter(amounts.into_iter().flatten());
            if !amounts.is_empty() {
                say!("{label}: {}.", amounts.join(", "));
            }
        }
        Ok(())
    }
}

/// What the agents' folders hold that the store lacks, as a sentence. It is only an offer, so an
/// error means that there is none.
pub fn found(env: &Env, registry: &Registry) -> Option<String> {
    let project = Project::peek(env, &env.cwd).ok()?;
    let store = Store::open_read_only(env).ok()?;
    let news = || Past::find(env, &store, registry, &project)?.news(env, &store, project.id());
    let news = progress::during(LOOKING, news).ok()?;
    let of_one =
        |(source, gain): (&String, _)| format!("{}: {}", name_of(registry, source), amounts(gain));
    let list: Vec<_> = news.iter().map(of_one).collect();
    let sentence = format!("This project has a past that mnemo can import. {}.", list.join("; "));
    if list.is_empty() { None } else { Some(sentence) }
}

/// Enter means no, since it passes one provider's conversations to the others.
pub fn offer(env: &Env) -> Result<()> {
    say!("");
    if prompt::no_or_yes("Import this project's past now, for all your agents to search?")? {
        let common = Common { project: None, json: false };
        if let Err(error) = (Run { env, common: &common, dry_run: false }).agents() {
            ui::warn(&problem::explain(&error));
        }
    }
    Ok(())
}

fn warn_of(problems: &[String]) {
    problems.iter().take(PROBLEMS_SHOWN).for_each(|problem| ui::warn(problem));
    if problems.len() > PROBLEMS_SHOWN {
        ui::warn(&format!("and {} more; --json lists all", problems.len() - PROBLEMS_SHOWN));
    }
}

fn name_of(registry: &Registry, source: &str) -> String {
    one_line(registry.get(source).map_or(source, |spec| &spec.name))
}

fn amounts(&Gain { memories, sessions, turns }: &Gain) -> String {
    let mut parts = Vec::new();
    if memories > 0 {
        parts.push(count(memories, "memory", "memories"));
    }
    if sessions > 0 {
        let with = format!(" with {}", count(turns, "turn", "turns"));
        parts.push(count(sessions, "session", "sessions") + if turns > 0 { &with } else { "" });
    }
    if parts.is_empty() { "nothing new".into() } else { parts.join(" and ") }
}
