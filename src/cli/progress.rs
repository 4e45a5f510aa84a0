//! Signs of life during slow work. They show only on a terminal, and leave nothing behind.

use std::io::{self, IsTerminal};
use std::sync::{LazyLock, mpsc};
use std::thread::JoinHandle;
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
    let _spinner = Spinner::after_a_while(what);
    work()
}

/// It turns until it is dropped.
struct Spinner {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Spinner {
    fn after_a_while(what: &'static str) -> Option<Spinner> {
        if !io::stderr().is_terminal() {
            return None;
        }
        let (stop, stopped) = mpsc::channel();
        let turn = move || {
            let goes_on = |wait| stopped.recv_timeout(wait).is_err();
            if goes_on(UNNOTICED) {
                let spinner = BARS.add(ProgressBar::new_spinner()).with_message(what);
                while goes_on(TICK) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        };
        // The work needs no spinner.
        Some(Spinner { stop, thread: Some(std::thread::Builder::new().spawn(turn).ok()?) })
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        // These fail only if the thread has ended already.
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Keeps what is printed out of a bar's line.
pub fn above_bars<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}
