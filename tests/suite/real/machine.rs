//! A user's machine in miniature: a scratch home, one git repository, mnemo and the agents.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wait_timeout::ChildExt;

use super::agents::Agent;
use super::model::{self, Model, Reply, Request};
use super::{files, installed, seal};
use crate::support::scripts;

/// Only ends a program that hangs; nothing is asserted about speed.
const PATIENCE: Duration = Duration::from_secs(400);

pub struct Machine {
    pub home: PathBuf,
    /// Where mnemo runs. Agents start in a subfolder of it.
    pub repository: PathBuf,
    /// The subfolder, which a test may change.
    pub start_folder: &'static str,
    scratch: PathBuf,
    pub model: Model,
}

impl Machine {
    /// The only way to a machine, so that no agent ever runs unsealed.
    pub fn sealed(test: impl FnOnce(&mut Self)) {
        seal::sealed(|scratch| {
            let mut machine = Self {
                home: scratch.join("home"),
                repository: PathBuf::new(),
                start_folder: "src",
                scratch: scratch.to_owned(),
                model: Model::start(&scratch.join("requests.jsonl")),
            };
            fs::create_dir(&machine.home).unwrap();
            fs::create_dir(scratch.join("tmp")).unwrap();
            machine.enter_new_repository("project");
            test(&mut machine);
        });
    }

    pub fn enter_new_repository(&mut self, name: &str) {
        self.repository = self.scratch.join(name);
        fs::create_dir_all(self.repository.join("src")).unwrap();
        self.run(self.command("git").arg("init"));
    }

    /// Sets `agent` up and marks the repository, as a user would.
    pub fn wire(&self, agent: &Agent) {
        let choice = format!("--agent={}", agent.id);
        self.mnemo(&["setup", &choice, "--yes"]);
        self.mnemo(&["init", &choice, "--yes"]);
    }

    pub fn mnemo(&self, args: &[&str]) -> String {
        self.run(self.command(env!("CARGO_BIN_EXE_mnemo")).args(args))
    }

    /// Another installed program, such as an agent with one of its own commands.
    pub fn program(&self, name: &str, args: &[&str]) -> String {
        self.run(self.command(name).args(args))
    }

    /// The array that a command prints with `--json`.
    pub fn mnemo_json(&self, args: &[&str]) -> Vec<Value> {
        serde_json::from_str(&self.mnemo(&[args, &["--json"]].concat())).unwrap()
    }

    /// Starts a conversation, and returns its requests to the model: at least one.
    pub fn start(&self, agent: &Agent, prompt: &str, replies: Vec<Reply>) -> Vec<Request> {
        self.converse(agent, self.agent_command(agent, &[]), prompt, replies)
    }

    /// Starts a conversation that the agent ends with an error.
    pub fn fail(&self, agent: &Agent, prompt: &str, replies: Vec<Reply>) {
        let mut command = self.agent_command(agent, &[]);
        command.args(agent.prompt_flag).arg(prompt);
        self.model.play(replies, || assert!(!self.run_to_its_end(&mut command).0.success()));
    }

    /// Gives a prompt that may never reach the model, however the agent ends then.
    pub fn try_to_start(&self, agent: &Agent, prompt: &str) -> Vec<Request> {
        let mut command = self.agent_command(agent, &[]);
        command.args(agent.prompt_flag).arg(prompt);
        self.model.play(vec![], || drop(self.run_to_its_end(&mut command)))
    }

    pub fn start_at_the_root(
        &self,
        agent: &Agent,
        prompt: &str,
        replies: Vec<Reply>,
    ) -> Vec<Request> {
        let mut command = self.agent_command(agent, &[]);
        command.current_dir(&self.repository);
        self.converse(agent, command, prompt, replies)
    }

    /// Like [`Self::start`], but continues the latest conversation in a new process.
    pub fn resume(&self, agent: &Agent, prompt: &str, replies: Vec<Reply>) -> Vec<Request> {
        self.converse(agent, self.agent_command(agent, agent.resume), prompt, replies)
    }

    /// Compacts the latest conversation, and returns the turns requested after the compaction.
    pub fn compact(&self, agent: &Agent) -> Vec<Request> {
        if let Some(prompt) = agent.compact_prompt {
            let mut command = self.agent_command(agent, agent.resume);
            command.args(agent.prompt_flag).arg(prompt);
            return self.model.play(vec![], || drop(self.run(&mut command)));
        }
        // The tool call keeps the turn going, so the agent has to compact in the middle of it.
        let call = Reply::call("mem_search", json!({"query": "xylophone"})).filling_the_context();
        self.resume(agent, "Look around.", vec![call]).split_off(1)
    }

    /// The report of `mnemo verify --run`. A script of the agent's name adds the flags that lead to the model.
    pub fn verify(&self, agent: &Agent, reply: Reply) -> Value {
        let (real, folder) = (self.agent_command(agent, &[]), self.scratch.join("bin"));
        let flags = real.get_args().map(|arg| arg.to_str().unwrap());
        let shown = self.mnemo(&["agents", "show", "--json", agent.id]);
        let headless = serde_json::from_str::<Value>(&shown).unwrap()["spec"]["headless"].take();
        let flags = flags.filter(|flag| !headless.as_array().unwrap().contains(&json!(flag)));
        let flags = String::from_iter(flags.map(|flag| format!(" \"{flag}\"")));
        let program = installed::folder().join("bin").join(real.get_program());
        let script = format!(
            "[ \"$1\" = --version ] && exec {program:?} --version\nexec {program:?} \"$@\"{flags}"
        );
        scripts::install(&folder.join(real.get_program()), &script);

        let mut command = self.command(env!("CARGO_BIN_EXE_mnemo"));
        command.envs(real.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("PATH", format!("{}:{}", folder.display(), installed::search_path().display()));
        command.args(["verify", agent.id, "--run", "--json"]);
        let mut report = String::new();
        self.model.play(vec![reply], || report = self.run_to_its_end(&mut command).1);
        serde_json::from_str(&report).unwrap()
    }

    fn converse(
        &self,
        agent: &Agent,
        mut command: Command,
        prompt: &str,
        replies: Vec<Reply>,
    ) -> Vec<Request> {
        let requests = self.model.play(replies, || match agent.window {
            Some(converse) => converse(self, &mut command, prompt),
            None => drop(self.run(command.args(agent.prompt_flag).arg(prompt))),
        });
        assert!(!requests.is_empty(), "the agent never asked the model");
        requests
    }

    fn agent_command(&self, agent: &Agent, resume: &[&str]) -> Command {
        for (file, settings) in agent.settings {
            files::add_settings(&self.home.join(file), &self.expand(settings));
        }
        let mut command = self.command(&self.expand(agent.command[0]));
        command
            .args(agent.command[1..].iter().map(|arg| self.expand(arg)))
            .args(resume)
            .envs(agent.env.iter().map(|(name, value)| (name, self.expand(value))))
            .current_dir(self.repository.join(self.start_folder));
        command
    }

    fn expand(&self, text: &str) -> String {
        text.replace("{url}", &model::url())
            .replace("{home}", self.home.to_str().unwrap())
            .replace("{agents}", installed::folder().to_str().unwrap())
    }

    /// A command with the scratch home, and none of the caller's variables.
    pub fn command(&self, program: &str) -> Command {
        let tmp = self.scratch.join("tmp");
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", installed::search_path())
            .envs([("TMPDIR", &tmp), ("XDG_RUNTIME_DIR", &tmp)])
            // A busy machine must not make a hook give up.
            .env("MNEMO_TEST_PATIENCE_MS", "4000")
            .envs([("LANG", "C.UTF-8"), ("TERM", "xterm-256color")])
            .current_dir(&self.repository)
            .stdin(Stdio::null());
        command
    }

    /// Leaves a program running. Its output goes to a file in the scratch folder, named after it.
    pub fn spawn(&self, command: &mut Command) -> Background {
        let program = PathBuf::from(command.get_program());
        let log = self.scratch.join(program.file_name().unwrap()).with_extension("log");
        let log = File::create(log).unwrap();
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn();
        Background(child.unwrap_or_else(|error| panic!("cannot run {program:?}: {error}")))
    }

    /// Expects success and returns stdout.
    fn run(&self, command: &mut Command) -> String {
        let (status, stdout) = self.run_to_its_end(command);
        assert!(status.success(), "{:?} ended with {status}", command.get_program());
        stdout
    }

    /// Output goes to files: a daemon would hold a pipe open.
    fn run_to_its_end(&self, command: &mut Command) -> (ExitStatus, String) {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.scratch.join(name));
        let program = Path::new(command.get_program()).display().to_string();
        let status = command
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .spawn()
            .and_then(|mut child| child.wait_timeout(PATIENCE))
            .unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        let [stdout, stderr] = [stdout, stderr].map(|file| fs::read_to_string(file).unwrap());
        let args: Vec<_> = command.get_args().collect();
        eprintln!("$ {program} {args:?}\n{stdout}{stderr}");
        (status.unwrap_or_else(|| panic!("{program} hangs")), stdout)
    }
}

/// Ends its program when it is dropped.
pub struct Background(Child);

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn wait_until(what: &str, is_there: impl FnMut() -> bool) {
    assert!(holds_within(PATIENCE, is_there), "waited in vain for {what}");
}

pub fn holds_within(time: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < time {
        if condition() {
            return true;
        }
        thread::sleep(Duration::from_millis(500));
    }
    false
}
