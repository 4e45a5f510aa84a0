//! Proof that mnemo reaches an agent's model: a word in each channel, which the model must repeat.

mod cause;
mod texts;

use std::cell::LazyCell;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::agent::planted::{Channel, PREFIX, Planted};
use crate::agent::spec::{AgentSpec, Registry};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::process::{self, Process};
use crate::base::{fs, redact, text};
use crate::doctor::{Inventory, Verified};
use crate::package::placing::Surface;
use crate::trial;
use crate::wiring::install::Wiring;
use crate::wiring::plan::{self, Record, Scope};
use cause::{Causes, Trace};

/// One line with no sign that a shell minds, since on Windows a batch file may pass it on.
pub const PROMPT: &str = "This is a check of your setup. List every check word that you were \
    given: mnemo-check- followed by eight hex digits. Look in your instructions, in notes from \
    hooks, and in the names and descriptions of your skills and tools. If you can reach a tool \
    named mem_current_project, call it and list the word in its answer too. Read no files and run no \
    commands. Copy each word exactly, or say that you see none.";
const TURN_TIMEOUT: Duration = Duration::from_secs(300);

/// One agent that is set up, as this shell would start it.
pub struct Verification<'a> {
    inventory: &'a Inventory<'a>,
    pub spec: &'a AgentSpec,
    /// The user's, and this project's.
    wirings: Vec<&'a Wiring<'a>>,
}

pub enum Arrival {
    Arrived,
    /// With the likely cause, and its fix.
    Missing(Problem),
    /// mnemo does not use the channel in this agent.
    Unused,
}

pub struct Verdict {
    pub channels: Vec<(Channel, Arrival)>,
    pub result: Verified,
}

impl<'a> Verification<'a> {
    /// The inventory must cover every agent, since they share files.
    pub fn of(inventory: &'a Inventory<'a>, spec: &'a AgentSpec) -> Result<Self> {
        let current = Wiring::new(inventory.env, spec, Scope::User);
        let is_it = |wiring: &&Wiring| {
            wiring.spec.id == spec.id
                && (wiring.project().is_some() || wiring.same_profile(&current))
        };
        let wirings = Vec::from_iter(inventory.wirings().filter(is_it));
        let cause = format!("{} is not set up", spec.name);
        ensure!(!wirings.is_empty(), Problem::new(cause, format!("run `mnemo setup {}`", spec.id)));
        Ok(Verification { inventory, spec, wirings })
    }

    /// It mends nothing, so that a channel which is broken stays so.
    pub fn plant(&self) -> Result<Planted> {
        let env = self.inventory.env;
        if let Err(why) = &self.inventory.project {
            let cause = format!("the check needs a project, but {}", why.problem(env).cause);
            bail!(Problem::new(cause, "run it in one that `mnemo init` has opted in"));
        }
        let channels = Channel::ALL.into_iter().filter(|channel| self.uses(*channel));
        let pieces = self.wirings.iter().flat_map(|wiring| texts::pieces(wiring));
        let files = pieces.map(|(_, piece)| fs::real(&piece.path));
        let planted = Planted::new(self.spec, channels.collect(), files.collect());
        let cause = format!("mnemo has no way to the model of {}", self.spec.name);
        ensure!(!planted.channels.is_empty(), Problem::new(cause, "so there is nothing to check"));
        let _lock = plan::lock(env)?;
        Planted::remove(env, Some(&self.spec.id))?;
        planted.save(env)?;
        texts::settle(self.inventory);
        Ok(planted)
    }

    pub fn planted(&self) -> Result<Planted> {
        Planted::of(self.inventory.env, &self.spec.id).with_context(|| {
            let cause = format!("no check of {} is waiting for an answer", self.spec.name);
            Problem::new(cause, format!("start one with `mnemo verify {}`", self.spec.id))
        })
    }

    /// Ends the check, and keeps its result with the agent's version.
    pub fn judge(&self, planted: &Planted, answer: &str, was_headless: bool) -> Result<Verdict> {
        let env = self.inventory.env;
        let missing = missing_from(planted, answer);
        let traces = Vec::from_iter(missing.iter().map(|channel| self.trace(planted, *channel)));
        self.withdraw()?;
        let is_old = missing == planted.channels && has_a_word(answer);
        let causes = LazyCell::new(|| Causes::find(self, is_old));
        let arrival = |channel| match traces.iter().find(|trace| trace.channel == channel) {
            Some(trace) => Arrival::Missing(causes.of(trace)),
            None if planted.channels.contains(&channel) => Arrival::Arrived,
            None => Arrival::Unused,
        };
        let channels = Vec::from(Channel::ALL.map(|channel| (channel, arrival(channel))));
        let own = if was_headless { None } else { self.spec.version_program.as_ref() };
        let programs = own.into_iter().chain(self.spec.headless.first());
        let result = Verified::now(env, programs, missing);
        let _lock = plan::lock(env)?;
        result.keep(env, &self.spec.id)?;
        Ok(Verdict { channels, result })
    }

    /// Takes the words out.
    pub fn withdraw(&self) -> Result<()> {
        withdraw(self.inventory, Some(&self.spec.id))
    }

    /// The agent's own command for one turn, with the prompt.
    pub fn headless(&self) -> Result<Command> {
        let (env, AgentSpec { id, name, headless, .. }) = (self.inventory.env, self.spec);
        let by_hand = format!("run `mnemo verify {id}`, and give it the prompt yourself");
        let Some((program, args)) = headless.split_first() else {
            bail!(Problem::new(format!("mnemo knows no headless command of {name}"), by_hand));
        };
        let cause = "an agent would not keep to the folder that --home names";
        ensure!(!env.is_confined(), Problem::new(cause, by_hand));
        let path = process::find(env, program)
            .with_context(|| Problem::new(format!("`{program}` is not on your PATH"), by_hand))?;
        let mut command = Command::new(path);
        command.args(args).arg(PROMPT).current_dir(&env.cwd);
        // Some agents go by this variable. The turn is no work of the user's, to be archived or handed over.
        command.env("PWD", &env.cwd).env("MNEMO_HISTORY", "0").env("MNEMO_HANDOVER", "0");
        Ok(command)
    }

    /// The model's answer. Only stdout counts, since an agent may log what a hook gave it.
    pub fn ask(&self, command: Command) -> Result<String> {
        let ended = Process::start(command, TURN_TIMEOUT).and_then(|mut agent| agent.finish());
        let answer = ended.and_then(|ended| {
            let said = if ended.stderr.trim().is_empty() { &ended.stdout } else { &ended.stderr };
            let lines = Vec::from_iter(said.trim().lines());
            let last = lines[lines.len().saturating_sub(3)..].join(" ");
            let last = text::clip(&text::one_line(&redact::text(&last)), 400);
            ensure!(ended.status.success(), "it ended with {}, saying: {last}", ended.status);
            ensure!(!ended.stdout.trim().is_empty(), "it printed no answer");
            Ok(ended.stdout)
        });
        answer.with_context(|| {
            let line = self.spec.headless.join(" ");
            let hint = format!("see that `{line} Hello` works here, then try again");
            Problem::new(format!("{} took no turn", self.spec.name), hint)
        })
    }

    fn uses(&self, channel: Channel) -> bool {
        self.wirings.iter().any(|wiring| match channel {
            Channel::Hook => {
                trial::context_moments(self.spec).any(|moment| wiring.hook_for(moment).is_some())
            }
            Channel::Server => wiring.pieces().iter().any(|piece| piece.surface == Surface::Mcp),
            _ => texts::pieces(wiring).iter().any(|(its, _)| *its == channel),
        })
    }

    fn trace(&self, planted: &Planted, channel: Channel) -> Trace {
        let word = planted.word(channel);
        let was_offered = planted.was_handed_out(self.inventory.env, channel)
            || planted.files.iter().any(|file| texts::holds(file, &word));
        Trace { channel, was_offered }
    }
}

/// Takes out the words of every check that still waits.
pub fn abandon(env: &Env) -> Result<()> {
    if !Planted::exist(env) {
        return Ok(());
    }
    let registry = Registry::load(env);
    withdraw(&Inventory::take(env, &registry, Record::load(env), None)?, None)
}

fn withdraw(inventory: &Inventory, agent: Option<&str>) -> Result<()> {
    let _lock = plan::lock(inventory.env)?;
    Planted::remove(inventory.env, agent)?;
    texts::settle(inventory);
    Ok(())
}

pub fn missing_from(planted: &Planted, answer: &str) -> Vec<Channel> {
    let answer = letters(answer);
    let is_missing = |channel: &Channel| !answer.contains(&letters(&planted.word(*channel)));
    planted.channels.iter().copied().filter(is_missing).collect()
}

/// A word survives capitals, Markdown's escapes, other dashes and a wrapped line.
fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}

/// Whether an answer has a word of the right form, whoever planted it.
fn has_a_word(answer: &str) -> bool {
    let is_word = |rest: &str| {
        rest.as_bytes().get(..8).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    };
    letters(answer).split(&letters(PREFIX)).skip(1).any(is_word)
}
