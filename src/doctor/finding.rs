//! One thing that doctor found out.

use std::path::Path;

use serde::Serialize;

use crate::agent::spec::{AgentSpec, Status};
use crate::base::problem::Problem;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub id: String,
    pub status: Status,
    /// A clause. With an agent, "it" is that agent.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Part of the few lines that a healthy machine gets.
    #[serde(skip)]
    pub headline: bool,
    /// `--fix` mends it.
    #[serde(skip)]
    pub is_mendable: bool,
}

pub fn passed(id: &str, message: impl Into<String>) -> Finding {
    Status::Ok.finding(id, message)
}

pub fn skipped(id: &str, message: impl Into<String>) -> Finding {
    Status::Skipped.finding(id, message)
}

pub fn warning(id: &str, message: impl Into<String>) -> Finding {
    Status::Warning.finding(id, message)
}

pub fn failure(id: &str, message: impl Into<String>) -> Finding {
    Status::Error.finding(id, message)
}

impl Status {
    pub fn is_fault(self) -> bool {
        self >= Status::Warning
    }

    /// The worst fault, if there is one.
    pub fn of(findings: &[Finding]) -> Status {
        let faults =
            findings.iter().map(|finding| finding.status).filter(|status| status.is_fault());
        faults.max().unwrap_or(Status::Ok)
    }

    pub(super) fn finding(self, id: &str, message: impl Into<String>) -> Finding {
        Finding {
            id: id.into(),
            status: self,
            message: message.into(),
            agent: None,
            path: None,
            fix: None,
            headline: false,
            is_mendable: false,
        }
    }

    pub(super) fn problem(self, id: &str, problem: Problem) -> Finding {
        self.finding(id, problem.cause).fix(problem.hint)
    }
}

impl Finding {
    pub(super) fn of(self, spec: &AgentSpec) -> Finding {
        Finding { agent: Some(spec.id.clone()), ..self }
    }

    pub(super) fn at(self, path: &Path) -> Finding {
        Finding { path: Some(crate::base::fs::native(path).to_string_lossy().into()), ..self }
    }

    pub(super) fn fix(self, step: impl Into<String>) -> Finding {
        Finding { fix: Some(step.into()), ..self }
    }

    pub(super) fn mendable(self) -> Finding {
        Finding { is_mendable: true, ..self.fix("run `mnemo doctor --fix`") }
    }

    pub(super) fn headline(self) -> Finding {
        Finding { headline: true, ..self }
    }
}
