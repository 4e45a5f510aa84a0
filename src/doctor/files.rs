//! The plan as findings: how each file stands against what setup and `init` would write.

use std::collections::BTreeMap;

use super::{Finding, Inventory, Status, command, failure, passed, reach, skipped, warning};
use crate::agent::planted::Planted;
use crate::agent::spec::MNEMO;
use crate::base::fs;
use crate::edit::config_file::value_in;
use crate::package::placing::Surface;
use crate::wiring::install::{Wiring, program};
use crate::wiring::plan::{Claim, Condition, Plan, Refusal, Remark, SkipReason, State, Step};

/// The ids for a surface that is as it should be, missing, and outdated.
fn ids(surface: Surface) -> Option<[&'static str; 3]> {
    Some(match surface {
        Surface::Mcp => ["mcp.ok", "mcp.missing", "mcp.stale"],
        Surface::Hooks => ["hooks.ok", "hooks.missing", "hooks.stale"],
        Surface::Approval => ["permissions.ok", "permissions.missing", "permissions.stale"],
        Surface::Instructions => ["instructions.ok", "instructions.missing", "instructions.stale"],
        Surface::Skill => ["skill.ok", "skill.missing", "skill.stale"],
        Surface::Plugin => ["plugin.ok", "plugin.missing", "plugin.stale"],
        Surface::Rules => ["rules.ok", "rules.missing", "rules.stale"],
        Surface::Ignore => ["ignore.ok", "ignore.missing", "ignore.stale"],
        Surface::Projection => ["projection.ok", "projection.missing", "projection.stale"],
        Surface::Marker | Surface::Lock | Surface::Leftover | Surface::Kind(_) => return None,
    })
}

pub fn examine(inventory: &Inventory, plan: &Plan) -> Vec<Finding> {
    let mut findings = Vec::new();
    for step in &plan.steps {
        let file = AgentFile { inventory, step, wiring: sole_wiring(inventory, plan, step) };
        let agent = file.wiring.map(|wiring| &wiring.spec.id);
        let place = |finding: Finding| Finding { agent: agent.cloned(), ..finding.at(&step.path) };
        findings.extend(file.examine().into_iter().map(place));
    }
    for goal in &plan.goals {
        let Some(spec) = goal.install.owner.spec(inventory.registry) else { continue };
        let remarks = goal.remarks.iter().filter_map(remark_finding);
        findings.extend(remarks.map(|finding| finding.of(spec)));
    }
    findings
}

fn remark_finding(Remark { name, state, reason, .. }: &Remark) -> Option<Finding> {
    let left_out = || format!("`{name}` is left out: {}", reason.explain());
    match state {
        State::Impossible if name == MNEMO => {
            Some(Status::Warning.problem("hooks.impossible", reason.clone()))
        }
        State::Impossible => Some(skipped("addon.impossible", left_out())),
        State::Yours => Some(skipped("addon.yours", left_out())),
        _ => None,
    }
}

/// `None` for a project's rules, and for a file that agents share.
fn sole_wiring<'s>(inventory: &'s Inventory, plan: &Plan, step: &Step) -> Option<&'s Wiring<'s>> {
    let claims = if step.wanted.is_empty() { &step.previous } else { &step.wanted };
    let first = claims.first().filter(|first| claims.iter().all(|claim| claim.goal == first.goal));
    let owner = &plan.goals.get(first?.goal)?.install.owner;
    inventory.wirings().find(|wiring| wiring.owner == *owner)
}

struct AgentFile<'a> {
    inventory: &'a Inventory<'a>,
    step: &'a Step,
    wiring: Option<&'a Wiring<'a>>,
}

impl AgentFile<'_> {
    fn examine(&self) -> Vec<Finding> {
        let step = self.step;
        if let Some(refusal) = step.refusal().filter(|refusal| refusal.kind != SkipReason::ReadOnly)
        {
            return vec![self.refusal(refusal)];
        }
        let rejected = |(line, fault): &(Option<usize>, _)| {
            let message = format!("it cannot read {}, which has {fault}", self.shown(*line));
            failure("file.rejected", message).fix("take that out")
        };
        if !step.unreadable.is_empty() {
            return step.unreadable.iter().map(rejected).collect();
        }
        let mut surfaces: BTreeMap<(&str, Surface), Vec<&Claim>> = BTreeMap::new();
        for claim in &step.wanted {
            surfaces.entry((&claim.piece.name, claim.piece.surface)).or_default().push(claim);
        }
        let each = surfaces.iter().filter_map(|(key, claims)| self.part(*key, claims));
        each.chain(self.extras()).collect()
    }

    fn shown(&self, line: Option<usize>) -> String {
        self.step.place(self.inventory.env, line)
    }

    fn refusal(&self, Refusal { kind, line, cause }: &Refusal) -> Finding {
        let message = format!("{}: {cause}", self.shown(*line));
        match kind {
            SkipReason::Malformed => failure("file.malformed", message).fix("correct the file"),
            SkipReason::Unsupported => {
                let status = if self.lacks_server() { Status::Error } else { Status::Warning };
                status.finding("file.unsupported", message).fix(self.by_hand(*kind))
            }
            SkipReason::Failed | SkipReason::ReadOnly => {
                failure("file.unreadable", message).fix("make it a plain file that you can read")
            }
            SkipReason::NotOurs => warning("file.taken", message).fix(kind.remedy()),
            SkipReason::Edited => warning("file.edited", message).fix(kind.remedy()),
            SkipReason::Contested => failure("file.contested", message).fix(kind.remedy()),
            SkipReason::Outside => warning("file.outside", message).fix(kind.remedy()),
        }
    }

    /// A file that cannot even be read may hold an entry that the user pasted.
    fn lacks_server(&self) -> bool {
        self.step.wanted.iter().any(|claim| claim.piece.surface == Surface::Mcp)
            && value_in(&self.step.path, &[]).is_some()
            && self.wiring.is_some_and(|wiring| wiring.server_on_disk().is_none())
    }

    /// What mnemo or an add-on has on one surface.
    fn part(&self, (name, surface): (&str, Surface), claims: &[&Claim]) -> Option<Finding> {
        let ([ok, missing, stale], what) = match name {
            MNEMO => (ids(surface)?, noun(surface)),
            _ => (["addon.ok", "addon.missing", "addon.stale"], format!("the add-on `{name}`")),
        };
        let conditions = || claims.iter().map(|claim| self.step.condition(claim));
        let file = self.shown(None);
        let outdated = warning(stale, format!("{file} has an outdated form of {what}"));
        let finding = match (conditions().max()?, name) {
            (Condition::Current, _) => return Some(passed(ok, format!("{file} has {what}"))),
            (Condition::Yours, MNEMO) => return None,
            (Condition::Yours, _) => {
                let whose = "that you wrote or changed, which stays";
                return Some(skipped("addon.yours", format!("{file} has a `{name}` {whose}")));
            }
            (Condition::Missing, MNEMO) => {
                let vital = matches!(surface, Surface::Mcp | Surface::Hooks | Surface::Plugin);
                let status = if vital { Status::Error } else { Status::Warning };
                let lacks_all = conditions().all(|state| state == Condition::Missing);
                let some = if lacks_all { "" } else { "some of " };
                status.finding(missing, format!("{file} lacks {some}{what}"))
            }
            (Condition::Missing, _) => warning(missing, format!("{file} lacks {what}")),
            (Condition::Doubled, MNEMO) => {
                let id = match surface {
                    Surface::Hooks => "hooks.doubled",
                    Surface::Instructions => "instructions.doubled",
                    Surface::Rules => "rules.doubled",
                    _ => stale,
                };
                warning(id, format!("{file} has {what} twice"))
            }
            // The check that waits has a finding of its own.
            (_, MNEMO) if self.is_planted() => return None,
            (_, MNEMO) => self.wrong_program(surface, claims).unwrap_or(outdated),
            _ => outdated,
        };
        Some(self.with_fix(finding))
    }

    fn is_planted(&self) -> bool {
        let file = fs::real(&self.step.path);
        Planted::all(self.inventory.env).iter().any(|planted| planted.files.contains(&file))
    }

    /// The usual reason for a stale entry, and the one that can stop it from working.
    fn wrong_program(&self, surface: Surface, claims: &[&Claim]) -> Option<Finding> {
        let [dangling, other] = match surface {
            Surface::Mcp => ["mcp.dangling", "mcp.other-program"],
            Surface::Hooks => ["hooks.dangling", "hooks.other-program"],
            _ => return None,
        };
        let (env, wiring, file) = (self.inventory.env, self.wiring?, self.shown(None));
        if surface == Surface::Mcp
            && let Some((entry, words)) = wiring.server_on_disk()
            && command::ours(wiring, &words).is_none()
            && reach::is_other_server(wiring, &entry)
        {
            let message = format!("{file} runs a command other than mnemo's under its name");
            return Some(warning(other, message));
        }
        let mut commands = claims.iter().flat_map(|claim| command::in_file(wiring, &claim.piece));
        let command = commands.find(|command| {
            command::is_literal(&command.program)
                && command.program != wiring.choices.program
                && !program::leads_here(env, &command.program)
        })?;
        let shown = env.show(command.program.as_ref());
        Some(match program::locate(env, &command.program) {
            Some(_) => warning(other, format!("{file} runs {shown}, another mnemo")),
            None => failure(dangling, format!("{file} runs {shown}, and there is no such program")),
        })
    }

    fn extras(&self) -> Option<Finding> {
        if !self.step.has_only_extras() {
            return None;
        }
        let file = self.shown(None);
        Some(self.with_fix(if self.is_the_other_form() {
            let message =
                format!("it has mnemo both as a plugin and in its config: {file} is one too many");
            warning("plugin.doubled", message)
        } else {
            warning("file.leftover", format!("{file} holds wiring that mnemo no longer uses"))
        }))
    }

    /// Whether the file is part of the plugin where plain config was chosen, or the reverse.
    fn is_the_other_form(&self) -> bool {
        let Some(mut other) = self.wiring.cloned() else { return false };
        other.choices.plugin = !other.choices.plugin;
        other.pieces().iter().any(|piece| {
            piece.path == self.step.path && piece.surface != Surface::Approval && piece.is_present()
        })
    }

    fn with_fix(&self, finding: Finding) -> Finding {
        if self.inventory.record_error.is_some() {
            return finding.fix("see to mnemo's record first");
        }
        if self.step.outcome.is_change() {
            return finding.mendable();
        }
        finding.fix(format!("it is read-only, so {}", self.by_hand(SkipReason::ReadOnly)))
    }

    /// The remedy, and where to get the text for it.
    fn by_hand(&self, reason: SkipReason) -> String {
        let remedy = reason.remedy();
        let Some(wiring) = self.wiring else { return remedy.into() };
        let flag = if wiring.project().is_some() { " --project" } else { "" };
        format!("{remedy}; `mnemo setup print-config{flag} {}` prints the text", wiring.spec.id)
    }
}

fn noun(surface: Surface) -> String {
    match surface {
        Surface::Ignore => "mnemo's ignore lines".into(),
        Surface::Projection => "this project's memory".into(),
        _ => format!("mnemo's {}", surface.label()),
    }
}
