//! Checking by doing: each agent's server and hook, run on a scratch project and store.

use std::path::PathBuf;
use std::thread;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::scratch::{self, MEMORY};
use super::{Finding, Status, Survey, command};
use crate::agent::command::{Invocation, nested};
use crate::agent::spec::Moment;
use crate::base::process::TimedOut;
use crate::base::shell::Shell;
use crate::edit::Item;
use crate::package::kinds::permissions::TOOLS;
use crate::package::placing::Surface;
use crate::trial::{self, Probe, ScratchHome, mcp_client};
use crate::wiring::install::{Wiring, program};
use crate::wiring::plan::{Condition, Plan};

#[derive(Clone, Copy)]
enum Subject {
    Server,
    Hook(Moment),
}

/// A command that may be run.
struct Run<'a> {
    wiring: &'a Wiring<'a>,
    subject: Subject,
    program: PathBuf,
    invocation: Invocation,
    /// The agent hands it to a shell.
    is_line: bool,
}

pub fn examine(survey: &Survey) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut runs = Vec::new();
    for wiring in survey.wirings() {
        for subject in Subject::all_of(wiring) {
            match Run::admit(survey, wiring, subject) {
                Ok(run) => runs.push(run),
                Err(why) => findings.push(subject.not_run(why).of(wiring.spec)),
            }
        }
    }
    if runs.is_empty() {
        return findings;
    }
    match scratch::home(survey.registry) {
        Ok(scratch) => findings.extend(run_all(&runs, &scratch)),
        Err(error) => {
            let message = format!("no command was tried, for lack of a scratch folder: {error:#}");
            let finding = Status::Warning.finding("scratch.failed", message);
            findings.push(finding.fix("set TMPDIR to a folder that you can write to"));
        }
    }
    findings
}

/// Each in a thread of its own. One that panics gives `None`.
pub fn side_by_side<T: Sync, R: Send>(all: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<Option<R>> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(all.iter().map(|it| scope.spawn(|| work(it))));
        threads.into_iter().map(|thread| thread.join().ok()).collect()
    })
}

fn run_all(runs: &[Run], scratch: &ScratchHome) -> Vec<Finding> {
    let outcomes = side_by_side(runs, |run| run.attempt(scratch));
    let settle = |(run, outcome): (&Run, Option<Result<String>>)| {
        // A hook gives up rather than be late, so one that failed in the crowd gets a turn alone.
        let is_final = |it: &Result<String>| it.as_ref().err().is_none_or(|it| it.is::<TimedOut>());
        run.finding(outcome.filter(is_final).unwrap_or_else(|| run.attempt(scratch)))
    };
    runs.iter().zip(outcomes).map(settle).collect()
}

impl Subject {
    /// The server, and the first hook that brings memory to the model or else the one that ends a turn.
    fn all_of(wiring: &Wiring) -> Vec<Subject> {
        let mut subjects = Vec::new();
        if wiring.pieces().iter().any(|piece| piece.surface == Surface::Mcp) {
            subjects.push(Subject::Server);
        }
        let mut moments = trial::context_moments(wiring.spec).chain([Moment::Stop]);
        subjects
            .extend(moments.find(|moment| wiring.hook_for(*moment).is_some()).map(Subject::Hook));
        subjects
    }

    fn noun(self) -> String {
        match self {
            Subject::Server => "MCP server".into(),
            Subject::Hook(moment) => format!("{} hook", moment.name()),
        }
    }

    /// The ids for one that works, fails, and was not run.
    fn ids(self) -> [&'static str; 3] {
        match self {
            Subject::Server => ["mcp.works", "mcp.fails", "mcp.not-run"],
            Subject::Hook(_) => ["hooks.work", "hooks.fail", "hooks.not-run"],
        }
    }

    fn not_run(self, why: &str) -> Finding {
        let [.., id] = self.ids();
        Status::Skipped.finding(id, format!("its {} was not run: {why}", self.noun()))
    }

    /// What the user's own file says. A project's file or a shim is never read for a command: if it
    /// is as setup writes it, then the plan has the same one. Also says whether it is a shell's line.
    fn invocation(self, wiring: &Wiring) -> Option<(Invocation, bool)> {
        let piece = match self {
            // The settings that it needs come before it.
            Subject::Server => {
                wiring.pieces().into_iter().rfind(|it| it.surface == Surface::Mcp)?
            }
            Subject::Hook(moment) => wiring.hook_for(moment)?,
        };
        let read = |value: &Value| {
            let command = command::ours(wiring, &piece.command_in(value))?;
            let has_list = nested(value).into_iter().any(Value::is_array);
            Some((command, matches!(self, Subject::Hook(_)) && !has_list))
        };
        let planned = match (piece.item()?, self) {
            (Item::File { .. }, Subject::Hook(moment)) => {
                command::ours(wiring, &wiring.hook_command(moment).words()).map(|it| (it, false))
            }
            _ if wiring.project().is_none() => {
                return command::values_in_file(&piece).iter().find_map(read);
            }
            (Item::Entry { fields, .. }, _) => read(&fields.clone().into()),
            (Item::Element { value, .. }, _) => read(value),
            _ => None,
        };
        planned.filter(|_| {
            Plan::of_pieces(vec![piece]).condition(0, |_| true) == Some(Condition::Current)
        })
    }
}

impl<'a> Run<'a> {
    fn admit(survey: &Survey, wiring: &'a Wiring, subject: Subject) -> Result<Self, &'static str> {
        let (invocation, is_line) =
            subject.invocation(wiring).ok_or("it is missing, or not as setup writes it")?;
        let program =
            program::locate(survey.env, &invocation.program).ok_or("its program was not found")?;
        let real = crate::base::fs::real(&program);
        let places = survey.place.iter().chain(survey.marked().map(|project| &project.place));
        let in_project = places.flat_map(|it| [&it.tree, &it.root]).any(|it| real.starts_with(it));
        if in_project && !program::leads_here(survey.env, &invocation.program) {
            return Err("its program is one of this project's files");
        }
        Ok(Run { wiring, subject, program, invocation, is_line })
    }

    /// Says what it did.
    fn attempt(&self, scratch: &ScratchHome) -> Result<String> {
        let (spec, env, mut command) = (self.wiring.spec, &scratch.env, self.command());
        scratch.confine(&mut command);
        command.env("PATH", command::desktop_path(&self.wiring.env));
        command.env("MNEMO_DATA_DIR", &env.data_dir).env("MNEMO_CONFIG_DIR", &env.config_dir);
        let Subject::Hook(moment) = self.subject else {
            let tools = mcp_client::list_tools(command, &str::to_owned)?;
            if let Some(name) = TOOLS.iter().find(|name| !tools.iter().any(|tool| tool == *name)) {
                bail!("it does not offer {name}");
            }
            return Ok(format!("starts and lists {} tools", tools.len()));
        };
        let reply = Probe::new(spec, moment, &env.cwd)?.send(command, env)?;
        if moment == Moment::Stop {
            return Ok("handles a test event".into());
        }
        let text = trial::reply_text(spec, moment, &reply)?;
        ensure!(text.contains(MEMORY), "its reply lacks the test memory");
        Ok("brings a test memory back".into())
    }

    /// A shell's line is built anew from the words, so that it can hold nothing else.
    fn command(&self) -> Command {
        // The scratch folders must be the ones that count.
        let args = &Invocation { folders: Default::default(), ..self.invocation.clone() }.args();
        let words = [&[self.program.to_string_lossy().into_owned()], &args[..]].concat();
        let hooks = self.wiring.spec.hooks.as_ref().filter(|_| self.is_line);
        let line = hooks
            .map(|it| self.wiring.target().shell(it))
            .and_then(|it| Some((it, it.join(&words)?)));
        let (program, args) = match line {
            // With `exec`, a timeout ends the hook and not only its shell.
            Some((Shell::Posix, line)) if cfg!(unix) => {
                ("/bin/sh".into(), vec!["-c".into(), format!("exec {line}")])
            }
            Some((Shell::Powershell, line)) => {
                ("powershell".into(), vec!["-NoProfile".into(), "-Command".into(), line])
            }
            _ => (self.program.clone(), args.clone()),
        };
        let mut command = Command::new::<PathBuf>(program);
        command.args(args);
        command
    }

    fn finding(&self, outcome: Result<String>) -> Finding {
        let ([works, fails, _], noun) = (self.subject.ids(), self.subject.noun());
        let Wiring { env, spec, .. } = self.wiring;
        let program = env.show(&self.program);
        let finding = match outcome {
            Ok(what) => Status::Ok.finding(works, format!("its {noun} {what}")),
            Err(error) => {
                let message = format!("its {noun}, run from {program}, does not work: {error:#}");
                let finding = Status::Error.finding(fails, message).at(&self.program);
                match (program::leads_here(env, &self.invocation.program), self.wiring.project()) {
                    (true, _) => finding.fix("reinstall mnemo, and report this if it stays"),
                    (false, Some(_)) => finding.fix("put this mnemo first on your PATH"),
                    (false, None) => finding.fix(format!("run `mnemo setup refresh {}`", spec.id)),
                }
            }
        };
        finding.of(spec)
    }
}
