//! A command: a prompt that the user calls by its name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, FromArgMatches};

use super::command_text::CommandText;
use super::expansions::without_outside_files;
use super::manual;
use crate::agent::spec::{Commands, Object};
use crate::base::problem::Problem;
use crate::package::found::{Findings, Found, Holder};
use crate::package::part::{Body, Kind, Placement};
use crate::package::placing::{Piece, Surface, Target, texts};
use crate::package::prompt_file::{PromptFile, defused};
use crate::package::table::{Table, declare_path};

const TEXT_KEY: &str = "prompt";
/// The fields that mean something only to the command's own agent, each with what is lost.
const LOST: [(&str, &str); 5] = [
    ("model", "its model's name"),
    ("agent", "the subagent that runs it"),
    ("context", "a context of its own"),
    ("hooks", "its hooks"),
    ("disallowed-tools", "its limit on tools"),
];

pub static COMMAND: Kind = Kind {
    noun: "command",
    label: "command",
    heading: "commands",
    surface: Surface::Kind("command"),
    spec_tables: &["commands", "skill"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        Ok(declare_path(env, &Arguments::from_arg_matches(matches)?.file, Path::file_stem))
    },
    read,
    find,
};

/// A prompt to call by the name of its file
#[derive(Args)]
#[command(after_help = "Example:\n  mnemo add command ~/dotfiles/commands/ship.md")]
struct Arguments {
    /// A Markdown file, written as for Claude Code
    file: PathBuf,
}

pub struct Command {
    path: PathBuf,
    file: PromptFile,
    text: CommandText,
}

fn read(_: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let path = table.path("command", &["format"])?;
    let syntax = table.format()?.and_then(|spec| spec.commands.clone());
    let mut file = table.prompt_file("command", &path, TEXT_KEY)?;
    // An agent has this mark only if its model can start commands, so any other's are manual.
    if syntax.as_ref().is_some_and(|syntax| !syntax.fields.contains(&manual::FLAG.into())) {
        file.fields.insert(manual::FLAG.into(), true.into());
    }
    Ok(Arc::new(Command::new(path, file, &syntax.unwrap_or_else(Commands::usual))))
}

impl Body for Command {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        let mut placement = match self.as_file(target) {
            Some(placement) => placement,
            None => self.as_skill(target)?,
        };
        let lost = LOST.iter().filter(|(field, _)| self.file.fields.contains_key(*field));
        placement.losses.extend(lost.map(|(_, loss)| (*loss).to_owned()));
        Ok(placement)
    }

    fn content(&self) -> String {
        self.text.render(&Commands::usual()).0
    }

    fn programs(&self) -> Vec<String> {
        self.text.shell_lines()
    }

    fn seen_unmarked(&self, by: &Target, others: &[Piece]) -> Vec<String> {
        if manual::heeds(by, &manual::usual_mark()) {
            return Vec::new();
        }
        let stand_ins = others.iter().filter(|piece| piece.path.ends_with("SKILL.md"));
        let folders = stand_ins.filter_map(|piece| piece.path.parent()?.file_name());
        let names = BTreeSet::from_iter(folders.map(|name| name.to_string_lossy().into_owned()));
        Vec::from_iter(names)
    }

    fn sources(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }
}

impl Command {
    pub fn new(path: PathBuf, file: PromptFile, syntax: &Commands) -> Command {
        let mut text = CommandText::parse(&file.text, syntax);
        if syntax.last_takes_the_rest {
            text.ask_for_the_rest();
        }
        Command { path, text, file }
    }

    fn render(&self, target: &Target, syntax: &Commands) -> (String, Vec<String>) {
        let (text, losses) = self.text.render(syntax);
        (without_outside_files(target.env, &text), losses)
    }

    /// `None` if the agent has no commands.
    pub fn as_file(&self, target: &Target) -> Option<Placement> {
        let commands = target.spec.commands.as_ref()?;
        let path = target.path(commands.file.as_ref()?)?;
        let description = defused(&self.file.description(), &commands.expands);
        let mut fields = Object::from_iter([("description".into(), description.into())]);
        for name in &commands.fields {
            let value = if self.file.is_true(name) {
                Some(true.into())
            } else {
                self.file.line(name).map(Into::into)
            };
            fields.extend(value.map(|value| (name.clone(), value)));
        }
        let (text, losses) = self.render(target, commands);
        let item = PromptFile { fields, text, is_lax: false }.to_item(&path, TEXT_KEY);
        Some(Placement { pieces: vec![Piece::new(path, COMMAND.surface, item)], losses })
    }

    /// A skill that only the user can start, in a folder that no other agent reads.
    fn as_skill(&self, target: &Target) -> Result<Placement, Problem> {
        let (Some(skills), Some(folder)) = (&target.spec.skill, manual::own_folder(target)) else {
            return target
                .cannot("it has no commands, and no skills of its own to stand in for them");
        };
        let mut losses =
            manual::losses(target, "it has no commands, and its model can start any skill")?;
        let syntax = if skills.expands_arguments {
            Commands { shell: None, ..Commands::usual() }
        } else {
            Commands::default()
        };
        let (text, lost) = self.render(target, &syntax);
        losses.extend(lost);
        let mut name = target.name.to_owned();
        let is_taken = |name: &str| {
            let skill = folder.join(name);
            skill.is_symlink()
                || (skill.join("SKILL.md").exists()
                    && !target.is_in_repository()
                    && !texts::is_signed(&skill.join("SKILL.md")))
        };
        if target.skill_names.contains(&name) || is_taken(&name) {
            name += "-command";
        }
        if is_taken(&name) {
            return target.cannot("a skill of yours has the name that would stand in for it");
        }
        let mut fields = Object::from_iter([
            ("name".into(), name.clone().into()),
            ("description".into(), self.file.description().into()),
        ]);
        fields.extend(manual::front_matter(target));
        let (folder, skill) = (folder.join(name), PromptFile { fields, text, is_lax: false });
        // The mark comes first, so that the skill is never there without it.
        let mark = manual::file(target, None)
            .map(|(file, text)| (file, texts::with_checksum(text, "#", "")));
        let files = mark
            .into_iter()
            .chain([("SKILL.md".into(), skill.to_item(&folder.join("SKILL.md"), TEXT_KEY))]);
        let pieces = files
            .map(|(file, item)| Piece::new(folder.join(file), COMMAND.surface, item))
            .collect();
        Ok(Placement { pieces, losses })
    }
}

fn find(target: &Target, findings: &mut Findings) {
    let Some(commands) = &target.spec.commands else { return };
    for (pattern, holder) in [(&commands.file, Holder::Own), (&commands.retired, Holder::Unloaded)]
    {
        let Some(ours) = pattern.as_ref().and_then(|pattern| target.path(pattern)) else {
            continue;
        };
        let files = findings.files_like(target.env, &ours).into_iter();
        findings
            .found
            .extend(files.map(|found| Found { holder, ..found.with("format", &*target.spec.id) }));
    }
    let ours = commands.file.as_ref().and_then(|pattern| target.path(pattern));
    for folder in commands.reads.iter().filter_map(|folder| target.path(folder)) {
        let files = findings.further_files(target, &folder, ours.as_deref());
        findings.found.extend(files);
    }
}
