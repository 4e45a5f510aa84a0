//! Child processes that cannot keep us waiting or fill our memory.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fmt, iter, thread};

use anyhow::{Context, Result, bail};
use wait_timeout::ChildExt;

use super::env::Env;
use super::fs::MB;

/// The variable that tells a command that nobody sees its output.
pub const IN_BACKGROUND: &str = "MNEMO_IN_BACKGROUND";
/// A program that the child left running may hold its outputs open.
const LAST_OUTPUT_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub struct TimedOut(Duration);

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it ran past its timeout of {} s", self.0.as_secs())
    }
}

pub struct Ended {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// By its path, or on PATH. A relative folder there would let a project supply the program.
pub fn find(env: &Env, program: &str) -> Option<PathBuf> {
    let folders = std::env::split_paths(env.var("PATH").unwrap_or_default());
    let search = std::env::join_paths(folders.filter(|folder| folder.is_absolute())).ok();
    which::which_in(program, search, &env.home).ok()
}

/// Gives a command its whole input, and waits for its end.
pub fn run(command: Command, input: &str, timeout: Duration) -> Result<Ended> {
    let mut process = Process::start(command, timeout)?;
    process.send(input);
    process.finish()
}

/// Starts this program again, with the same folders, for work that outlives a hook. If that ends
/// with an error, it is noted as a breakage of the command that the words before the first flag name.
pub fn start_in_background(env: &Env, args: &[&OsStr]) -> io::Result<std::process::Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(args).current_dir(&env.data_dir);
    let words = args.iter().map_while(|arg| arg.to_str().filter(|word| !word.starts_with('-')));
    command.env(IN_BACKGROUND, Vec::from_iter(words).join(" "));
    if env.is_confined() {
        command.arg("--home").arg(&env.home);
    }
    command.arg("--data-dir").arg(&env.data_dir).arg("--config-dir").arg(&env.config_dir);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // An agent may end a hook's whole process group.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn()
}

/// It ends when this is dropped.
pub struct Process {
    child: Child,
    stdin: Option<Sender<String>>,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
    /// What has come of `stdout` beyond the last line that was asked for.
    unread: Vec<u8>,
    started: Instant,
    timeout: Duration,
}

impl Process {
    pub fn start(mut command: Command, timeout: Duration) -> Result<Process> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // So that it can be ended with all that it has started.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().context("it cannot be started")?;
        let (sender, lines) = mpsc::channel::<String>();
        if let Some(mut pipe) = child.stdin.take() {
            thread::spawn(move || {
                lines.iter().try_for_each(|line| pipe.write_all(line.as_bytes()))
            });
        }
        let (stdout, stderr) = (chunks(child.stdout.take()), chunks(child.stderr.take()));
        let (stdin, started) = (Some(sender), Instant::now());
        Ok(Process { child, stdin, stdout, stderr, unread: Vec::new(), started, timeout })
    }

    pub fn send(&self, line: &str) {
        if let Some(stdin) = &self.stdin {
            // A process that has stopped reading is found out by how it ends.
            let _ = stdin.send(format!("{line}\n"));
        }
    }

    /// Empty at the end of its output.
    pub fn line(&mut self) -> Result<Vec<u8>> {
        while !self.unread.contains(&b'\n') {
            match self.stdout.recv_timeout(self.time_left()) {
                Ok(chunk) => self.unread.extend(chunk),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => bail!(TimedOut(self.timeout)),
            }
        }
        let end = self.unread.iter().position(|&byte| byte == b'\n');
        Ok(self.unread.drain(..end.map_or(self.unread.len(), |at| at + 1)).collect())
    }

    /// Ends its input, and waits for its end.
    pub fn finish(&mut self) -> Result<Ended> {
        self.stdin = None;
        let Some(status) = self.child.wait_timeout(self.time_left())? else {
            bail!(TimedOut(self.timeout));
        };
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|chunks| {
            let deadline = Instant::now() + LAST_OUTPUT_TIMEOUT;
            let next = || chunks.recv_timeout(deadline.duration_since(Instant::now())).ok();
            String::from_utf8_lossy(&Vec::from_iter(iter::from_fn(next).flatten())).into_owned()
        });
        Ok(Ended { status, stdout, stderr })
    }

    fn time_left(&self) -> Duration {
        self.timeout.saturating_sub(self.started.elapsed())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // What a child that has ended left running was meant to stay.
        if matches!(self.child.try_wait(), Ok(Some(_))) {
            return;
        }
        // These fail only if it has ended meanwhile.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        #[cfg(windows)]
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &self.child.id().to_string()])
            .output();
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The first megabyte of an output, as it comes. The rest is read too, so that the child is not held up.
fn chunks(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    if let Some(pipe) = pipe {
        thread::spawn(move || {
            let (mut start, mut buffer) = (pipe.take(MB), [0; 8192]);
            while let Ok(length @ 1..) = start.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
            drop(sender);
            io::copy(&mut start.into_inner(), &mut io::sink())
        });
    }
    receiver
}

/// How much of standard input can be read without waiting, as far as the system tells.
pub fn input_ready() -> u64 {
    #[cfg(unix)]
    return rustix::io::ioctl_fionread(std::io::stdin()).unwrap_or(0);
    #[cfg(not(unix))]
    0
}
