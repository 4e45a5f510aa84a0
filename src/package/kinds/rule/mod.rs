//! A rule: instructions in Markdown, for every project or for the files that match some patterns.

mod in_repository;
mod repository_files;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, FromArgMatches};
use serde_json::json;

use crate::agent::spec::{self, Instructions, Moment, template};
use crate::base::problem::Problem;
use crate::base::{fs, globs};
use crate::edit::{self, Item, KnownBy};
use crate::package::found::{Findings, Found, Holder};
use crate::package::part::{Body, Kind, Part, Placement};
use crate::package::placing::{HookLevel, Piece, Surface, Target, texts};
use crate::package::prompt_file::PromptFile;
use crate::package::served::{ScopedRule, Served};
use crate::package::table::{Table, declare_path};
use text::Passage;

pub use in_repository::{placing_order, told_by};

/// Of a rule with all that it imports, in bytes.
const SIZE_LIMIT: usize = 256 * 1024;
/// Of one that a hook gives, which most agents cut at 10,000.
const HOOK_LIMIT: usize = 9000;
/// The fields in which agents keep a rule's patterns.
const SCOPES: [&str; 4] = ["paths", "globs", "applyTo", "fileMatchPattern"];

pub static RULE: Kind = Kind {
    noun: "rule",
    label: "rule",
    heading: "rules",
    surface: Surface::Instructions,
    spec_tables: &["instructions"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        let Arguments { file, paths } = Arguments::from_arg_matches(matches)?;
        let (name, mut fields) = declare_path(env, &file, Path::file_stem);
        fields["paths"] = paths.into();
        Ok((name, fields))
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
    /// Only for files like this [default: as its front matter says]
    #[arg(long, value_name = "GLOB")]
    paths: Vec<String>,
}

pub struct Rule {
    /// Its own text and what that imports, in order.
    passages: Vec<Passage>,
    /// Empty if it applies to every file.
    paths: Vec<String>,
    /// The subfolder of a repository whose instructions it is.
    folder: Option<String>,
    /// Its text only says when to read its file.
    is_on_request: bool,
}

fn read(_: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let of_finds: &[&str] = if table.found.is_some() { &["folder", "when"] } else { &[] };
    let path = table.path("rule", &[&["paths", "format"], of_finds].concat())?;
    let mut file = table.prompt_file("rule", &path, "")?;
    let when = table.text("when")?;
    if let Some(when) = &when {
        file.text = format!("Read {} when this applies: {when}", table.env.portable(&path));
    }
    let imports = table
        .format()?
        .is_none_or(|spec| spec.instructions.as_ref().is_some_and(|own| own.imports));
    let mut paths = table.list("paths")?.unwrap_or_else(|| scope_of(&file));
    let mut folder = table.text("folder")?;
    if !paths.is_empty()
        && let Some(folder) = folder.take()
    {
        paths = paths.iter().map(|pattern| below(&folder, pattern)).collect();
    }
    let passages = text::passages(table.env, &path, &file.text, imports);
    let rule = Rule { passages, paths, folder, is_on_request: when.is_some() };
    let text = rule.content();
    if text.len() > SIZE_LIMIT {
        return Err(table.unfit("rule", &path, "it has more than 256 KB", "shorten it"));
    }
    let needs_a_section = table.env.checkout.is_none();
    if needs_a_section && (!edit::fits_in_a_section(&text) || text.contains("<!-- mnemo:")) {
        return Err(table.unfit(
            "rule",
            &path,
            "a code fence is left open, or it has a marker of mnemo's",
            "correct that",
        ));
    }
    Ok(Arc::new(rule))
}

/// A subfolder's pattern from the root. People write them both ways.
fn below(folder: &str, pattern: &str) -> String {
    let (not, rest) = pattern.split_at(usize::from(pattern.starts_with('!')));
    if rest.starts_with(&format!("{folder}/")) {
        pattern.into()
    } else {
        format!("{not}{}/{}", glob::Pattern::escape(folder), globs::from_root(rest))
    }
}

/// The patterns in its front matter, unless that says that it always applies.
fn scope_of(file: &PromptFile) -> Vec<String> {
    let paths = SCOPES.iter().find_map(|field| file.list(field)).unwrap_or_default();
    let is_all = |pattern: &String| ["*", "**", "**/*"].contains(&pattern.as_str());
    let always =
        file.is_true("alwaysApply") || file.line("trigger").is_some_and(|when| when == "always_on");
    if always || paths.iter().any(is_all) { Vec::new() } else { paths }
}

impl Body for Rule {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        if let Some((checkout, told)) = target.env.checkout.as_ref().zip(target.told) {
            return in_repository::place(self, target, checkout, told);
        }
        let is_new = |passage: &&Passage| {
            !passage.file.as_ref().is_some_and(|file| target.loaded.contains(file))
        };
        let text = text::join(self.passages.iter().filter(is_new));
        if text.is_empty() || target.project.is_some() {
            return Ok(Placement::default());
        }
        let instructions = target.spec.instructions.as_ref();
        let text = if instructions.is_some_and(|own| own.imports) {
            text::without_imports(target.env, &text)
        } else {
            text
        };
        if !self.paths.is_empty() {
            return self.scoped(target, text);
        }
        let Some(instructions) = instructions else {
            return target.cannot("it reads no instructions for every project");
        };
        let file = match read_in_place_of_its_own(target, instructions) {
            // It reads another agent's file in place of its own, and that gets the text anyway.
            Some(hidden) if target.sections.contains(&hidden) => Some(hidden),
            Some(_) => None,
            None => instructions.section.as_ref().and_then(|file| target.path(file)),
        };
        Ok(match file {
            Some(file) if self.comes_from(&file) && text != text::join(self.passages.iter()) => {
                Placement {
                    losses: vec!["what it imports, since the agent reads the very file".into()],
                    ..Placement::default()
                }
            }
            Some(file) => vec![section(target, file, &text)].into(),
            None => as_file(target, instructions, &text).into(),
        })
    }

    fn beside_original(&self, target: &Target) -> Vec<Piece> {
        let checkout = target.env.checkout.as_ref();
        checkout
            .and_then(|checkout| in_repository::beside_original(self, target, checkout))
            .unwrap_or_default()
    }

    fn content(&self) -> String {
        text::join(self.passages.iter()) + &self.scope()
    }

    fn sources(&self) -> Vec<PathBuf> {
        self.passages.iter().filter_map(|passage| passage.file.clone()).collect()
    }
}

impl Rule {
    pub fn of_text(text: &str) -> Rule {
        let passages = vec![Passage { file: None, text: text.into() }];
        Rule { passages, paths: Vec::new(), folder: None, is_on_request: false }
    }

    /// The files that it is about, and empty for all.
    fn scope(&self) -> String {
        Vec::from_iter(self.paths.iter().chain(&self.folder).map(String::as_str)).join("\n")
    }

    /// Both of the forms that it may have been given.
    pub fn in_every_form(&self, target: &Target) -> Vec<Piece> {
        let Some(instructions) = &target.spec.instructions else { return Vec::new() };
        let text = text::join(self.passages.iter());
        let file = instructions.section.as_ref().and_then(|file| target.path(file));
        file.map(|file| section(target, file, &text))
            .into_iter()
            .chain(as_file(target, instructions, &text))
            .collect()
    }

    /// The agent that owns the source would read a section there as well.
    fn comes_from(&self, file: &Path) -> bool {
        self.passages.first().is_some_and(|first| {
            first.file.as_ref().is_some_and(|source| *source == fs::real(file))
        })
    }

    /// In the agent's own form, or else through mnemo's hook after a tool.
    fn scoped(&self, target: &Target, text: String) -> Result<Placement, Problem> {
        if let Some(form) = target.spec.instructions.as_ref().and_then(|own| own.scoped.as_ref()) {
            return Ok(in_own_form(target, form, &self.paths, &text));
        }
        if !target.agent.hooks.as_ref().is_some_and(|hooks| hooks.can_speak_at(Moment::AfterTool)) {
            return target.cannot("it can keep no rule to some files");
        }
        if target.choices.hooks != HookLevel::All {
            return target
                .cannot("it was set up without the hook that gives a rule for some files");
        }
        if text.len() > HOOK_LIMIT {
            return target.cannot(&format!(
                "a hook gives it such a rule, which may then have up to {HOOK_LIMIT} bytes"
            ));
        }
        let rule = ScopedRule { paths: self.paths.clone(), text, ..ScopedRule::default() };
        Ok(Served::pieces(target.env, target.agent.hook_id(), ["rules", target.name], &rule).into())
    }
}

fn in_own_form(target: &Target, form: &spec::Rule, paths: &[String], text: &str) -> Placement {
    let patterns = paths.iter().flat_map(|pattern| globs::choices(&globs::from_root(pattern)));
    let patterns = Vec::from_iter(patterns.filter(|pattern| !pattern.contains(['!', '\n'])));
    let (list, line) = (json!(patterns).to_string(), patterns.join(","));
    let values = [("list", &*list), ("line", &line), ("quoted", &json!(line).to_string())];
    let front_matter = form.front_matter.as_ref().map(|lines| template::fill(lines, &values));
    let item = texts::rule_file(&spec::Rule { front_matter, ..form.clone() }, text);
    let mut placement =
        Placement::from(Vec::from_iter(target.text_piece(RULE.surface, &form.file, item)));
    if paths.iter().any(|pattern| pattern.starts_with('!')) {
        placement.losses.push("the patterns that leave files out".into());
    }
    placement
}

fn section(target: &Target, file: PathBuf, text: &str) -> Piece {
    Piece::new(file, RULE.surface, texts::section(&texts::section_name(target.name), text))
}

fn as_file(target: &Target, instructions: &Instructions, text: &str) -> Vec<Piece> {
    let rule = instructions.rule.as_ref();
    let Some(file) = rule
        .and_then(|rule| target.text_piece(RULE.surface, &rule.file, texts::rule_file(rule, text)))
    else {
        return Vec::new();
    };
    let listing = listing(target, instructions, &file.path);
    [file].into_iter().chain(listing).collect()
}

/// A file's name in the config, for an agent that keeps such a list.
fn listing(target: &Target, instructions: &Instructions, file: &Path) -> Option<Piece> {
    let list = instructions.listed_in.as_ref()?;
    let named = if target.choices.is_portable() {
        target.env.portable(file)
    } else {
        file.to_string_lossy().into()
    };
    let item = Item::Element {
        path: list.key.clone(),
        value: named.into(),
        identity: KnownBy::Equal,
        group: None,
    };
    target.config_piece(RULE.surface, &list.file, item)
}

/// Another agent's file with the user's text, which this one reads while its own has none.
fn read_in_place_of_its_own(target: &Target, instructions: &Instructions) -> Option<PathBuf> {
    let users_file = |file: &Option<String>| {
        target.path(file.as_ref()?).filter(|file| target.seen.users_text(file).exists)
    };
    match users_file(&instructions.section).or_else(|| users_file(&instructions.hidden_by)) {
        Some(_) => None,
        None => users_file(&instructions.hides),
    }
}

/// Lists that file if it is followed or has one of the `pieces`, since not every version of an agent reads it unasked.
pub fn list_borrowed_file(target: &Target, parts: &[Part], pieces: &[Piece]) -> Option<Piece> {
    let instructions = target.spec.instructions.as_ref()?;
    let file = read_in_place_of_its_own(target, instructions)?;
    let is_it =
        |part: &Part| part.is_for(&target.spec.id) && part.origin.place().as_ref() == Some(&file);
    if parts.iter().any(is_it) || pieces.iter().any(|piece| piece.path == file) {
        listing(target, instructions, &file)
    } else {
        None
    }
}

/// The agent's one instruction file, and its rule files.
fn find(target: &Target, findings: &mut Findings) {
    if let Some(checkout) = &target.env.checkout {
        return repository_files::find(target, checkout, findings);
    }
    let (Some(instructions), env) = (&target.spec.instructions, target.env) else { return };
    let path = |file: &Option<String>| target.path(file.as_ref()?);
    let mut all = Vec::new();
    let mains = [
        (&instructions.hidden_by, Holder::Own),
        (&instructions.section, Holder::Own),
        (&instructions.hides, Holder::Borrowed),
    ];
    for (file, holder) in mains.into_iter().filter_map(|(file, holder)| Some((path(file)?, holder)))
    {
        // It reads only the first of these that has text.
        if findings.look_at(env, &file) && all.is_empty() && target.seen.users_text(&file).exists {
            all.push(Found {
                holder,
                ..Found::at(env, &format!("{}-instructions", target.spec.id), &file)
            });
        }
    }
    let mut patterns = Vec::from_iter(instructions.scoped.iter().map(|rule| &rule.file));
    match &instructions.listed_in {
        Some(list) => {
            let (files, borrowed) = (listed(target, list, findings), path(&instructions.hides));
            all.extend(files.into_iter().filter(|found| Some(&found.place) != borrowed.as_ref()));
        }
        None => patterns.extend(instructions.rule.iter().map(|rule| &rule.file)),
    }
    patterns.dedup();
    for ours in patterns.into_iter().filter_map(|pattern| target.path(pattern)) {
        all.extend(
            findings.files_like(env, &ours).into_iter().map(|found| with_obstacle(target, found)),
        );
    }
    for other in instructions.reads.iter().filter_map(|path| target.path(path)) {
        let name = format!("{}-instructions", target.spec.id);
        let found = if other.is_file() {
            vec![Found::at(env, &name, &other)]
        } else {
            findings.files_in(env, &other, ".md")
        };
        all.extend(found.into_iter().map(|found| Found { holder: Holder::Borrowed, ..found }));
    }
    findings.found.extend(all.into_iter().map(|found| found.with("format", &*target.spec.id)));
}

/// The files that the agent's config names, if they are the same in every project.
fn listed(target: &Target, list: &spec::KeyInFile, findings: &mut Findings) -> Vec<Found> {
    let Some(config) = target.config_path(&list.file, &list.key) else { return Vec::new() };
    findings.looked_at.push(config.clone());
    let names = target.seen.value(&config, &list.key).unwrap_or_default();
    let paths =
        names.as_array().into_iter().flatten().filter_map(|name| target.path(name.as_str()?));
    let files = paths.flat_map(|path| {
        let pattern = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        spec::files_matching(path.parent().unwrap_or(&path), &pattern)
    });
    files
        .map(|file| {
            Found::at(target.env, &file.file_stem().unwrap_or_default().to_string_lossy(), &file)
        })
        .collect()
}

/// Some agents have rules that the user or the model must ask for. In a repository, whose files any agent
/// can read, the model is told of those that say when they apply.
fn with_obstacle(target: &Target, mut found: Found) -> Found {
    let file = PromptFile::front_matter(target.seen, &found.place);
    let says = |field, words: &[&str]| {
        file.line(field).is_some_and(|value| words.contains(&value.as_str()))
    };
    let has_patterns =
        SCOPES.iter().any(|field| file.list(field).is_some_and(|list| !list.is_empty()));
    if (says("alwaysApply", &["false"]) && !has_patterns)
        || says("trigger", &["manual", "model_decision"])
        || says("inclusion", &["manual", "auto"])
    {
        let is_the_users_call = says("trigger", &["manual"]) || says("inclusion", &["manual"]);
        if let Some(when) = file.line("description")
            && target.is_in_repository()
            && !is_the_users_call
        {
            return found.with("when", when);
        }
        found.obstacle =
            Some("it applies only when it is asked for, and a rule always does".into());
    }
    found
}
