//! The report for `--json`.

use serde_json::{Value, json};

use super::{Report, relevant};
use crate::wiring::plan::Step;

impl Report<'_> {
    pub fn as_json(&self) -> Value {
        json!({
            "dry_run": self.mode.dry_run,
            "files": self.plan.steps.iter().map(|step| self.file_json(step)).collect::<Vec<_>>(),
            "permissions": self.grants(),
            "warnings": self.warnings(),
            "notes": self.notes,
            "next_steps": self.next_steps,
        })
    }

    fn file_json(&self, step: &Step) -> Value {
        let goals = relevant(step).filter_map(|claim| self.plan.goals.get(claim.goal));
        let mut agents: Vec<&String> =
            goals.filter_map(|goal| goal.install.owner.agent.as_ref()).collect();
        agents.dedup();
        let mut file = json!({
            "path": step.path.to_string_lossy(),
            "action": step.outcome.label(),
            "agents": agents,
        });
        if let Some(refusal) = step.refusal() {
            (file["reason"], file["line"]) = (json!(refusal.cause), json!(refusal.line));
        }
        if self.mode.dry_run && step.outcome.is_change() {
            file["diff"] = step.diff().into();
        }
        file
    }
}
