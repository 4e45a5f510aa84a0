//! Makes sure that the agent gets exactly one answer, and is never kept waiting.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::log::{self, Log};
use super::reply::{Spoken, merged, print};
use crate::agent::spec::Moment;

/// How long a hook may take. Where the model is waiting, the whole process stays within 500 ms.
pub fn timeout(moment: Option<Moment>) -> Duration {
    if cfg!(debug_assertions)
        && let Ok(Ok(pinned)) = std::env::var("MNEMO_TEST_PATIENCE_MS").map(|ms| ms.parse())
    {
        return Duration::from_millis(pinned);
    }
    let is_awaited =
        moment.is_none_or(|moment| moment.precedes_the_model() || moment == Moment::Approve);
    Duration::from_millis(if is_awaited { 450 } else { 2000 })
}

/// It moves on by the time that the user's own hooks take.
static STARTED: LazyLock<Mutex<Instant>> = LazyLock::new(|| Mutex::new(Instant::now()));

fn started() -> MutexGuard<'static, Instant> {
    STARTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For work that has time limits of its own.
pub fn off_the_clock<T>(work: impl FnOnce() -> T) -> T {
    let (mut started, now) = (started(), Instant::now());
    let result = work();
    *started += now.elapsed();
    result
}

/// After this, a hook does nothing slow that it can do without.
pub fn halfway(moment: Moment) -> Instant {
    *started() + timeout(Some(moment)) / 2
}

/// How long a hook may follow the team's files and git's history, before its answer and again after it.
pub fn catching_up(moment: Moment) -> Duration {
    timeout(Some(moment)) / 5
}

#[derive(Clone)]
pub struct Watchdog {
    moment: Option<Moment>,
    owed: Arc<Mutex<Owed>>,
    is_awake: Arc<AtomicBool>,
}

/// What is still to be written, by whichever thread gets there first.
#[derive(Default)]
pub struct Owed {
    pub answered: bool,
    pub idle: Option<String>,
    /// What the user's hooks and deny rules have said, which goes before any other answer.
    pub spoken: Spoken,
    /// Set once the event is known to be in a marked project.
    pub log: Option<Log>,
}

impl Watchdog {
    pub fn start(moment: Option<Moment>) -> Watchdog {
        LazyLock::force(&STARTED);
        Watchdog { moment, owed: Arc::default(), is_awake: Arc::default() }
    }

    /// For a marked project. Elsewhere there is only a walk up the folders, which takes less than a thread does.
    pub fn wake(&self) {
        if self.is_awake.swap(true, Ordering::Relaxed) {
            return;
        }
        let watching = self.clone();
        // Without the thread, each wait still has a limit of its own.
        let _ = std::thread::Builder::new().spawn(move || {
            let timeout = timeout(watching.moment);
            let time_left = || timeout.checked_sub(started().elapsed());
            while let Some(time) = time_left() {
                std::thread::sleep(time);
            }
            watching.answer(None);
            if let Some(log) = &mut watching.owed().log {
                log.entry.timed_out = true;
            }
            watching.report(Some(format!("gave up after {} ms", timeout.as_millis())));
            std::process::exit(0);
        });
    }

    pub fn owed(&self) -> MutexGuard<'_, Owed> {
        self.owed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Prints this line, or else the idle one. Only the first call counts.
    pub fn answer(&self, line: Option<String>) {
        let mut owed = self.owed();
        if !std::mem::replace(&mut owed.answered, true) {
            let line = merged(owed.spoken.line.take(), line).or_else(|| owed.idle.take());
            print(line, owed.spoken.code);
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
