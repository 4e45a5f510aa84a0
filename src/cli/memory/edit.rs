use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempPath;

use super::project_store::{Common, Intent, change};
use super::{arguments, display};
use crate::base::env::{Env, Os};
use crate::base::problem::Problem;
use crate::base::{shell, text};
use crate::cli::change::Consent;
use crate::cli::ui::{self, Exit};
use crate::memory::{Edit, Memory, MemoryId, Origin, ProjectMemory};

/// Change a memory, keeping its earlier text
#[derive(clap::Args)]
#[command(after_help = "With no field named, it opens $VISUAL or $EDITOR.

Example:
  mnemo edit 12 --content \"Start it with: just db\"")]
pub struct Args {
    /// Its number
    #[arg(value_parser = arguments::id)]
    id: MemoryId,
    /// A new title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// New content; `-` reads standard input
    #[arg(long, allow_hyphen_values = true)]
    content: Option<String>,
    /// A new type
    #[arg(long = "type", value_name = "TYPE")]
    category: Option<String>,
    /// New tags, in place of the old; "" for none
    #[arg(long, alias = "tag", value_name = "TAG,...")]
    tags: Option<Vec<String>>,
    /// A new topic key; "" for none
    #[arg(long, alias = "topic-key", value_name = "KEY")]
    topic: Option<String>,
    /// New files to cite, in place of the old; "" for none
    #[arg(long, alias = "file", value_name = "PATH,...")]
    files: Option<Vec<String>>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let Args { id, title, content, category, tags, topic: topic_key, files, common, consent } =
        args;
    let project = common.open(env, Intent::Change)?;
    let old = project.get_live(id)?;
    let content = content.map(|given| arguments::content(Some(given))).transpose()?;
    let edit = Edit { title, content, category, tags, topic_key, files };
    let new = if edit != Edit::default() {
        change(&project, |change| change.edit(id, edit, &Origin::person()))?
    } else if ui::is_interactive() && !consent.yes {
        in_editor(env, &project, &old)?
    } else {
        let hint = "say what to change: --title, --content, --type, --tags, --topic or --files";
        bail!(Exit::Usage(Problem::new("no change is given", hint)));
    };
    display::report(&common, if new == old { "No change to" } else { "Updated" }, &new)
}

pub fn in_editor(env: &Env, project: &ProjectMemory, old: &Memory) -> Result<Memory> {
    let mut file = ask_editor(env, old)?;
    let new = change(project, |change| change.edit(old.id, read_edit(&file)?, &Origin::person()));
    file.disable_cleanup(new.is_err());
    new.with_context(|| format!("your text is not saved, but kept in {}", env.show(&file)))
}

fn ask_editor(env: &Env, memory: &Memory) -> Result<TempPath> {
    let file = tempfile::Builder::new().suffix(".md").tempfile_in(&env.data_dir)?.into_temp_path();
    std::fs::write(&file, format!("{}\n\n{}\n", memory.title, memory.content))?;
    let usual = if env.os == Os::Windows { "notepad" } else { "vi" };
    let mut editors = ["VISUAL", "EDITOR"].iter().filter_map(|name| env.var(name)).map(str::trim);
    let editor = editors.find(|editor| !editor.is_empty()).unwrap_or(usual);
    let failed = || Problem::new(format!("cannot start {editor}"), "set EDITOR or pass --content");
    let status = editor_command(editor).arg(&file).status().with_context(failed)?;
    // With these codes a shell says that it found no such program.
    ensure!(!matches!(status.code(), Some(126 | 127)), failed());
    ensure!(status.success(), Exit::Cancelled);
    Ok(file)
}

/// The variable holds a line for the shell, as it does for git, or else just the program's path.
fn editor_command(editor: &str) -> Command {
    let words = if Path::new(editor).is_absolute() && Path::new(editor).is_file() {
        vec![editor.into()]
    } else if cfg!(unix) {
        vec!["/bin/sh".into(), "-c".into(), format!("{editor} \"$@\""), "mnemo".into()]
    } else {
        shell::split(editor)
    };
    let mut command = Command::new(words.first().map_or(editor, String::as_str));
    command.args(words.iter().skip(1));
    command
}

/// The first line is the title, and the rest the content.
fn read_edit(file: &Path) -> Result<Edit> {
    let bytes = std::fs::read(file)?;
    let text = text::decode(&bytes)?;
    let (title, content) = text.split_once('\n').unwrap_or((&text, ""));
    Ok(Edit { title: Some(title.into()), content: Some(content.into()), ..Edit::default() })
}
