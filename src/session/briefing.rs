//! Whether a conversation holds the start note and the block, so that it gets them exactly once.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Briefing {
    #[default]
    Missing,
    /// Missing, through a compaction that a session start may announce again.
    Compacted,
    /// Given since such a compaction.
    Restored,
    Held,
    /// Held until the next session start.
    Transient,
}

impl Briefing {
    pub fn is_missing(self) -> bool {
        matches!(self, Briefing::Missing | Briefing::Compacted)
    }

    pub fn given(self, transient: bool) -> Briefing {
        match self {
            _ if transient => Briefing::Transient,
            Briefing::Compacted => Briefing::Restored,
            _ => Briefing::Held,
        }
    }

    /// A fresh start says that the conversation holds nothing.
    pub fn session_started(self, fresh: bool) -> Briefing {
        match self {
            Briefing::Transient => Briefing::Missing,
            Briefing::Restored if fresh => Briefing::Held,
            _ if fresh => Briefing::Missing,
            _ => self,
        }
    }

    pub fn turn_ended(self) -> Briefing {
        match self {
            Briefing::Compacted => Briefing::Missing,
            Briefing::Restored => Briefing::Held,
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Briefing::*;

    #[test]
    fn each_state_has_its_successors() {
        let table = [
            // Given, a fresh start, a resume, the end of a turn.
            (Missing, [Held, Missing, Missing, Missing]),
            (Compacted, [Restored, Missing, Compacted, Missing]),
            (Restored, [Held, Held, Restored, Held]),
            (Held, [Held, Missing, Held, Held]),
            (Transient, [Held, Missing, Missing, Transient]),
        ];
        for (from, to) in table {
            let (fresh, resumed) = (from.session_started(true), from.session_started(false));
            assert_eq!([from.given(false), fresh, resumed, from.turn_ended()], to, "{from:?}");
            assert_eq!(from.given(true), Transient);
        }
    }
}
