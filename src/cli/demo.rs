//! `mnemo demo`: the real commands, hooks and server, run on a story in a throwaway home folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use signal_hook::consts::signal;

use super::choose;
use super::ui::{self, ACCENT, BOLD, DIM, Exit, hang, paint};
use crate::base::problem::Problem;
use crate::base::text;
use crate::trial::{ScratchHome, StandIn};

const STORY: &str = include_str!("../../templates/demo.toml");
const INDENT: &str = "   ";
const INTERRUPTIONS: &[i32] = &[
    signal::SIGINT,
    signal::SIGTERM,
    #[cfg(unix)]
    signal::SIGHUP,
];

/// See it work, in a throwaway home folder
#[derive(clap::Args)]
#[command(after_help = "It needs no agent, and reads and changes none of your files.

Example:
  mnemo demo")]
pub struct Args {}

#[derive(Deserialize)]
struct Story {
    project: String,
    first: String,
    second: String,
    made_for: String,
    files: BTreeMap<PathBuf, String>,
    request: String,
    reply: String,
    memory: Value,
}

pub fn run() -> Result<()> {
    let story: Story = toml_edit::de::from_str(STORY)?;
    // A signal only sets the flag, so that the demo ends as after an error, and cleans up.
    let interrupted = Arc::new(AtomicBool::new(false));
    for &signal in INTERRUPTIONS {
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    let home = ScratchHome::new(&story.project)?;
    let told = tell(&home, &story, &interrupted);
    // Ctrl-C also ends the command that is running, which is no failure of its own.
    ensure!(!interrupted.load(Ordering::SeqCst), Exit::Cancelled);
    told.context(Problem::new("the demo stopped", "try it again, and report this if it stays"))?;
    home.remove()?;
    say!("\nThe throwaway folder is gone again.");
    let step = "run `mnemo setup` once, then `mnemo init` in each project.";
    say!("{}", hang(&paint(BOLD, "Next: "), step));
    Ok(())
}

fn tell(home: &ScratchHome, story: &Story, interrupted: &AtomicBool) -> Result<()> {
    let step = |number: usize, text: &str| {
        ensure!(!interrupted.load(Ordering::SeqCst), Exit::Cancelled);
        say!("\n{}", paint(BOLD, hang(&format!("{number}. "), text)));
        Ok(())
    };
    let ids = [story.first.clone(), story.second.clone()];
    let registry = choose::registry_for(&home.env, &ids);
    let first = StandIn { home, spec: choose::one(&registry, &story.first)? };
    let second = StandIn { home, spec: choose::one(&registry, &story.second)? };
    let (first_name, second_name) = (&first.spec.name, &second.spec.name);
    let opening = "Set up once, and every coding agent has it. This demo plays the part of two \
        agents. It runs in a throwaway home folder, shown as ~, and touches none of your files.";
    say!("{}", hang("", opening));

    step(1, &format!("Connect {first_name} and {second_name} to mnemo."))?;
    say_setup(home, &["setup", &story.first, &story.second])?;

    let Story { project, made_for, .. } = story;
    step(2, &format!("Opt in ~/{project}, which was set up for {made_for} alone."))?;
    for (file, text) in &story.files {
        let path = home.env.cwd.join(file);
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        std::fs::write(path, text)?;
    }
    let init = ["init", &story.first, &story.second];
    say_command(&init);
    home.run(&init).context("`mnemo init` failed")?;
    say_output(home, "addons")?;

    step(3, &format!("Work with {first_name}. Its hooks pass the conversation to mnemo."))?;
    first.converse(&story.request, &story.reply)?;
    let saved = first.call("mem_save", &story.memory)?;
    let title = story.memory["title"].as_str().unwrap_or_default();
    say_labelled("You ask", &story.request);
    say_labelled("It saves", &format!("\"{title}\" ({})", saved.trim_end_matches('.')));
    say_labelled("It replies", &story.reply);

    step(4, &format!("Switch to {second_name}. Before you type a word, its model is given:"))?;
    say_given(&second.start()?);

    step(5, "Check that mnemo's side of it all works.")?;
    say_output(home, "doctor")
}

fn say_output(home: &ScratchHome, command: &str) -> Result<()> {
    say_command(&[command]);
    let output = home.run(&[command]).with_context(|| format!("`mnemo {command}` failed"))?;
    let below_status = format!("{INDENT}{:9}", "");
    for line in output.lines().filter(|line| !line.is_empty()) {
        say!("{}", ui::wrap(ui::width(), INDENT, &below_status, line));
    }
    Ok(())
}

fn say_command(args: &[&str]) {
    say!("{INDENT}{}", paint(ACCENT, format!("$ mnemo {}", args.join(" "))));
}

fn say_labelled(label: &str, text: &str) {
    say!("{}", hang(&format!("{INDENT}{}", paint(DIM, format!("{label:<12}"))), text));
}

/// Runs it, and names the files that it wrote.
fn say_setup(home: &ScratchHome, args: &[&str]) -> Result<()> {
    say_command(args);
    // Under npx, setup would refuse the program's path, which lasts long enough for a demo.
    let program = std::env::current_exe()?;
    let program = dunce::simplified(&program).to_string_lossy();
    let report = home.run(&[args, &["--json", "--mnemo-bin", &program]].concat());
    let report = report.with_context(|| format!("`mnemo {}` failed", args.join(" ")))?;
    let report: Value = serde_json::from_str(&report)?;
    let files = report["files"].as_array().into_iter().flatten();
    let paths = files.filter_map(|file| file["path"].as_str()).map(Path::new);
    let paths = Vec::from_iter(paths.map(|path| home.env.show(path)));
    let count = text::count(paths.len(), "file", "files");
    say!("{}", hang(INDENT, &format!("It wrote {count}: {}", paths.join(", "))));
    Ok(())
}

/// The note is the same in every project, so it is only mentioned.
fn say_given(given: &str) {
    let lead = format!("{INDENT}{}", paint(DIM, "| "));
    let mut lines = given.lines().filter(|line| !line.is_empty());
    while let Some(line) = lines.next() {
        if line == "<mnemo-note>" {
            lines.find(|line| *line == "</mnemo-note>");
            say!("{lead}{}", paint(DIM, "[a note on when to search and save is left out here]"));
        } else {
            say!("{}", ui::wrap(ui::width(), &lead, &lead, line));
        }
    }
}
