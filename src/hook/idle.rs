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
    NothingToEnforce,
    NotForThisHook,
}

impl Idle {
    /// Says why to whoever is debugging.
    pub fn report(self) {
        let why = match self {
            Idle::NoFolders(problem) | Idle::Unmarked(problem) => &problem.explain(),
            Idle::BadCommandLine => "the command line is wrong; see `mnemo hook --help`",
            Idle::UnknownAgent(id) => {
                &format!("no valid spec has the id {id:?}; see `mnemo agents`")
            }
            Idle::UnknownEvent => "the agent's spec has no such event; run `mnemo setup refresh`",
            Idle::NoDataFolder => "the data folder is missing; run `mnemo init`",
            Idle::NoFolderNamed => "the event names no folder",
            Idle::SwitchedOff => "hooks are switched off; `mnemo doctor` names the switch",
            Idle::LeftToAnotherHook => "another of mnemo's hooks has this event",
            Idle::NothingToEnforce => "no deny rule or followed hook is set up for this agent",
            Idle::NotForThisHook => {
                "the event is about another tool, or this project has not chosen the hook with `mnemo init --with NAME`"
            }
            Idle::SkippedBySpec => "the agent's spec skips this event",
        };
        super::log::debug(&format!("idle: {why}"));
    }
}
