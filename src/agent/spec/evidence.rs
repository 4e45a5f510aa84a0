//! How far a spec has been tried against the real agent.

use std::fmt;

use super::AgentSpec;

/// From strongest to weakest. The first two hold the version that ran.
#[derive(Clone, Copy, Debug)]
pub enum Evidence<'a> {
    Probed(&'a str),
    Loaded(&'a str),
    Documented,
}

impl AgentSpec {
    pub fn evidence(&self) -> Evidence<'_> {
        match (&self.probed, &self.loaded) {
            (Some(version), _) => Evidence::Probed(version),
            (None, Some(version)) => Evidence::Loaded(version),
            (None, None) => Evidence::Documented,
        }
    }
}

impl Evidence<'_> {
    pub fn level(self) -> &'static str {
        match self {
            Evidence::Probed(_) => "probed",
            Evidence::Loaded(_) => "loaded",
            Evidence::Documented => "documented",
        }
    }
}

impl fmt::Display for Evidence<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Evidence::Probed(version) | Evidence::Loaded(version) => {
                write!(f, "{} {version}", self.level())
            }
            Evidence::Documented => f.write_str(self.level()),
        }
    }
}
