//! What the user has allowed a repository or a bundle to run. It lies in the data folder, where no repository can write.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Programs;
use crate::base::env::Env;
use crate::base::{record, text};

const VERSION: u32 = 1;
/// Earlier forms of a part stay approved, since other branches have them.
const MOST_FORMS: usize = 20;

/// Those of the project whose checkout `env` has, or else those for the user's own bundles.
#[derive(Default, Deserialize, Serialize)]
pub struct Approvals {
    /// By `KIND:NAME`, each approved form as the digests of its lines. The latest is last.
    parts: BTreeMap<String, Vec<Vec<String>>>,
}

impl Approvals {
    pub fn load(env: &Env) -> Result<Approvals> {
        record::load(env, &file(env), VERSION)
    }

    pub fn change(env: &Env, edit: impl FnOnce(&mut Approvals)) -> Result<()> {
        let _lock = env.lock("approvals")?;
        let (mut approvals, path) = (Approvals::load(env)?, Approvals::path(env));
        edit(&mut approvals);
        if !approvals.parts.is_empty() {
            std::fs::create_dir_all(path.with_file_name(""))?;
            record::save(env, &file(env), VERSION, &approvals)?;
        } else if path.exists() {
            std::fs::remove_file(path)?;
        }
        Ok(())
    }

    pub fn path(env: &Env) -> std::path::PathBuf {
        env.data_dir.join(file(env))
    }

    pub fn labels(&self) -> impl Iterator<Item = &String> {
        self.parts.keys()
    }

    pub fn has(&self, label: &str, programs: &Programs) -> bool {
        self.parts.get(label).is_some_and(|forms| forms.contains(&digests(programs)))
    }

    /// Whether any form of the part was approved.
    pub fn knows(&self, label: &str) -> bool {
        self.parts.contains_key(label)
    }

    /// Whether the form that was approved last has this line.
    pub fn knows_line(&self, label: &str, line: &str) -> bool {
        self.parts
            .get(label)
            .and_then(|forms| forms.last())
            .is_some_and(|form| form.contains(&digest(line)))
    }

    pub fn add(&mut self, label: &str, programs: &Programs) {
        let forms = self.parts.entry(label.into()).or_default();
        forms.push(digests(programs));
        forms.drain(..forms.len().saturating_sub(MOST_FORMS));
    }

    pub fn revoke(&mut self, is_revoked: impl Fn(&str) -> bool) {
        self.parts.retain(|label, _| !is_revoked(label));
    }
}

fn file(env: &Env) -> String {
    format!("approvals/{}.json", env.scope_name())
}

fn digests(programs: &Programs) -> Vec<String> {
    programs.lines.iter().map(|line| digest(line)).collect()
}

fn digest(line: &str) -> String {
    format!("{:.32}", text::sha256(line.as_bytes()))
}
