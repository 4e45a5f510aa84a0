//! Checking by doing: each agent's server and hook, run on a scratch project and store.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::process::Command;
use std::thread;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::scratch::{self, MEMORY};
use super::{Finding, Inventory, command, failure, passed, skipped, warning};
use crate::agent::command::{Invocation, nested};
use crate::agent::spec::Moment;
use crate::base::process::TimedOut;
use crate::base::shell::Shell;
use crate::edit::Item;
use crate::package::kinds::permissions::TOOLS;
use crate::package::placing::{Piece, Surface};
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

pub fn examine(inventory: &Inventory, wirings: &[&Wiring]) -> Vec<Finding> {
    let (mut findings, mut runs) = (Vec::new(), Vec::new());
    for wiring in wirings {
        for subject in Subject::all_of(wiring) {
            let ([.., id], noun) = (subject.ids(), subject.noun());
            let not_run = |why| skipped(id, format!("its {noun} was not run: {why}"));
            match Run::admit(inventory, wiring, subject) {
                Ok(run) => runs.push(run),
                Err(why) => findings.push(not_run(why).of(wiring.spec)),
            }
        }
    }
    if runs.is_empty() {
        return findings;
    }
    let scratch = match scratch::home(inventory.registry) {
        Ok(scratch) => scratch,
        Err(error) => {
            let message = format!("no command was tried, for lack of a scratch folder: {error:#}");
            let fix = "set TMPDIR to a folder that you can write to";
            return [findings, vec![warning("scratch.failed", message).fix(fix)]].concat();
        }
    };
    for (run, outcome) in runs.iter().zip(side_by_side(&runs, |run| run.attempt(&scratch))) {
        // A hook gives up rather than be late, so one that failed in the crowd gets a turn alone.
        let is_final = outcome.as_ref().err().is_none_or(|error| error.is::<TimedOut>());
        findings.push(run.finding(if is_final { outcome } else { run.attempt(&scratch) }));
    }
    findings
}

/// Each in a thread of its own.
pub fn side_by_side<T: Sync, R: Send>(all: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(all.iter().map(|one| scope.spawn(|| work(one))));
        let outcomes = threads.into_iter().map(|thread| thread.join());
        outcomes.map(|outcome| outcome.unwrap_or_else(|bug| resume_unwind(bug))).collect()
    })
}

impl Subject {
    /// The server, and the first hook that brings memory to the model or else the one that ends a turn.
    fn all_of(wiring: &Wiring) -> Vec<Subject> {
        let mut moments = trial::context_moments(wiring.spec).chain([Moment::Stop]);
        let hook = moments.find(|moment| wiring.hook_for(*moment).is_some()).map(Subject::Hook);
        let all = [Subject::Server].into_iter().chain(hook);
        all.filter(|subject| subject.piece(wiring).is_some()).collect()
    }

    fn piece(self, wiring: &Wiring) -> Option<Piece> {
        match self {
            // The settings that it needs come before it.
            Subject::Server => {
                wiring.pieces().into_iter().rfind(|piece| piece.surface == Surface::Mcp)
            }
            Subject::Hook(moment) => wiring.hook_for(moment),
        }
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

    /// What the user's own file says. A project's file or a shim is never read for a command: if it
    /// is as setup writes it, then the plan has the same one. Also says whether it is a shell's line.
    fn invocation(self, wiring: &Wiring) -> Option<(Invocation, bool)> {
        let piece = self.piece(wiring)?;
        let read = |value: &Value| {
            let command = command::ours(wiring, &piece.command_in(value))?;
            let has_list = nested(value).into_iter().any(Value::is_array);
            Some((command, matches!(self, Subject::Hook(_)) && !has_list))
        };
        let planned = match (piece.item()?, self) {
            (Item::File { .. }, Subject::Hook(moment)) => {
                Some((command::ours(wiring, &wiring.hook_command(moment).words())?, false))
            }
            _ if wiring.project().is_none() => {
                return command::values_in_file(&piece).iter().find_map(read);
            }
            (Item::Entry { fields, .. }, _) => read(&fields.clone().into()),
            (Item::Element { value, .. }, _) => read(value),
            _ => None,
        };
        let condition = Plan::of_pieces(vec![piece]).condition(0, |_| true);
        if condition == Some(Condition::Current) { planned } else { None }
    }
}

impl<'a> Run<'a> {
    fn admit(
        inventory: &Inventory,
        wiring: &'a Wiring,
        subject: Subject,
    ) -> Result<Self, &'static str> {
        let (invocation, is_line) =
            subject.invocation(wiring).ok_or("it is missing, or not as setup writes it")?;
        let Inventory { env, place, .. } = inventory;
        let program =
            program::locate(env, &invocation.program).ok_or("its program was not found")?;
        let real = crate::base::fs::real(&program);
        let places = place.iter().chain(inventory.marked().map(|project| &project.place));
        let mut folders = places.flat_map(|place| [&place.tree, &place.root]);
        if folders.any(|folder| real.starts_with(folder))
            && !program::leads_here(env, &invocation.program)
        {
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
            let tools = mcp_client::list_tools(command, trial::TIMEOUT, &str::to_owned)?.tools;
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
        let shell = self.wiring.spec.hooks.as_ref().map(|hooks| self.wiring.target().shell(hooks));
        let (program, args) = match shell.and_then(|shell| Some((shell, shell.join(&words)?))) {
            // With `exec`, a timeout ends the hook and not only its shell.
            Some((Shell::Posix, line)) if self.is_line && cfg!(unix) => {
                ("/bin/sh".into(), vec!["-c".into(), format!("exec {line}")])
            }
            Some((Shell::Powershell, line)) if self.is_line => {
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
            Ok(what) => passed(works, format!("its {noun} {what}")),
            Err(error) => {
                let message = format!("its {noun}, run from {program}, does not work: {error:#}");
                let finding = failure(fails, message).at(&self.program);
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
