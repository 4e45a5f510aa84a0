//! Trying mnemo out without an agent: its hooks and its server, run in a scratch home folder.

mod home;
pub mod mcp_client;
mod probe;
mod stand_in;

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::base::process::Ended;
use crate::base::text;

pub use home::ScratchHome;
pub use probe::{Probe, context_moments, reply_text};
pub use stand_in::StandIn;

/// As long as the agents are told to wait for a hook.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// What a process printed, if it succeeded. `hide` goes over what the error quotes.
fn output(ended: Ended, hide: &dyn Fn(&str) -> String) -> Result<String> {
    let quote = |line| format!(", saying: {}", text::clip(&text::one_line(&hide(line)), 200));
    let complaint = ended.stderr.lines().next().map_or(String::new(), quote);
    ensure!(ended.status.success(), "it ended with {}{complaint}", ended.status);
    Ok(ended.stdout)
}
