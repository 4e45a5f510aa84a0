//! Why a hook did nothing.

use crate::base::problem::Problem;

#[derive(Debug)]
pub enum Idle {
    BadCommandLine,
    /// The home folder, or one that a flag names, cannot be found.
    NoFolders(Problem),
    UnknownAgent(String),
    /// The agent's spec has no hook for this moment.
    UnknownEvent,
    NoDataFolder,
    NoFolderNamed,
    Unmarked(Problem),
    SwitchedOff,
    LeftToAnotherHook,
    SkippedBySpec,
    OtherTool,
    NotChosen,
}

impl Idle {
    pub fn problem(self) -> Problem {
        match self {
            Idle::NoFolders(problem) | Idle::Unmarked(problem) => problem,
            Idle::BadCommandLine => {
                Problem::new("the command line is wrong", "see `mnemo hook --help`")
            }
            Idle::UnknownAgent(id) => {
                Problem::new(format!("no valid spec has the id {id:?}"), "see `mnemo agents`")
            }
            Idle::UnknownEvent => {
                Problem::new("the agent's spec has no such event", "run `mnemo setup refresh`")
            }
            Idle::NoDataFolder => Problem::new("the data folder is missing", "run `mnemo init`"),
            Idle::NoFolderNamed => Problem::new("the event names no folder", ""),
            Idle::SwitchedOff => {
                Problem::new("hooks are switched off", "`mnemo doctor` names the switch")
            }
            Idle::LeftToAnotherHook => Problem::new("another of mnemo's hooks has this event", ""),
            Idle::OtherTool => Problem::new("the event is about another tool", ""),
            Idle::NotChosen => {
                Problem::new("this project has not chosen the hook", "run `mnemo init --with NAME`")
            }
            Idle::SkippedBySpec => Problem::new("the agent's spec skips this event", ""),
        }
    }
}
