//! A scratch home to run mnemo in, and the stopwatch.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::corpus;

pub struct Machine {
    home: tempfile::TempDir,
    /// Five levels below the root of a marked repository.
    pub folder: PathBuf,
    pub import_time: Duration,
}

impl Machine {
    pub fn with_memories(count: usize) -> Machine {
        Machine::new(count, |_| None)
    }

    pub fn with_cited_files(count: usize) -> Machine {
        Machine::new(count, |root| {
            let repository = git2::Repository::open(root).unwrap();
            let mut index = repository.index().unwrap();
            for file in (0..corpus::FILES).map(corpus::file) {
                fs::create_dir_all(root.join(&file).parent().unwrap()).unwrap();
                fs::write(root.join(&file), &file).unwrap();
                index.add_path(file.as_ref()).unwrap();
            }
            let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
            let author = git2::Signature::now("bench", "bench@example.com").unwrap();
            let commit = repository.commit(Some("HEAD"), &author, &author, "files", &tree, &[]);
            Some(commit.unwrap().to_string())
        })
    }

    /// `fill` is given the repository's root, and returns the commit that it made.
    fn new(count: usize, fill: impl Fn(&std::path::Path) -> Option<String>) -> Machine {
        let home = tempfile::tempdir().unwrap();
        let mut machine = Machine { folder: PathBuf::new(), home, import_time: Duration::ZERO };
        machine.folder = machine.repository("app");
        machine.run("init --id bench --no-project-rules", "");
        let commit = fill(&machine.path("app"));
        fs::write(
            machine.path("memories.jsonl"),
            corpus::export("bench", count, commit.as_deref()),
        )
        .unwrap();
        machine.import_time =
            machine.run(&format!("import {}", machine.path("memories.jsonl").display()), "").0;
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn repository(&self, name: &str) -> PathBuf {
        git2::Repository::init(self.path(name)).unwrap();
        let folder = self.path(name).join("a/b/c/d/e");
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    pub fn add_team_files(&self, memories: std::ops::Range<usize>) {
        let folder = self.path("app/.agents/memory");
        fs::create_dir_all(&folder).unwrap();
        for index in memories {
            let text = format!("# {}\n\n{}\n", corpus::title(index), corpus::content(index));
            fs::write(folder.join(format!("note-{index}.md")), text).unwrap();
        }
    }

    pub fn start(&self, args: &str, input: &str) -> Child {
        let program = std::env::var_os("MNEMO_BENCH_BIN")
            .map_or(env!("CARGO_BIN_EXE_mnemo").into(), PathBuf::from);
        self.spawn(std::path::absolute(program).unwrap(), args, input)
    }

    fn spawn(&self, program: PathBuf, args: &str, input: &str) -> Child {
        let mut command = Command::new(program);
        command.args(args.split_whitespace()).current_dir(&self.folder);
        command.env_clear().env("HOME", self.home.path()).env("PATH", "/usr/bin:/bin");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // `/bin/true` may be gone already.
        let _ = child.stdin.as_mut().unwrap().write_all(input.as_bytes());
        child
    }

    /// From before the start to after the exit, with what it printed.
    pub fn run(&self, args: &str, input: &str) -> (Duration, String) {
        let start = Instant::now();
        let output = self.start(args, input).wait_with_output().unwrap();
        let time = start.elapsed();
        assert!(output.status.success(), "mnemo {args}: {}", output.stderr.escape_ascii());
        (time, String::from_utf8(output.stdout).unwrap())
    }

    /// Runs the work and `/bin/true` by turns, and gives the median of each.
    pub fn race(&self, rounds: usize, mut work: impl FnMut(usize) -> Duration) -> Timing {
        let (mut times, mut floors) = (Vec::new(), Vec::new());
        for round in 0..rounds {
            let start = Instant::now();
            self.spawn("/bin/true".into(), "", "").wait_with_output().unwrap();
            floors.push(start.elapsed());
            times.push(work(round));
        }
        Timing { time: median(times), floor: median(floors) }
    }
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub time: Duration,
    pub floor: Duration,
}

impl Timing {
    pub fn multiple(self) -> f64 {
        self.time.div_duration_f64(self.floor)
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// The most memory that a live process has held, in MB.
pub fn peak_megabytes(child: &Child) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kilobytes.trim().trim_end_matches(" kB").parse::<f64>().ok()? / 1024.0)
}
