//! Makes sure that the agent gets exactly one answer, and is never kept waiting.

use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::log::{self, Log};
use crate::agent::spec::Moment;

/// How long a hook may take. Where the model is waiting, the whole process stays within 500 ms.
pub fn timeout(moment: Option<Moment>) -> Duration {
    let pinned = std::env::var("MNEMO_TEST_PATIENCE_MS").ok().filter(|_| cfg!(debug_assertions));
    let usual = match moment {
        Some(moment) if !moment.precedes_the_model() && moment != Moment::Approve => 2000,
        _ => 450,
    };
    Duration::from_millis(pinned.and_then(|pinned| pinned.parse().ok()).unwrap_or(usual))
}

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// After this, a hook does nothing slow that it can do without.
pub fn halfway(moment: Moment) -> Instant {
    *STARTED + timeout(Some(moment)) / 2
}

/// How long a hook may follow the team's files and git's history, before its answer and again after it.
pub fn catching_up(moment: Moment) -> Duration {
    timeout(Some(moment)) / 5
}

#[derive(Clone, Default)]
pub struct Watchdog(Arc<Mutex<Owed>>);

/// What is still to be written, by whichever thread gets there first.
#[derive(Default)]
struct Owed {
    answered: bool,
    idle: Option<String>,
    /// Set once the event is known to be in a marked project.
    log: Option<Log>,
}

impl Watchdog {
    pub fn start(moment: Option<Moment>) -> Watchdog {
        LazyLock::force(&STARTED);
        let watchdog = Watchdog::default();
        let watching = watchdog.clone();
        // Without the thread, each wait still has a limit of its own.
        let _ = std::thread::Builder::new().spawn(move || {
            let timeout = timeout(moment);
            std::thread::sleep(timeout);
            watching.answer(None);
            if let Some(log) = &mut watching.owed().log {
                log.mark_timed_out();
            }
            watching.report(Some(format!("gave up after {} ms", timeout.as_millis())));
            std::process::exit(0);
        });
        watchdog
    }

    fn owed(&self) -> MutexGuard<'_, Owed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_idle(&self, idle: Option<String>) {
        self.owed().idle = idle;
    }

    pub fn set_log(&self, log: Log) {
        self.owed().log = Some(log);
    }

    pub fn has_answered(&self) -> bool {
        self.owed().answered
    }

    /// Prints this line, or else the idle one. Only the first call counts.
    pub fn answer(&self, line: Option<String>) {
        let mut owed = self.owed();
        if !std::mem::replace(&mut owed.answered, true)
            && let Some(line) = line.or_else(|| owed.idle.take())
        {
            let _ = writeln!(std::io::stdout(), "{line}");
        }
    }

    /// Logs how the event ended. Only the first call counts.
    pub fn report(&self, error: Option<String>) {
        if let Some(error) = &error {
            log::debug(error);
        }
        let log = self.owed().log.take();
        if let Some(log) = log {
            log.write(error);
        }
    }
}
