//! Signs of life during slow work. They show only on a terminal, and leave nothing behind.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// Quicker work shows nothing.
const UNNOTICED: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(100);

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// For work whose size is known.
pub fn bar(length: u64, template: &str) -> Result<ProgressBar> {
    Ok(BARS.add(ProgressBar::new(length).with_style(ProgressStyle::with_template(template)?)))
}

/// For any other. The work may warn, but must neither ask nor print a result.
pub fn during<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_is_working, end) = mpsc::channel::<()>();
        scope.spawn(move || {
            let goes_on = |wait| end.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(UNNOTICED) {
                let spinner = BARS.add(ProgressBar::new_spinner()).with_message(what);
                while goes_on(TICK) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work()
    })
}

/// Keeps what is printed out of a bar's line.
pub fn above_bars<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}
