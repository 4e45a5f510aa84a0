//! The embedding model: whether recall has it, or falls back to words.

use super::{Finding, passed, skipped, warning};
use crate::base::env::{DAY, Env};
use crate::base::problem::Problem;
use crate::base::text;
use crate::memory::embedding::{self, NAME};
use crate::memory::{Store, Time};

const INSTALL: &str = "run `mnemo model install`";

pub fn examine(env: &Env) -> Vec<Finding> {
    let folder = embedding::folder(env);
    if !embedding::is_there(env) {
        // A store that cannot be read has a finding of its own.
        if Store::open_read_only(env).and_then(|store| store.count_vectors()).unwrap_or(0) == 0 {
            let message = "no embedding model is installed, so recall goes by words alone";
            return vec![skipped("model.none", message).fix(INSTALL)];
        }
        let message = "the embedding model is gone, so recall falls back to words";
        let finding = warning("model.missing", message).at(&folder);
        return vec![finding.fix(format!("{INSTALL}, or `mnemo model remove` to do without"))];
    }
    if let Err(error) = embedding::verify(env) {
        let Problem { cause, hint } = Problem::of(&error, INSTALL);
        let message =
            format!("the embedding model is damaged, so recall falls back to words: {cause}");
        return vec![warning("model.damaged", message).at(&folder).fix(hint)];
    }
    let message = format!("the embedding model {NAME} is whole");
    let mut findings = vec![passed("model.ok", message).at(&folder).headline()];
    match Store::open_read_only(env).and_then(|store| store.without_vectors(None)) {
        Ok(waiting) if !waiting.is_empty() => {
            let count = text::count(waiting.len(), "memory is", "memories are");
            let message =
                format!("{count} found by words alone until hooks catch up with the vectors");
            findings.push(skipped("model.behind", message).fix(INSTALL).headline());
        }
        Err(error) if Store::path(env).exists() => {
            findings.push(skipped("model.unchecked", format!("no vectors were counted: {error}")));
        }
        _ => {}
    }
    if let Some(at) = embedding::last_late(env).filter(|at| env.now().saturating_sub(*at) < DAY) {
        let at = String::from(Time(at));
        let message =
            format!("the model missed a hook's deadline at {at}, so recall fell back to words");
        let fix = "if this machine is often too slow for it, run `mnemo model remove`";
        findings.push(warning("model.late", message).fix(fix));
    }
    findings
}
