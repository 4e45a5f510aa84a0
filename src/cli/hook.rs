//! `mnemo hook`. Its arguments are read by hand: to an agent, a usage error's exit code means "block
//! the prompt".

use crate::agent::command::{Arguments, Job};
use crate::agent::spec::Moment;
use crate::hook::Call;

/// Handle an agent's event, given as JSON on stdin
///
/// Agents run this; `mnemo setup` tells them how. It does nothing outside a marked project, and exits
/// with 0 unless an agent takes a denial in no other way.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{}' | mnemo hook claudecode session-start")]
pub struct Args {
    /// The agent's id
    agent: String,
    /// What has happened
    event: Moment,
    /// This hook is in a project's files: stay idle if the user has the same one
    #[arg(long)]
    project: bool,
}

/// `None` if the command is not `hook`, or asks for help.
pub fn call(arguments: &Arguments) -> Option<Call> {
    if arguments.asks_for_help || arguments.words.first()? != "hook" {
        return None;
    }
    let moment = match arguments.job() {
        Some(Job::Hook { moment, .. }) => Some(moment),
        _ => None,
    };
    Some(Call {
        agent: arguments.words.get(1).cloned().unwrap_or_default(),
        moment,
        from_project: arguments.from_project,
        folders: arguments.folders.clone(),
    })
}
