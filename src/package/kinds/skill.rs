//! A skill: a folder with a `SKILL.md`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clap::{Args, FromArgMatches};
use walkdir::WalkDir;

use super::command::Command;
use super::expansions::{confined, shell_lines};
use super::manual;
use crate::agent::spec::{Commands, SkillFolders};
use crate::base::env::{Env, Os};
use crate::base::fs::{self, Tree};
use crate::base::problem::Problem;
use crate::base::text;
use crate::package::found::{Findings, Found, Holder};
use crate::package::part::{Body, Kind, Placement};
use crate::package::placing::{Content, Mirror, Piece, Surface, Target, texts};
use crate::package::prompt_file::{LONGEST_DESCRIPTION, PromptFile, read_text};
use crate::package::table::{Table, declare_path};

pub const MAIN_FILE: &str = "SKILL.md";
/// The fields by which a skill would get more, in another agent, than the user gave it there.
const GRANTS: [&str; 3] = ["allowed-tools", "hooks", "mcpServers"];
/// With one of these, some agents take a skill's folder for a plugin and start what that names.
const PLUGIN_FILES: [&str; 5] =
    [".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json", "mcp.json", ".lsp.json"];
/// How far below a repository's folder of skills one may lie.
const DEEPEST: usize = 3;

pub static SKILL: Kind = Kind {
    noun: "skill",
    label: "skill",
    heading: "skills",
    surface: Surface::Skill,
    spec_tables: &["skill", "commands"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        Ok(declare_path(env, &Arguments::from_arg_matches(matches)?.dir, Path::file_name))
    },
    read,
    find,
};

/// A skill, named after its folder
#[derive(Args)]
#[command(after_help = "Example:\n  mnemo add skill ~/dotfiles/skills/review")]
struct Arguments {
    /// The folder that holds its SKILL.md
    dir: PathBuf,
}

/// A folder of the user's.
struct Skill {
    path: PathBuf,
    file: PromptFile,
    /// Only the user may start it.
    is_manual: bool,
    /// Stricter agents would not load it as it is, even if it had a name.
    is_faulty: bool,
    has_name: bool,
    /// The lines of the files that would make it a plugin.
    plugin_lines: Vec<String>,
    /// Each further `SKILL.md` in a repository's, with its text. Some agents take it for a skill too.
    inner: Vec<(PathBuf, String)>,
    /// Read only if a copy is needed. `None` if it is unreadable or too large for one.
    tree: OnceLock<Option<Tree>>,
}

/// One that is nothing but this `SKILL.md`.
pub struct TextSkill {
    pub name: &'static str,
    pub text: &'static str,
}

fn read(_: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let path = table.path("skill", &["manual"])?;
    let main = path.join(MAIN_FILE);
    if !main.is_file() {
        let cause = format!("{} is no folder with a SKILL.md", table.env.show(&path));
        return Err(table.fault("path", &cause, "name the skill's folder"));
    }
    table.require_readable("skill", &main)?;
    let mut file = PromptFile::read(&main, "")
        .map_err(|cause| table.unfit("skill", &main, &cause, "mend it"))?;
    let text = table.with_bundles_folders(&file.text);
    // No agent would put the folder in by itself.
    file.is_lax |= text != file.text;
    file.text = text;
    let is_sound = |field| {
        let text = file.fields.get(field).and_then(|value| value.as_str());
        text.is_some_and(|text| (1..=LONGEST_DESCRIPTION).contains(&text.trim().chars().count()))
    };
    let (is_faulty, has_name) =
        (file.is_lax || main.is_symlink() || !is_sound("description"), is_sound("name"));
    let is_manual = table.flag("manual")? || file.is_true(manual::FLAG);
    let mut plugin_lines = Vec::new();
    for name in PLUGIN_FILES {
        let file = path.join(name);
        if table.env.checkout.is_some() && file.is_file() && table.env.may_read(&file) {
            let (text, _) =
                read_text(&file).map_err(|cause| table.unfit("skill", &file, &cause, "mend it"))?;
            plugin_lines.push(format!("brings {name}: {}", text::squeeze(&text)));
        }
    }
    let mut inner = Vec::new();
    if table.env.checkout.is_some() {
        for file in inner_files(table.env, &path) {
            let (text, _) =
                read_text(&file).map_err(|cause| table.unfit("skill", &file, &cause, "mend it"))?;
            inner.push((file.strip_prefix(&path).unwrap_or(&file).to_owned(), text));
        }
    }
    Ok(Arc::new(Skill {
        inner,
        path,
        file,
        is_manual,
        is_faulty,
        has_name,
        plugin_lines,
        tree: OnceLock::new(),
    }))
}

/// The `SKILL.md` of each folder within a skill.
fn inner_files(env: &Env, skill: &Path) -> Vec<PathBuf> {
    let all = WalkDir::new(skill).follow_links(true).sort_by_file_name().into_iter();
    let readable = all.filter_entry(|entry| !entry.path_is_symlink() || env.may_read(entry.path()));
    // What cannot be listed cannot be copied either.
    let named =
        readable.flatten().filter(|entry| entry.depth() > 1 && entry.file_name() == MAIN_FILE);
    named
        .map(walkdir::DirEntry::into_path)
        .filter(|file| file.is_file() && env.may_read(file))
        .collect()
}

/// The agent's folders of skills beside the shared one, each with whether it needs a copy.
fn further_folders(target: &Target) -> Vec<(PathBuf, bool)> {
    let places = target.spec.skill.iter();
    let named =
        places.flat_map(|places| [(&places.link, needs_copies(target)), (&places.copy, true)]);
    named.filter_map(|(folder, as_copy)| Some((target.path(folder.as_ref()?)?, as_copy))).collect()
}

/// Windows allows links only to administrators and developers. In a repository, a link would show what a pull
/// brings before anyone has approved it.
fn needs_copies(target: &Target) -> bool {
    target.env.os == Os::Windows || target.is_in_repository()
}

impl Body for Skill {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        let Some(places) = &target.spec.skill else { return target.cannot("it has no skills") };
        let (mut folders, mut losses) = (further_folders(target), Vec::new());
        if self.is_manual {
            if !manual::is_kept(target) {
                let command = self.as_command(target);
                if self.is_borrowed(target) {
                    return Ok(command.unwrap_or_default());
                } else if let Some(command) = command {
                    return Ok(command);
                }
            }
            let Some(own) = manual::own_folder(target) else {
                return target
                    .cannot("it reads only the skills that other agents' models can start too");
            };
            losses = manual::losses(target, "its model can start any skill")?;
            folders = vec![(own, needs_copies(target) || places.copy.is_some())];
        } else if target.is_in_repository() {
            let Some(folder) = self.folder_in_repository(target) else {
                return target.cannot("mnemo knows no folder for a project's skills in it");
            };
            folders = vec![(folder, true)];
        } else if folders.is_empty()
            || !target.shared_skills().join(target.name).starts_with(&self.path)
        {
            folders.insert(0, (target.shared_skills(), needs_copies(target)));
        }
        if is_foreign(target) && self.file.fields.contains_key("hooks") {
            losses.push("its hooks".into());
        }
        let changes = self.changes(target);
        let mut pieces = Vec::new();
        for (folder, needs_copy) in folders {
            let mut mirror = Mirror::of(self.path.clone(), needs_copy || !changes.is_empty());
            mirror.goes_with_source = is_foreign(target);
            if mirror.as_copy {
                // A bundle lies outside the checkout, and has no links.
                let admits =
                    |path: &Path| target.origin.bundle().is_some() || target.env.may_read(path);
                let read = || match &target.env.checkout {
                    Some(_) => Tree::in_repository(&self.path, &admits),
                    None => Tree::read(&self.path),
                };
                let Some(tree) = self.tree.get_or_init(|| read().ok()) else {
                    return target.cannot("it needs a copy, and the folder is unreadable or has more than 2,000 files or 64 MB");
                };
                mirror.copy(tree, changes.clone());
            }
            pieces.push(target.folder_piece(folder.join(target.name), Content::Mirror(mirror)));
        }
        Ok(Placement { pieces, losses })
    }

    fn content(&self) -> String {
        format!("{}\n{}", self.file.description(), self.file.text)
    }

    fn can_be_borrowed(&self, by: &Target) -> bool {
        let needs_no_name = by.spec.skill.as_ref().is_some_and(|skills| skills.names_by_folder);
        if self.is_manual {
            manual::is_kept(by)
        } else {
            !self.is_faulty && (self.has_name || needs_no_name)
        }
    }

    fn programs(&self) -> Vec<String> {
        let texts = [&self.file.text].into_iter().chain(self.inner.iter().map(|(_, text)| text));
        texts.flat_map(|text| shell_lines(text)).chain(self.plugin_lines.clone()).collect()
    }

    fn seen_unmarked(&self, by: &Target, others: &[Piece]) -> Vec<String> {
        let mut written = self.file.fields.clone();
        written.extend(manual::usual_mark());
        let original = if self.file.is_true(manual::FLAG) { &written } else { &self.file.fields };
        let is_seen = (self.is_borrowed(by)
            && !manual::heeds(by, original)
            && !manual::is_marked(by, &self.path))
            || (!others.is_empty() && !manual::heeds(by, &written));
        if self.is_manual && is_seen { vec![self.name(by)] } else { Vec::new() }
    }

    fn sources(&self) -> Vec<PathBuf> {
        let copied = self
            .tree
            .get()
            .into_iter()
            .flatten()
            .flat_map(Tree::files)
            // A new file shows in its folder.
            .flat_map(|file| file.ancestors())
            .map(|file| self.path.join(file));
        [self.path.clone(), self.path.join(MAIN_FILE)].into_iter().chain(copied).collect()
    }
}

impl Skill {
    /// As the agent knows it.
    fn name(&self, target: &Target) -> String {
        self.file.line("name").unwrap_or_else(|| target.name.into())
    }

    /// The one that most agents share, unless the original lies there.
    fn folder_in_repository(&self, target: &Target) -> Option<PathBuf> {
        let shared = target.shared_skills();
        let mut folders = target.spec.skill.iter().flat_map(|places| &places.reads);
        let is_read = folders.any(|folder| target.path(folder).as_ref() == Some(&shared));
        let is_taken = target.env.real(&shared.join(target.name)) == target.env.real(&self.path);
        if is_read && !is_taken { Some(shared) } else { manual::own_folder(target) }
    }

    /// Whether the agent reads the original, in another agent's folder.
    fn is_borrowed(&self, target: &Target) -> bool {
        let place = target.origin.place().unwrap_or_else(|| self.path.clone());
        let folders = target.spec.skill.iter().flat_map(|places| &places.reads);
        folders.filter_map(|folder| target.path(folder)).any(|folder| place.starts_with(folder))
    }

    /// The files that differ from the source's in this agent. With any, it gets a copy.
    fn changes(&self, target: &Target) -> BTreeMap<PathBuf, String> {
        let (mut file, mut changes) = (self.file.clone(), BTreeMap::new());
        if is_foreign(target) {
            file.fields.retain(|field, _| !GRANTS.contains(&field.as_str()));
        }
        if target.is_in_repository() || target.origin.bundle().is_some() {
            file.text = confined(target.env, &file.text);
            for (path, text) in &self.inner {
                let confined = confined(target.env, text);
                if confined != *text {
                    changes.insert(path.clone(), confined);
                }
            }
        }
        if self.is_manual {
            file.fields.extend(manual::front_matter(target));
            changes.extend(manual::file(target, Some(&self.path)));
        }
        if self.is_faulty
            || !self.has_name
            || file.fields != self.file.fields
            || file.text != self.file.text
        {
            file.fields.insert("name".into(), self.name(target).into());
            file.fields.insert("description".into(), self.file.description().into());
            changes.insert(MAIN_FILE.into(), file.to_markdown());
        }
        changes
    }

    /// A command is the user's to start in any agent.
    fn as_command(&self, target: &Target) -> Option<Placement> {
        if target.env.is_sharing() && target.origin.bundle().is_some() {
            // A committed file cannot name the bundle's folder, so only a skill with no other files fits.
            let is_alone = fs::list(&self.path).is_ok_and(|files| files.len() == 1);
            let command = Command::new(self.path.clone(), self.file.clone(), &Commands::usual());
            return if is_alone { command.as_file(target) } else { None };
        }
        let mut file = self.file.clone();
        file.text +=
            &format!("\n\nThe files that this names are in {}.", target.env.portable(&self.path));
        Command::new(self.path.clone(), file, &Commands::usual()).as_file(target)
    }
}

/// Whether the user did not declare it for every agent.
fn is_foreign(target: &Target) -> bool {
    target.origin.is_followed() || target.is_in_repository()
}

impl TextSkill {
    /// As a file of its own, in a folder of skills.
    pub fn in_folder(&self, skills: &Path) -> Piece {
        Piece::new(
            skills.join(self.name).join(MAIN_FILE),
            Surface::Skill,
            texts::markdown(self.text.into()),
        )
    }
}

impl Body for TextSkill {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        if target.spec.skill.is_none() || target.project.is_some() {
            return Ok(Placement::default());
        }
        let shared = target.shared_skills();
        let mut pieces = vec![self.in_folder(&shared)];
        for (folder, as_copy) in further_folders(target) {
            let link = Content::Link(shared.join(self.name));
            pieces.push(if as_copy {
                self.in_folder(&folder)
            } else {
                target.folder_piece(folder.join(self.name), link)
            });
        }
        Ok(pieces.into())
    }
}

fn find(target: &Target, findings: &mut Findings) {
    let Some(places) = &target.spec.skill else { return };
    let mut own = Vec::from_iter(further_folders(target).into_iter().map(|(folder, _)| folder));
    if own.is_empty() && !target.is_in_repository() {
        own.push(target.shared_skills());
    }
    own.extend(places.own.iter().filter_map(|folder| target.path(folder)));
    own.dedup();
    let borrowed =
        places.reads.iter().filter_map(|folder| Some((target.path(folder)?, Holder::Borrowed)));
    for (folder, holder) in own.into_iter().map(|folder| (folder, Holder::Own)).chain(borrowed) {
        in_folder(target, places, findings, &folder, holder, 1);
    }
}

fn in_folder(
    target: &Target,
    places: &SkillFolders,
    findings: &mut Findings,
    folder: &Path,
    holder: Holder,
    depth: usize,
) {
    for place in findings.list(target.env, folder) {
        let main = place.join(MAIN_FILE);
        // A link that leads nowhere is still a skill, and one that cannot be read.
        if main.symlink_metadata().is_err() && place.exists() {
            findings.look_at(target.env, &main);
            if target.is_in_repository()
                && depth < DEEPEST
                && place.is_dir()
                && (places.nested || holder != Holder::Borrowed)
            {
                let holder = if places.nested { holder } else { Holder::Unloaded };
                in_folder(target, places, findings, &place, holder, depth + 1);
            }
            continue;
        }
        let source = if place.is_symlink() { fs::real(&place) } else { place.clone() };
        let mut found = Found::at(
            target.env,
            &place.file_name().unwrap_or_default().to_string_lossy(),
            &source,
        );
        let mark = places.manual.as_ref().and_then(|manual| manual.file.as_ref());
        findings.looked_at.extend(mark.map(|file| place.join(file)));
        if manual::is_marked(target, &place) {
            found = found.with("manual", true);
        }
        findings.found.push(Found { place, holder, ..found });
    }
}
