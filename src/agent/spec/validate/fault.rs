//! A fault in a spec, and the tests that all of its tables share.

use crate::agent::spec::{Object, template};
use crate::base::problem::Problem;

pub struct Fault {
    /// Text by which to find the line.
    pub near: String,
    pub problem: Problem,
}

/// For a fault that one clause both names and tells how to mend.
pub fn require(holds: bool, near: &str, clause: impl FnOnce() -> String) -> Result<(), Fault> {
    require_or(holds, near, || Problem::new(clause(), ""))
}

pub fn require_or(holds: bool, near: &str, problem: impl FnOnce() -> Problem) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { near: near.into(), problem: problem() }) }
}

pub fn is_id(id: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    id.starts_with(|c| c != '-') && id.chars().all(allowed) && id != "all"
}

fn as_text(object: &Object) -> String {
    serde_json::to_string(object).unwrap_or_default()
}

pub fn holds(object: &Object, placeholder: &str) -> bool {
    template::names(&as_text(object)).any(|name| name == placeholder)
}

pub fn placeholders(object: &Object, known: &[&str]) -> Result<(), Fault> {
    template::names(&as_text(object)).try_for_each(|name| {
        require_or(known.contains(&name), &format!("{{{name}}}"), || {
            let hint = format!("use {{{}}}", known.join("}, {"));
            Problem::new(format!("`{{{name}}}` means nothing here"), hint)
        })
    })
}
