//! mnemo's own wiring: the first package.

use std::sync::{Arc, LazyLock};

use super::kinds::hook::{HOOK, MemoryHooks};
use super::kinds::permissions::Permissions;
use super::kinds::rule::{RULE, Rule};
use super::kinds::server::{MemoryServer, SERVER};
use super::kinds::skill::{SKILL, TextSkill};
use super::part::{Body, Part};
use super::placing::Origin;
use crate::agent::spec::MNEMO;

/// The instructions that tell a model when to use mnemo's tools.
pub const PROTOCOL: &str = include_str!("../../templates/protocol.md");
pub const SKILL_NAME: &str = "mnemo-memory";

pub fn own_parts() -> &'static [Part] {
    static PARTS: LazyLock<Vec<Part>> = LazyLock::new(|| {
        let part = |kind, body: Arc<dyn Body>| Part::new(MNEMO, kind, Origin::BuiltIn, body);
        vec![
            part(&SERVER, Arc::new(MemoryServer)),
            part(&HOOK, Arc::new(MemoryHooks)),
            part(&SERVER, Arc::new(Permissions)),
            part(&RULE, Arc::new(own_rule())),
            part(&SKILL, Arc::new(own_skill())),
        ]
    });
    &PARTS
}

pub fn own_rule() -> Rule {
    Rule::of_text(PROTOCOL)
}

pub fn own_skill() -> TextSkill {
    TextSkill { name: SKILL_NAME, text: include_str!("../../templates/SKILL.md") }
}
