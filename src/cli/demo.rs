//! `mnemo demo`: the real commands, hooks and server, run on a story in a throwaway home folder.

mod home;
mod stand_in;

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::choose;
use super::ui::{self, ACCENT, BOLD, DIM, hang, paint};
use crate::base::problem::Problem;
use crate::base::text;
use home::{Home, output};
use stand_in::StandIn;

const STORY: &str = include_str!("../../../templates/demo.toml");
const INDENT: &str = "   ";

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
    request: String,
    reply: String,
    memory: Value,
}

pub fn run() -> Result<()> {
    let story: Story = toml_edit::de::from_str(STORY)?;
    let home = Home::new(&story.project)?;
    let told = tell(&home, &story);
    // Ctrl-C also ends the command that is running, which is no failure of its own.
    home.ensure_uninterrupted()?;
    told.context(Problem::new("the demo stopped", "try it again, and report this if it stays"))?;
    home.remove()?;
    say!("\nThe throwaway folder is gone again.");
    let step = "run `mnemo setup` once, then `mnemo init` in each project.";
    say!("{}", hang(&paint(BOLD, "Next: "), step));
    Ok(())
}

fn tell(home: &Home, story: &Story) -> Result<()> {
    let ids = [story.first.clone(), story.second.clone()];
    let registry = choose::registry_for(&home.env, &ids);
    let first = StandIn { home, spec: choose::one(&registry, &story.first)? };
    let second = StandIn { home, spec: choose::one(&registry, &story.second)? };
    let (first_name, second_name) = (&first.spec.name, &second.spec.name);
    let opening = "mnemo gives your coding agents one shared memory. This demo plays the part of two \
        agents. It runs in a throwaway home folder, shown as ~, and touches none of your files.";
    say!("{}", hang("", opening));

    heading(1, &format!("Connect {first_name} and {second_name} to mnemo."));
    say_files(home, &["setup", &story.first, &story.second])?;

    heading(2, &format!("Give the project ~/{} a memory.", story.project));
    say_files(home, &["init", "--agent", &ids.join(",")])?;

    heading(3, &format!("Work with {first_name}. Its hooks pass the conversation to mnemo."));
    first.converse(&story.request, &story.reply)?;
    let saved = first.call("mem_save", &story.memory)?;
    let title = story.memory["title"].as_str().unwrap_or_default();
    say_labelled("You ask", &story.request);
    say_labelled("It saves", &format!("\"{title}\" ({})", saved.trim_end_matches('.')));
    say_labelled("It replies", &story.reply);

    heading(4, &format!("Switch to {second_name}. Before you type a word, its model is given:"));
    say_given(&second.start()?);

    heading(5, "Check that mnemo's side of it all works.");
    say_command(&["doctor"]);
    let findings = output(home.mnemo(&["doctor"])?, "").context("`mnemo doctor` failed")?;
    let below_status = format!("{INDENT}{:9}", "");
    for line in findings.lines().filter(|line| !line.is_empty()) {
        say!("{}", ui::wrap(ui::width(), INDENT, &below_status, line));
    }
    Ok(())
}

fn heading(number: usize, text: &str) {
    say!("\n{}", paint(BOLD, hang(&format!("{number}. "), text)));
}

fn say_command(args: &[&str]) {
    say!("{INDENT}{}", paint(ACCENT, format!("$ mnemo {}", args.join(" "))));
}

fn say_labelled(label: &str, text: &str) {
    say!("{}", hang(&format!("{INDENT}{}", paint(DIM, format!("{label:<12}"))), text));
}

/// Runs a command, and names the files that it wrote.
fn say_files(home: &Home, args: &[&str]) -> Result<()> {
    say_command(args);
    let report = output(home.mnemo(&[args, &["--json"]].concat())?, "");
    let report = report.with_context(|| format!("`mnemo {}` failed", args.join(" ")))?;
    let report: Value = serde_json::from_str(&report)?;
    let files = report["files"].as_array().into_iter().flatten();
    let paths = files.filter_map(|file| file["path"].as_str()).map(Path::new);
    let paths = Vec::from_iter(paths.map(|path| home.env.show(path)));
    let count = text::count(paths.len(), "file", "files");
    say!("{}", hang(INDENT, &format!("It wrote {count}: {}", paths.join(", "))));
    Ok(())
}

/// The note is the same in every project and longer than the rest, so it is only counted.
fn say_given(given: &str) {
    let lead = format!("{INDENT}{}", paint(DIM, "| "));
    let mut lines = given.lines();
    while let Some(line) = lines.next() {
        if line == "<mnemo-note>" {
            let count = lines.by_ref().take_while(|it| *it != "</mnemo-note>").count();
            let gap = format!("[{count} lines on how to search and save are left out here]");
            say!("{lead}{}", paint(DIM, gap));
        } else {
            say!("{}", ui::wrap(ui::width(), &lead, &lead, line));
        }
    }
}
