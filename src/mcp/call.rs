//! What a tool is given.

use std::cell::Cell;

use super::arguments::ToolArguments;
use crate::base::env::Env;
use crate::memory::{Origin, ProjectMemory, Saved};
use crate::project::Project;

pub struct ToolCall<'a> {
    pub env: &'a Env,
    pub memory: &'a ProjectMemory,
    pub project: &'a Project,
    pub args: ToolArguments,
    pub by: Origin,
    /// The calling session, if the agent names it.
    pub session: Option<String>,
    pub run: &'a str,
    /// A save is compared with the other memories once the store is free again.
    pub saved: Cell<Option<Saved>>,
}
