//! Trying mnemo out without an agent: its hooks and its server, run in a scratch home folder.

mod home;
pub mod mcp_client;
mod probe;
mod stand_in;

use std::time::Duration;

use anyhow::{Result, bail};

use crate::base::process::Ended;
use crate::base::text;

pub use home::ScratchHome;
pub use probe::{Probe, context_moments, reply_text};
pub use stand_in::StandIn;

/// As long as the agents are told to wait for a hook.
const TIMEOUT: Duration = Duration::from_secs(10);

/// What a process printed, if it succeeded. `hide` goes over what the error quotes.
fn output(
    Ended { status, stdout, stderr }: Ended,
    hide: &dyn Fn(&str) -> String,
) -> Result<String> {
    match stderr.lines().next() {
        _ if status.success() => Ok(stdout),
        Some(line) => bail!(
            "it ended with {status}, saying: {}",
            text::clip(&text::one_line(&hide(line)), 200)
        ),
        None => bail!("it ended with {status}"),
    }
}
