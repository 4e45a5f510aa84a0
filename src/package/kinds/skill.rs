//! A skill: a folder with a `SKILL.md`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, FromArgMatches};

use crate::base::env::Os;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::package::part::{Body, Found, Kind};
use crate::package::placing::{Content, Mirror, Piece, Surface, Target, texts};
use crate::package::table::{Table, declare_path};

pub static SKILL: Kind = Kind {
    noun: "skill",
    surface: Surface::Skill,
    spec_tables: &["skill"],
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
    /// `None` if it is unreadable or too large, which matters only to an agent that needs a copy.
    digest: Option<String>,
}

/// One that is nothing but this `SKILL.md`.
pub struct TextSkill {
    pub name: &'static str,
    pub text: &'static str,
}

fn read(_: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let (path, shown) = table.only_path("skill")?;
    if !path.join("SKILL.md").is_file() {
        let cause = format!("{shown} is no folder with a SKILL.md");
        return Err(table.fault("path", &cause, "name the skill's folder"));
    }
    Ok(Arc::new(Skill { digest: fs::tree_digest(&path).ok(), path }))
}

/// The agent's folders of skills beside the shared one, each with whether it needs a copy.
fn further_folders(target: &Target) -> Vec<(PathBuf, bool)> {
    let places = target.spec.skill.iter();
    let named =
        places.flat_map(|places| [(&places.link, needs_copies(target)), (&places.copy, true)]);
    named.filter_map(|(folder, as_copy)| Some((target.path(folder.as_ref()?)?, as_copy))).collect()
}

/// Windows allows links only to administrators and developers.
fn needs_copies(target: &Target) -> bool {
    target.env.os == Os::Windows
}

impl Body for Skill {
    fn place(&self, target: &Target) -> Result<Vec<Piece>, Problem> {
        if target.spec.skill.is_none() {
            return target.cannot("it has no skills");
        }
        let mut folders = vec![(target.shared_skills(), needs_copies(target))];
        folders.extend(further_folders(target));
        if self.digest.is_none() && folders.iter().any(|(_, as_copy)| *as_copy) {
            return target.cannot(
                "it needs a copy, and the folder is unreadable or has more than 2,000 files or 64 MB",
            );
        }
        let mirror = |(folder, as_copy): (PathBuf, bool)| {
            let mirror = Mirror { source: self.path.clone(), digest: self.digest.clone(), as_copy };
            Piece::with(folder.join(target.name), Surface::Skill, Content::Mirror(mirror))
        };
        Ok(folders.into_iter().map(mirror).collect())
    }
}

impl TextSkill {
    /// As a file of its own, in a folder of skills.
    pub fn in_folder(&self, skills: &Path) -> Piece {
        let file = skills.join(self.name).join("SKILL.md");
        Piece::new(file, Surface::Skill, texts::markdown(self.text.into()))
    }
}

impl Body for TextSkill {
    fn place(&self, target: &Target) -> Result<Vec<Piece>, Problem> {
        if target.spec.skill.is_none() || target.project.is_some() {
            return Ok(Vec::new());
        }
        let shared = target.shared_skills();
        let mut pieces = vec![self.in_folder(&shared)];
        for (folder, as_copy) in further_folders(target) {
            let link = Content::Link(shared.join(self.name));
            pieces.push(if as_copy {
                self.in_folder(&folder)
            } else {
                Piece::with(folder.join(self.name), Surface::Skill, link)
            });
        }
        Ok(pieces)
    }
}

/// What cannot be read is not on offer.
fn find(target: &Target) -> Vec<Found> {
    let Some(places) = &target.spec.skill else { return Vec::new() };
    let mut folders = Vec::from_iter(further_folders(target).into_iter().map(|(folder, _)| folder));
    if folders.is_empty() {
        folders.push(target.shared_skills());
    }
    folders.extend(places.own.iter().filter_map(|folder| target.path(folder)));
    let skills = folders.iter().flat_map(|folder| fs::list(folder).unwrap_or_default());
    let found = |skill: PathBuf| {
        let source = if skill.is_symlink() { fs::real(&skill) } else { skill.clone() };
        let found = Found::at(target.env, skill.file_name()?.to_str()?, &source);
        Some(Found { content: fs::tree_digest(&skill).unwrap_or(found.content.clone()), ..found })
    };
    skills.filter(|skill| skill.join("SKILL.md").is_file()).filter_map(found).collect()
}
