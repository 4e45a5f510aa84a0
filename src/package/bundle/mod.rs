//! A bundle: parts from a git repository, pinned to one commit.

mod address;
mod commands;
mod contents;
mod fetch;
mod git;
mod store;

use std::sync::Arc;

use clap::{Args, FromArgMatches};
use serde_json::json;

use super::approvals::Approvals;
use super::found::plain_name;
use super::part::{Body, Kind, Parsed, Part, Placement};
use super::placing::{Surface, Target};
use super::{Programs, Table};
use crate::agent::spec::stays_inside;
use crate::base::env::Env;
use crate::base::problem::Problem;

pub use contents::Contents;
pub use store::{Fetched, forget};

/// It is declared and approved like a part, but no agent holds one. So it is not among the `KINDS`.
pub static BUNDLE: Kind = Kind {
    noun: "bundle",
    label: "bundle",
    heading: "bundles",
    surface: Surface::Kind("bundle"),
    spec_tables: &[],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        let Arguments { url, reference, subfolder, name } = Arguments::from_arg_matches(matches)?;
        let git = address::spelt_for_the_file(env, &url);
        let subfolder = subfolder.as_deref().map(plain_folder).filter(|folder| !folder.is_empty());
        let last = address::last_name(subfolder.unwrap_or(&git));
        let name = name.unwrap_or_else(|| plain_name(last));
        Ok((name, json!({ "git": git, "ref": reference, "subfolder": subfolder })))
    },
    read,
    find: |_, _| {},
};

/// A skill, a folder of skills or a plugin from a git repository
#[derive(Args)]
#[command(
    after_help = "Example:\n  mnemo add bundle https://git.example.com/team/house --ref main"
)]
struct Arguments {
    /// Its address, as for `git clone`
    url: String,
    /// The branch, tag or commit to follow [default: its main branch]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Only this folder of the repository
    #[arg(long, value_name = "DIR")]
    subfolder: Option<String>,
    /// What to call it [default: as that folder or the repository]
    #[arg(long)]
    name: Option<String>,
}

#[derive(Clone)]
pub struct Bundle {
    pub name: String,
    pub git: String,
    pub reference: Option<String>,
    /// `None` until `add` or `update` has pinned it.
    pub commit: Option<String>,
    /// Empty for the whole repository.
    pub subfolder: String,
}

fn read(name: &str, table: &Table) -> Parsed {
    table.allow_only("bundle", &["git", "ref", "commit", "subfolder", "agents"])?;
    let git = table.required("git", table.text("git")?)?;
    address::check(&git).map_err(|Problem { cause, hint }| table.fault("git", &cause, &hint))?;
    let checked = |key, expected, is_sound: fn(&str) -> bool| {
        table.read(key, expected, |item| {
            item.as_str().filter(|text| is_sound(text)).map(String::from)
        })
    };
    let reference = checked("ref", "a branch, a tag or a commit", |name| {
        name.starts_with(|c| c != '-' && c != '+')
            && !name.contains(|c: char| c.is_control() || " :*?[\\^~".contains(c))
    })?;
    let commit = checked("commit", "the 40 digits of a commit", |id| {
        id.len() == 40 && id.bytes().all(|digit| digit.is_ascii_hexdigit())
    })?;
    let subfolder = checked("subfolder", "a folder within the repository", |folder| {
        let folder = plain_folder(folder);
        folder.is_empty() || (stays_inside(folder) && !folder.contains(char::is_control))
    })?;
    let subfolder = plain_folder(&subfolder.unwrap_or_default()).into();
    Ok(Arc::new(Bundle { name: name.into(), git, reference, commit, subfolder }))
}

fn plain_folder(folder: &str) -> &str {
    if folder == "." { "" } else { folder.trim_start_matches("./").trim_end_matches('/') }
}

impl Body for Bundle {
    fn place(&self, _: &Target) -> Result<Placement, Problem> {
        Ok(Placement::default())
    }

    /// Without the pin, since the programs that a commit brings are approved one by one.
    fn programs(&self) -> Vec<String> {
        vec![format!("fetches {}", self.git)]
    }
}

impl Bundle {
    /// As `KIND:NAME`.
    pub fn label(&self) -> String {
        format!("{}:{}", BUNDLE.noun, self.name)
    }

    /// The user's own needs no approval to be fetched and read. Approvals that cannot be read allow nothing.
    pub fn is_allowed(&self, env: &Env) -> bool {
        env.checkout.is_none()
            || Approvals::load(env).is_ok_and(|given| given.has(&self.label(), &self.request()))
    }

    /// For one that the user has asked for by name.
    pub fn allow(&self, env: &Env) -> anyhow::Result<()> {
        if self.is_allowed(env) {
            return Ok(());
        }
        Approvals::change(env, |approvals| approvals.add(&self.label(), &self.request()))
    }

    pub fn has_the_source_of(&self, other: &Bundle) -> bool {
        (&self.git, &self.reference, &self.subfolder)
            == (&other.git, &other.reference, &other.subfolder)
    }

    fn request(&self) -> Programs {
        Programs { lines: self.programs(), files: Vec::new() }
    }

    pub fn all_of(parts: &[Part]) -> impl Iterator<Item = &Bundle> {
        parts.iter().filter_map(Part::body_as)
    }
}
