//! Lets tests of a debug build fail any one step of a write.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Marks a step. `MNEMO_TEST_FAULT=kill:N` ends the process at the Nth one, with no clean-up, and
/// `full:N` fills the disk from there on.
pub fn step() -> io::Result<()> {
    static STEPS: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    let step = STEPS.fetch_add(1, Ordering::Relaxed) + 1;
    let fault = std::env::var("MNEMO_TEST_FAULT").unwrap_or_default();
    match fault.split_once(':') {
        Some((kind, at)) if at.parse().is_ok_and(|at: usize| step >= at) => match kind {
            "kill" => std::process::exit(137),
            _ => Err(ErrorKind::StorageFull.into()),
        },
        _ => Ok(()),
    }
}
