//! The two commands by which agents start an add-on.

use std::process::ExitCode;

use crate::agent::command::{Arguments, Job, Trigger};
use crate::hook::{self, AddonCall};

/// Run a hook of yours for an agent's event, given as JSON on stdin
///
/// Agents run this; `mnemo add hook` tells them how. It does nothing outside a marked project.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{}' | MNEMO_DEBUG=1 mnemo run guard claudecode stop")]
pub struct RunArgs {
    /// The hook's name in addons.toml
    name: String,
    /// The agent's id
    agent: String,
    /// What has happened
    event: Trigger,
}

/// Start a server of yours for an agent that cannot do it alone
///
/// Agents run this; `mnemo add server` tells them how.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo serve db")]
pub struct ServeArgs {
    /// The server's name in addons.toml
    pub name: String,
    /// It is one of this repository's, and starts only as you approved it
    #[arg(long)]
    pub project: bool,
}

/// Handles `mnemo run` before clap sees it, since a usage error's exit code would deny the command.
pub fn run_hook(arguments: Arguments) -> Option<ExitCode> {
    match arguments.job() {
        Some(Job::Run { addon, agent, trigger }) => {
            Some(hook::run_addon(&AddonCall { addon, agent, trigger, folders: arguments.folders }))
        }
        _ if arguments.asks_for_help || arguments.words.len() < 4 => None,
        _ if arguments.words[0] == "run" => Some(ExitCode::SUCCESS),
        _ => None,
    }
}
