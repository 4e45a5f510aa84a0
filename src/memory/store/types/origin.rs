//! Who wrote a memory.

use serde::{Deserialize, Serialize};

/// Who wrote a memory, and by which route.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub agent: String,
    pub source: Source,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub mcp_client: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub mcp_transport: String,
}

impl Origin {
    pub fn new(agent: &str, source: Source) -> Origin {
        Origin { agent: agent.into(), source, ..Origin::default() }
    }

    /// Someone at the command line: the only one who may change personal and pinned memories.
    pub fn person() -> Origin {
        Origin::new("cli", Source::Cli)
    }

    pub fn hook(agent: &str) -> Origin {
        Origin::new(agent, Source::Hook)
    }

    pub(in crate::memory) fn is_person(&self) -> bool {
        self.source == Source::Cli
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumString, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    Cli,
    Mcp,
    Hook,
    Import,
    /// One of the team's files.
    File,
    /// The Go mnemo has more.
    #[serde(untagged)]
    #[strum(default)]
    Other(String),
}

impl Default for Source {
    fn default() -> Source {
        Source::Other(String::new())
    }
}
