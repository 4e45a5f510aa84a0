//! The plan as findings: how each file stands against what setup and `init` would write.

use std::collections::BTreeMap;

use super::{Finding, Status, Survey, command, reach};
use crate::agent::spec::MNEMO;
use crate::edit::config_file::value_in;
use crate::package::placing::Surface;
use crate::wiring::install::{Wiring, program};
use crate::wiring::plan::{Claim, Condition, Gap, Plan, Refusal, SkipReason, Step};

/// The ids for a surface that is as it should be, missing, outdated, and there twice.
fn ids(surface: Surface) -> Option<[&'static str; 4]> {
    let never_twice = |[ok, missing, stale]: [&'static str; 3]| [ok, missing, stale, stale];
    Some(match surface {
        Surface::Mcp => never_twice(["mcp.ok", "mcp.missing", "mcp.stale"]),
        Surface::Hooks => ["hooks.ok", "hooks.missing", "hooks.stale", "hooks.doubled"],
        Surface::Approval => {
            never_twice(["permissions.ok", "permissions.missing", "permissions.stale"])
        }
        Surface::Instructions => [
            "instructions.ok",
            "instructions.missing",
            "instructions.stale",
            "instructions.doubled",
        ],
        Surface::Skill => never_twice(["skill.ok", "skill.missing", "skill.stale"]),
        Surface::Plugin => never_twice(["plugin.ok", "plugin.missing", "plugin.stale"]),
        Surface::Rules => ["rules.ok", "rules.missing", "rules.stale", "rules.doubled"],
        Surface::Ignore => never_twice(["ignore.ok", "ignore.missing", "ignore.stale"]),
        Surface::Projection => {
            never_twice(["projection.ok", "projection.missing", "projection.stale"])
        }
        Surface::Marker | Surface::Leftover => return None,
    })
}

pub fn examine(survey: &Survey, plan: &Plan) -> Vec<Finding> {
    let mut findings = Vec::new();
    for step in &plan.steps {
        let file = AgentFile { survey, step, wiring: sole_wiring(survey, plan, step) };
        findings.extend(file.examine().into_iter().map(|finding| match file.wiring {
            Some(wiring) => finding.of(wiring.spec).at(&step.path),
            None => finding.at(&step.path),
        }));
    }
    for goal in &plan.goals {
        let Some(spec) = goal.install.owner.spec(survey.registry) else { continue };
        for gap in &goal.gaps {
            findings.push(gap_finding(gap).of(spec));
        }
    }
    findings
}

fn gap_finding(Gap { name, problem, .. }: &Gap) -> Finding {
    if name == MNEMO {
        return Status::Warning.problem("hooks.impossible", problem.clone());
    }
    Status::Skipped
        .finding("addon.impossible", format!("`{name}` is left out: {}", problem.explain()))
}

/// `None` for a project's rules, and for a file that agents share.
fn sole_wiring<'s>(survey: &'s Survey, plan: &Plan, step: &Step) -> Option<&'s Wiring<'s>> {
    let claims = if step.wanted.is_empty() { &step.previous } else { &step.wanted };
    let goal = claims.first().filter(|first| claims.iter().all(|it| it.goal == first.goal))?.goal;
    let owner = &plan.goals.get(goal)?.install.owner;
    survey.wirings().find(|wiring| wiring.owner == *owner)
}

struct AgentFile<'a> {
    survey: &'a Survey<'a>,
    step: &'a Step,
    wiring: Option<&'a Wiring<'a>>,
}

impl AgentFile<'_> {
    fn examine(&self) -> Vec<Finding> {
        let step = self.step;
        if let Some(refusal) = step.refusal().filter(|it| it.kind != SkipReason::ReadOnly) {
            return vec![self.refusal(refusal)];
        }
        if !step.unreadable.is_empty() {
            return step
                .unreadable
                .iter()
                .map(|(line, fault)| self.rejected(*line, fault))
                .collect();
        }
        let mut surfaces: BTreeMap<(&str, Surface), Vec<&Claim>> = BTreeMap::new();
        for claim in &step.wanted {
            surfaces.entry((&claim.piece.name, claim.piece.surface)).or_default().push(claim);
        }
        let each = surfaces.iter().filter_map(|((package, surface), claims)| match *package {
            MNEMO => self.surface(*surface, claims),
            addon => self.addon(addon, claims),
        });
        each.chain(step.has_only_extras().then(|| self.extras())).collect()
    }

    fn shown(&self, line: Option<usize>) -> String {
        self.step.place(self.survey.env, line)
    }

    fn refusal(&self, Refusal { kind, line, cause }: &Refusal) -> Finding {
        let by_hand = format!("{}{}", kind.remedy(), self.where_the_text_is());
        let (status, id, fix) = match kind {
            SkipReason::Malformed => (Status::Error, "file.malformed", "correct the file"),
            SkipReason::Unsupported if self.lacks_server() => {
                (Status::Error, "file.unsupported", by_hand.as_str())
            }
            SkipReason::Unsupported => (Status::Warning, "file.unsupported", by_hand.as_str()),
            SkipReason::Failed | SkipReason::ReadOnly => {
                (Status::Error, "file.unreadable", "make it a plain file that you can read")
            }
            SkipReason::NotOurs => (Status::Warning, "file.taken", kind.remedy()),
            SkipReason::Edited => (Status::Warning, "file.edited", kind.remedy()),
            SkipReason::Contested => (Status::Error, "file.contested", kind.remedy()),
            SkipReason::Outside => (Status::Warning, "file.outside", kind.remedy()),
        };
        status.finding(id, format!("{}: {cause}", self.shown(*line))).fix(fix)
    }

    /// A file that cannot even be read may hold an entry that the user pasted.
    fn lacks_server(&self) -> bool {
        self.step.wanted.iter().any(|claim| claim.piece.surface == Surface::Mcp)
            && value_in(&self.step.path, &[]).is_some()
            && self.wiring.is_some_and(|wiring| wiring.server_on_disk().is_none())
    }

    fn rejected(&self, line: Option<usize>, fault: &str) -> Finding {
        let message = format!("it cannot read {}, which has {fault}", self.shown(line));
        Status::Error.finding("file.rejected", message).fix("take that out")
    }

    fn surface(&self, surface: Surface, claims: &[&Claim]) -> Option<Finding> {
        let [ok, missing, stale, doubled] = ids(surface)?;
        let conditions = || claims.iter().map(|claim| self.step.condition(claim));
        let (file, what) = (self.shown(None), noun(surface));
        let finding = match conditions().max()? {
            Condition::Yours => return None,
            Condition::Current => {
                return Some(Status::Ok.finding(ok, format!("{file} has {what}")));
            }
            Condition::Missing => {
                let vital = matches!(surface, Surface::Mcp | Surface::Hooks | Surface::Plugin);
                let status = if vital { Status::Error } else { Status::Warning };
                let part =
                    if conditions().all(|it| it == Condition::Missing) { "" } else { "some of " };
                status.finding(missing, format!("{file} lacks {part}{what}"))
            }
            Condition::Doubled => {
                Status::Warning.finding(doubled, format!("{file} has {what} twice"))
            }
            _ => self.wrong_program(surface, claims).unwrap_or_else(|| {
                Status::Warning.finding(stale, format!("{file} has an outdated form of {what}"))
            }),
        };
        Some(self.with_fix(finding))
    }

    fn addon(&self, name: &str, claims: &[&Claim]) -> Option<Finding> {
        let file = self.shown(None);
        Some(match claims.iter().map(|claim| self.step.condition(claim)).max()? {
            Condition::Current => {
                Status::Ok.finding("addon.ok", format!("{file} has the add-on `{name}`"))
            }
            Condition::Yours => Status::Skipped.finding(
                "addon.yours",
                format!("{file} has a `{name}` that you wrote or changed, which stays"),
            ),
            Condition::Missing => self.with_fix(
                Status::Warning
                    .finding("addon.missing", format!("{file} lacks the add-on `{name}`")),
            ),
            _ => self.with_fix(Status::Warning.finding(
                "addon.stale",
                format!("{file} has an outdated form of the add-on `{name}`"),
            )),
        })
    }

    /// The usual reason for a stale entry, and the one that can stop it from working.
    fn wrong_program(&self, surface: Surface, claims: &[&Claim]) -> Option<Finding> {
        let [dangling, other] = match surface {
            Surface::Mcp => ["mcp.dangling", "mcp.other-program"],
            Surface::Hooks => ["hooks.dangling", "hooks.other-program"],
            _ => return None,
        };
        let (env, wiring, file) = (self.survey.env, self.wiring?, self.shown(None));
        let entry = wiring.server_on_disk().filter(|_| surface == Surface::Mcp);
        if entry.is_some_and(|(entry, words)| {
            command::ours(wiring, &words).is_none() && reach::is_other_server(wiring, &entry)
        }) {
            let message = format!("{file} runs a command other than mnemo's under its name");
            return Some(Status::Warning.finding(other, message));
        }
        let own = claims.iter().filter(|claim| claim.piece.name == MNEMO);
        let mut commands = own.flat_map(|claim| command::in_file(wiring, &claim.piece));
        let command = commands.find(|command| {
            command::is_literal(&command.program)
                && command.program != wiring.choices.program
                && !program::leads_here(env, &command.program)
        })?;
        let shown = env.show(command.program.as_ref());
        Some(match program::locate(env, &command.program) {
            Some(_) => {
                Status::Warning.finding(other, format!("{file} runs {shown}, another mnemo"))
            }
            None => Status::Error
                .finding(dangling, format!("{file} runs {shown}, and there is no such program")),
        })
    }

    fn extras(&self) -> Finding {
        let file = self.shown(None);
        self.with_fix(match self.is_the_other_form() {
            true => Status::Warning.finding(
                "plugin.doubled",
                format!("it has mnemo both as a plugin and in its config: {file} is one too many"),
            ),
            false => Status::Warning
                .finding("file.leftover", format!("{file} holds wiring that mnemo no longer uses")),
        })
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
        if self.survey.record_error.is_some() {
            return finding.fix("see to mnemo's record first");
        }
        if self.step.outcome.is_change() {
            return finding.mendable();
        }
        let remedy = SkipReason::ReadOnly.remedy();
        finding.fix(format!("it is read-only, so {remedy}{}", self.where_the_text_is()))
    }

    fn where_the_text_is(&self) -> String {
        let snippet = self.wiring.map(|wiring| {
            let flag = if wiring.project().is_some() { " --project" } else { "" };
            format!("; `mnemo setup print-config{flag} {}` prints the text", wiring.spec.id)
        });
        snippet.unwrap_or_default()
    }
}

fn noun(surface: Surface) -> String {
    match surface {
        Surface::Ignore => "mnemo's ignore lines".into(),
        Surface::Projection => "this project's memory".into(),
        _ => format!("mnemo's {}", surface.label()),
    }
}
