//! Everything that reaches the terminal goes through here. Results go to stdout, the rest to stderr.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice, adapter::strip_str};
use anstyle::{AnsiColor, Style};
use anyhow::Result;

use crate::base::problem::{self, Problem};

pub use super::wrap::{columns, flow, hang, width, wrap};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

/// A failed print must not stop a change half way, so it is kept for the end.
static STDOUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Prints a line of the result. Pass other people's text through `text::printable` first.
macro_rules! say {
    () => { say!("") };
    ($($format:tt)*) => { $crate::cli::ui::line(format_args!($($format)*)) };
}

/// Prints a line that is not part of the result.
macro_rules! remark {
    ($($format:tt)*) => { $crate::cli::ui::aside(format_args!($($format)*)) };
}

pub fn line(line: fmt::Arguments) {
    match AutoStream::choice(&io::stdout()) {
        // anstream would make a write of each stretch between two colours.
        ColorChoice::Never => raw(strip_str(&format!("{line}\n")).to_string().as_bytes()),
        _ => keep_failure(writeln!(anstream::stdout(), "{line}")),
    }
}

pub fn aside(line: fmt::Arguments) {
    // There is nowhere left to report that this failed.
    let _ = super::progress::above_bars(|| writeln!(anstream::stderr(), "{line}"));
}

/// Prints bytes exactly as they are.
pub fn raw(bytes: &[u8]) {
    let mut stdout = io::stdout();
    keep_failure(stdout.write_all(bytes).and_then(|()| stdout.flush()));
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    raw((serde_json::to_string_pretty(value)? + "\n").as_bytes());
    Ok(())
}

fn keep_failure(result: io::Result<()>) {
    if let Err(error) = result {
        STDOUT_FAILURE.get_or_init(|| error);
    }
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn warn(message: &str) {
    remark!("{}", hang(&paint(WARN.bold(), "warning: "), message));
}

/// Whether a person is there to answer.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Ends a command with an exit code other than an error's plain 1.
#[derive(Debug)]
pub enum Exit {
    /// The command line is wrong: exit 2.
    Usage(Problem),
    /// The output already says what failed: exit 1.
    Reported,
    /// The user backed out: exit 130.
    Cancelled,
}

impl Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Exit::Usage(problem) => f.write_str(&problem.explain()),
            Exit::Reported => f.write_str("failed"),
            Exit::Cancelled => f.write_str("Cancelled. Nothing was changed."),
        }
    }
}

impl std::error::Error for Exit {}

pub fn finish(result: Result<()>) -> ExitCode {
    let unprinted = STDOUT_FAILURE.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    let error = match (result, unprinted) {
        (Err(error), _) => error,
        (Ok(()), Some(error)) => anyhow::anyhow!("cannot write the output: {error}"),
        (Ok(()), None) => return ExitCode::SUCCESS,
    };
    let closed_pipe =
        error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe);
    match error.downcast_ref::<Exit>() {
        None if closed_pipe => ExitCode::SUCCESS,
        Some(Exit::Reported) => ExitCode::FAILURE,
        Some(Exit::Cancelled) => {
            remark!("{error}");
            ExitCode::from(130)
        }
        exit => {
            remark!("{}", hang(&paint(BAD.bold(), "error: "), &problem::explain(&error)));
            ExitCode::from(if exit.is_some() { 2 } else { 1 })
        }
    }
}
