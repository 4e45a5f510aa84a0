//! How each agent's last `mnemo verify` ended, and whether that still speaks for the agent.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Finding, Inventory, Status, live, passed, skipped, warning};
use crate::agent::planted::{Channel, Planted};
use crate::agent::spec::AgentSpec;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, process, record, text};
use crate::memory::Time;

const FILE: &str = "verified.json";
const VERSION: u32 = 1;
/// The id of the finding for an agent that has no result.
pub const NOT_VERIFIED: &str = "verify.none";
/// A large Node program starts slowly on a busy machine.
const VERSION_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default, Serialize, Deserialize)]
struct Results {
    agents: BTreeMap<String, Verified>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Verified {
    pub at: Time,
    /// The agent's program, if one told its version.
    program: Option<String>,
    pub version: Option<String>,
    /// While this is the same, so is the version.
    #[serde(default)]
    stamp: Option<String>,
    pub missing: Vec<Channel>,
}

impl Verified {
    /// With the version of the first of these programs that tells one.
    pub fn now<'a>(
        env: &Env,
        mut programs: impl Iterator<Item = &'a String>,
        missing: Vec<Channel>,
    ) -> Verified {
        let told = |program: &String| Some((program.clone(), version_of(env, program)?));
        let (program, version) = programs.find_map(told).unzip();
        let stamp = program.as_ref().and_then(|program| stamp_of(env, program));
        Verified { at: Time(env.now()), program, version, stamp, missing }
    }

    /// The caller holds the plan's lock.
    pub fn keep(&self, env: &Env, agent: &str) -> Result<()> {
        let mut results: Results = record::load(env, FILE, VERSION)?;
        results.agents.insert(agent.into(), self.clone());
        record::save(env, FILE, VERSION, &results)
    }
}

/// Only of what npm installed, which is slow to ask and written anew by an upgrade. Any other file
/// may be a launcher that stays the same.
fn stamp_of(env: &Env, program: &str) -> Option<String> {
    let file = fs::real(&process::find(env, program)?);
    if !file.iter().any(|name| name == "node_modules") {
        return None;
    }
    let changed = fs::modified(file.parent()?).max(fs::modified(&file));
    Some(format!("{} {}", file.display(), String::from(Time::of(changed))))
}

/// The first number with a dot in what the program says of itself.
fn version_of(env: &Env, program: &str) -> Option<String> {
    if env.is_confined() {
        return None;
    }
    let mut command = Command::new(process::find(env, program)?);
    command.arg("--version").current_dir(&env.home);
    let ended = process::run(command, "", VERSION_TIMEOUT).ok()?;
    if !ended.status.success() {
        return None;
    }
    let said = format!("{} {}", ended.stdout, ended.stderr);
    let words = said.split(|c: char| !c.is_ascii_alphanumeric() && !".-+".contains(c));
    let mut numbers = words.map(|word| word.trim_start_matches('v').trim_end_matches('.'));
    let number =
        numbers.find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'));
    number.map(|number| text::clip(number, 60))
}

/// One agent's last result, beside the version that it has today.
pub struct Proof<'a> {
    pub spec: &'a AgentSpec,
    pub last: Option<Verified>,
    /// Set only if it is another than the one that was checked.
    pub new_version: Option<String>,
}

impl<'a> Proof<'a> {
    /// Only an agent that has a result is asked for its version.
    pub fn of(env: &Env, specs: &[&'a AgentSpec]) -> Result<Vec<Proof<'a>>> {
        let results: Results = record::load(env, FILE, VERSION)?;
        Ok(live::side_by_side(specs, |spec| {
            let last = results.agents.get(&spec.id).cloned();
            let new_version = last.as_ref().and_then(|last| {
                let program = last.program.as_ref()?;
                if last.stamp.is_some() && last.stamp == stamp_of(env, program) {
                    return None;
                }
                let today = version_of(env, program)?;
                if Some(&today) == last.version.as_ref() { None } else { Some(today) }
            });
            Proof { spec, last, new_version }
        }))
    }

    pub fn holds(&self) -> bool {
        self.new_version.is_none() && self.last.as_ref().is_some_and(|last| last.missing.is_empty())
    }

    pub fn describe(&self) -> String {
        let Some(Verified { at, version, missing, .. }) = &self.last else {
            return "not verified".into();
        };
        let version = version.as_ref().map_or(String::new(), |version| format!(" in {version}"));
        let when = format!("on {}{version}", at.date());
        let missing = Vec::from_iter(missing.iter().map(|channel| channel.name())).join(", ");
        let result = match missing.as_str() {
            "" => format!("verified {when}"),
            _ => format!("not verified: the check {when} missed its {missing}"),
        };
        match &self.new_version {
            Some(today) => format!("{result}, but it has been upgraded to {today} since"),
            None => result,
        }
    }

    fn finding(&self) -> Finding {
        let (message, id) = (self.describe(), &self.spec.id);
        let again = format!("run `mnemo verify {id}`");
        let finding = match &self.last {
            None => skipped(NOT_VERIFIED, message).fix(again),
            Some(_) if self.holds() => passed("verify.ok", message).headline(),
            Some(last) if last.missing.is_empty() => {
                skipped("verify.outdated", message).fix(again).headline()
            }
            Some(_) => warning("verify.failed", message).fix(format!("mend that, then {again}")),
        };
        finding.of(self.spec)
    }
}

pub(super) fn examine(inventory: &Inventory) -> Vec<Finding> {
    let mut specs = inventory.registry.specs.iter().collect::<Vec<_>>();
    specs.retain(|spec| inventory.wirings().any(|wiring| wiring.spec.id == spec.id));
    let mut findings = match Proof::of(inventory.env, &specs) {
        Ok(proofs) => proofs.iter().map(Proof::finding).collect(),
        Err(error) => vec![Status::Warning.problem("record.unreadable", Problem::of(&error, ""))],
    };
    if Planted::exist(inventory.env) {
        let message =
            "a check of `mnemo verify` waits for its answer, and its words are still planted";
        let finding = warning("verify.waiting", message).mendable();
        findings.push(finding.fix("give it the answer, or drop it with `mnemo doctor --fix`"));
    }
    findings
}
