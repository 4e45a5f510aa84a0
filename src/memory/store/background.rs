//! Work that cannot be split and is too long for a hook goes to a command that outlives the hook.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use crate::base::env::Env;

/// Work that keeps failing, as on a full disk, is tried no more often.
const PAUSE: Duration = Duration::from_secs(30);

/// Starts a command that only reads. Like any other, it first upgrades the store, finishes the
/// chores, and catches up with the checkout if one is given.
pub fn start(env: &Env, checkout: Option<&Path>) -> std::io::Result<()> {
    let stamp = env.data_dir.join(if checkout.is_some() { "catching-up" } else { "tidying" });
    let started = stamp.metadata().and_then(|stamp| stamp.modified());
    if started.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < PAUSE)) {
        return Ok(());
    }
    File::create(stamp)?.set_modified(SystemTime::now())?;
    let mut command = Command::new(std::env::current_exe()?);
    match checkout {
        Some(tree) => command.args(["list", "--limit=1", "--path"]).arg(tree),
        None => command.arg("projects"),
    };
    command.arg("--home").arg(&env.home).current_dir(&env.data_dir);
    command.arg("--data-dir").arg(&env.data_dir).arg("--config-dir").arg(&env.config_dir);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // An agent may end a hook's whole process group.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().map(drop)
}

/// For a wait that may have no end.
pub fn time_left(deadline: Option<Instant>) -> Duration {
    deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
}
