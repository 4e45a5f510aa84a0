//! When the model is reminded to save.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reminder {
    /// This many turns have gone by without a save.
    Counting(usize),
    Due,
    /// The turn under way does not count: it saved something, or mnemo forced it.
    Excused,
    /// Due, but the turn under way is excused.
    DueAfterTurn,
}

impl Default for Reminder {
    fn default() -> Reminder {
        Reminder::Counting(0)
    }
}

impl Reminder {
    pub fn is_due(self) -> bool {
        matches!(self, Reminder::Due | Reminder::DueAfterTurn)
    }

    pub fn is_excused(self) -> bool {
        matches!(self, Reminder::Excused | Reminder::DueAfterTurn)
    }

    pub fn compacted(self) -> Reminder {
        if self.is_excused() { Reminder::DueAfterTurn } else { Reminder::Due }
    }

    pub fn given_with_prompt(self) -> Reminder {
        if self.is_excused() { Reminder::Excused } else { Reminder::Counting(0) }
    }

    /// An interval of 0 leaves the turn uncounted.
    pub fn turn_ended(self, interval: usize) -> Reminder {
        match self {
            Reminder::Excused => Reminder::Counting(0),
            Reminder::Due | Reminder::DueAfterTurn => Reminder::Due,
            Reminder::Counting(_) if interval == 0 => self,
            Reminder::Counting(turns) if turns >= interval - 1 => Reminder::Due,
            Reminder::Counting(turns) => Reminder::Counting(turns + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Reminder::*;

    #[test]
    fn each_state_has_its_successors() {
        let table = [
            // A compaction, a reminder with a prompt, a turn of three, an uncounted turn.
            (Counting(1), [Due, Counting(0), Counting(2), Counting(1)]),
            (Counting(2), [Due, Counting(0), Due, Counting(2)]),
            (Due, [Due, Counting(0), Due, Due]),
            (Excused, [DueAfterTurn, Excused, Counting(0), Counting(0)]),
            (DueAfterTurn, [DueAfterTurn, Excused, Due, Due]),
        ];
        for (from, to) in table {
            let (counted, uncounted) = (from.turn_ended(3), from.turn_ended(0));
            let found = [from.compacted(), from.given_with_prompt(), counted, uncounted];
            assert_eq!(found, to, "{from:?}");
        }
    }
}
