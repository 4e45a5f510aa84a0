//! A rule: instructions for every project, in Markdown.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, FromArgMatches};

use crate::agent::spec::{Instructions, MNEMO};
use crate::base::env::Env;
use crate::base::fs;
use crate::base::markdown::FrontMatter;
use crate::base::problem::Problem;
use crate::base::text::decode;
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{self, Item, KnownBy};
use crate::package::part::{Body, Found, Kind};
use crate::package::placing::{Piece, Surface, Target, texts};
use crate::package::table::{Table, declare_path};

const SIZE_LIMIT: u64 = 256 * 1024;

pub static RULE: Kind = Kind {
    noun: "rule",
    surface: Surface::Instructions,
    spec_tables: &["instructions"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        Ok(declare_path(env, &Arguments::from_arg_matches(matches)?.file, Path::file_stem))
    },
    read,
    find,
};

/// Instructions for every project, named after their file
#[derive(Args)]
#[command(after_help = "Example:\n  mnemo add rule ~/dotfiles/style.md")]
struct Arguments {
    /// A Markdown file
    file: PathBuf,
}

pub struct Rule {
    pub text: String,
    /// The file that it was read from, which an agent may be reading already.
    pub source: Option<PathBuf>,
}

fn read(_: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let (path, shown) = table.only_path("rule")?;
    let fault = |cause: &str, hint: &str| {
        table.fault("path", &format!("{shown} cannot be a rule: {cause}"), hint)
    };
    let bytes = fs::read(&path, SIZE_LIMIT)
        .map_err(|error| fault(&error.to_string(), "name a short Markdown file"))?;
    let bytes = bytes.ok_or_else(|| fault("it does not exist", "check the path"))?;
    let whole = decode(&bytes).map_err(|problem| fault(&problem.cause, &problem.hint))?;
    // It may be an agent's own instruction file, which holds our sections too.
    let own = edit::without_sections(whole.as_bytes(), |name| name.starts_with("mnemo:"));
    let own = String::from_utf8_lossy(&own);
    let text = FrontMatter::split(&own.replace("\r\n", "\n")).1.trim().to_owned();
    if text.is_empty() {
        return Err(fault("it has no text", "write the rule into it"));
    }
    if !edit::fits_in_a_section(&text) || text.contains("<!-- mnemo:") {
        let cause = "a code fence is left open, or it has a marker of mnemo's";
        return Err(fault(cause, "correct that"));
    }
    Ok(Arc::new(Rule { text: text + "\n", source: Some(path) }))
}

impl Body for Rule {
    fn place(&self, target: &Target) -> Result<Vec<Piece>, Problem> {
        let Some(instructions) = &target.spec.instructions else {
            return target.cannot("it reads no instructions for every project");
        };
        if target.project.is_some() {
            return Ok(Vec::new());
        }
        let path = |file: Option<&String>| target.path(file?);
        let (section, hidden) =
            (path(instructions.section.as_ref()), path(instructions.hides.as_ref()));
        let is_the_users = |file: &Option<PathBuf>| {
            file.as_ref().is_some_and(|file| target.seen.users_text(file).exists)
        };
        let would_hide = is_the_users(&hidden) && !is_the_users(&section);
        let source = self.source.as_deref().map(fs::real);
        let is_source =
            |file: &Option<PathBuf>| source.is_some() && file.as_deref().map(fs::real) == source;
        let own_file = path(instructions.rule.as_ref().map(|rule| &rule.file));
        // The agent reads that very file already.
        if is_source(&section) || is_source(&own_file) || (would_hide && is_source(&hidden)) {
            return Ok(Vec::new());
        }
        Ok(match self.as_section(target, instructions) {
            Some(piece) if !would_hide => vec![piece],
            _ => self.as_file(target, instructions),
        })
    }
}

impl Rule {
    /// Both of the forms that it may have been given.
    pub fn in_every_form(&self, target: &Target) -> Vec<Piece> {
        let Some(instructions) = &target.spec.instructions else { return Vec::new() };
        let section = self.as_section(target, instructions);
        section.into_iter().chain(self.as_file(target, instructions)).collect()
    }

    fn as_section(&self, target: &Target, instructions: &Instructions) -> Option<Piece> {
        let section = texts::section(&texts::section_name(target.name), &self.text);
        target.text_piece(Surface::Instructions, instructions.section.as_ref()?, section)
    }

    fn as_file(&self, target: &Target, instructions: &Instructions) -> Vec<Piece> {
        let file = instructions.rule.as_ref().and_then(|rule| {
            target.text_piece(Surface::Instructions, &rule.file, texts::rule_file(rule, &self.text))
        });
        let Some(file) = file else { return Vec::new() };
        let listing = instructions.listed_in.as_ref().and_then(|list| {
            let (path, value) = (list.key.clone(), file.path.to_string_lossy().into());
            let item = Item::Element { path, value, identity: KnownBy::Equal, group: None };
            target.config_piece(Surface::Instructions, &list.file, item)
        });
        [file].into_iter().chain(listing).collect()
    }
}

/// The agent's one instruction file, or else those of its rule files that always apply. What cannot be
/// read is not on offer.
fn find(target: &Target) -> Vec<Found> {
    let Some(instructions) = &target.spec.instructions else { return Vec::new() };
    if let Some(path) = instructions.section.as_ref().and_then(|file| target.path(file)) {
        if !texts::is_the_users(&path) {
            return Vec::new();
        }
        return vec![Found::at(target.env, &format!("{}-instructions", target.spec.id), &path)];
    }
    let (Some(rule), None) = (&instructions.rule, &instructions.listed_in) else {
        return Vec::new();
    };
    let Some(ours) = target.path(&rule.file) else { return Vec::new() };
    let name = ours.file_name().unwrap_or_default().to_string_lossy();
    let ending = name.trim_start_matches(MNEMO);
    let files = fs::list(ours.parent().unwrap_or(&ours)).unwrap_or_default();
    let always = &rule.front_matter;
    files.iter().filter_map(|file| rule_file(target.env, file, ending, always)).collect()
}

/// `always` is the front matter with which the agent always applies a rule.
fn rule_file(env: &Env, file: &Path, ending: &str, always: &Option<String>) -> Option<Found> {
    let mut found = Found::at(env, file.file_name()?.to_str()?.strip_suffix(ending)?, file);
    let text = decode(&fs::read(file, FILE_LIMIT).ok()??).ok()?.replace("\r\n", "\n");
    let front = FrontMatter::split(&text).0.lines();
    if !front.is_empty() && !always.as_ref().is_some_and(|line| front.contains(line)) {
        found.obstacle = Some("it applies only under conditions, and a rule always does".into());
    }
    Some(found)
}
