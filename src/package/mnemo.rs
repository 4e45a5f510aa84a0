//! mnemo's own wiring: the first package.

use std::sync::LazyLock;

use clap::ValueEnum;

use super::{Hook, Package, RuleText, Server, Skill};
use crate::agent::spec::{MNEMO, Moment};

/// The instructions that tell a model when to use mnemo's tools.
pub const PROTOCOL: &str = include_str!("../../templates/protocol.md");
pub const SKILL_NAME: &str = "mnemo-memory";
const SKILL: &str = include_str!("../../templates/SKILL.md");

/// The server's everyday tools, which setup lets run unasked.
pub const TOOLS: [&str; 7] = [
    "mem_save",
    "mem_search",
    "mem_context",
    "mem_get_observation",
    "mem_update",
    "mem_session_summary",
    "mem_current_project",
];

impl Package {
    pub fn mnemo() -> &'static Package {
        static PACKAGE: LazyLock<Package> = LazyLock::new(|| Package {
            name: MNEMO.into(),
            server: Some(Server::Memory),
            skills: vec![Skill::Text { name: SKILL_NAME.into(), text: SKILL.into() }],
            rule: Some(RuleText { text: PROTOCOL.into(), source: None }),
            hooks: Moment::value_variants()
                .iter()
                .copied()
                .filter(|it| *it != Moment::BeforeShell)
                .map(Hook::Memory)
                .collect(),
            allow: TOOLS.map(String::from).into(),
        });
        &PACKAGE
    }
}
