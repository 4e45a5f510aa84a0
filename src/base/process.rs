//! A child process that cannot keep doctor waiting, fill its memory or outlive it.

use std::fmt;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use wait_timeout::ChildExt;

use crate::base::fs::MB;
use crate::base::text;

/// As long as the agents are told to wait for a hook.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct TimedOut;

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it gave no answer in {} seconds", PATIENCE.as_secs())
    }
}

impl std::error::Error for TimedOut {}

pub struct Process<'a> {
    hide: &'a dyn Fn(&str) -> String,
    child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
    deadline: Instant,
}

impl<'a> Process<'a> {
    pub fn start(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("it cannot be started")?;
        let (stdout, stderr) = (lines(child.stdout.take()), lines(child.stderr.take()));
        Ok(Process {
            hide: &str::to_owned,
            child,
            stdout,
            stderr,
            deadline: Instant::now() + PATIENCE,
        })
    }

    /// With this going over whatever an error quotes of its output.
    pub fn hiding(mut self, hide: &'a dyn Fn(&str) -> String) -> Self {
        self.hide = hide;
        self
    }

    /// A process that has stopped reading is found out by what it prints.
    pub fn send(&mut self, message: &serde_json::Value) {
        if let Some(stdin) = &mut self.child.stdin {
            let _ = stdin.write_all(format!("{message}\n").as_bytes());
        }
    }

    /// `None` at the end of its output.
    pub fn line(&self) -> Result<Option<String>> {
        match self.stdout.recv_timeout(self.time_left()) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
            Err(RecvTimeoutError::Timeout) => bail!(TimedOut),
        }
    }

    /// Ends its input, and gives the rest of its output if it exits with 0.
    pub fn finish(&mut self) -> Result<String> {
        drop(self.child.stdin.take());
        let output: Result<Vec<String>> = std::iter::from_fn(|| self.line().transpose()).collect();
        let output = output?.join("\n");
        let status = self.child.wait_timeout(self.time_left())?.ok_or(TimedOut)?;
        if !status.success() {
            let complaint = self.stderr.recv_timeout(self.time_left()).ok();
            let complaint = complaint.map(|it| {
                format!(", saying: {}", text::clip(&text::one_line(&(self.hide)(&it)), 200))
            });
            bail!("it ended with {status}{}", complaint.unwrap_or_default());
        }
        Ok(output)
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn lines(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut lines = BufReader::new(pipe?.take(MB)).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into()).ok())
    });
    receiver
}
