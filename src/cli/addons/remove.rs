use anyhow::{Result, ensure};

use super::{edit_and_refresh, scoped};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::cli::mode::Mode;
use crate::cli::{choose, sync};
use crate::package::bundle::{self, BUNDLE};
use crate::package::{AddonFile, Part};
use crate::wiring::install::follow::with_followed;
use crate::wiring::plan::Record;
use crate::wiring::sync::{Purpose, Repository};

/// Take an add-on out of addons.toml and out of every agent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo remove db")]
pub struct Args {
    /// As NAME or KIND:NAME; one that is followed goes under `skip`
    name: String,
    /// Take it out of this repository's .agents/addons.toml
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, Args { name: label, project, mode }: Args) -> Result<()> {
    let registry = choose::registry(env);
    let scoped = &scoped(env, project)?;
    let (noun, name) =
        label.split_once(':').map_or((None, &*label), |(noun, name)| (Some(noun), name));
    let (verb, mut notes) = (if mode.dry_run { "would be" } else { "is" }, Vec::new());
    let is_bundle = noun.is_none_or(|noun| noun == BUNDLE.noun)
        && AddonFile::read(scoped)?.bundles().iter().any(|bundle| bundle.name == name);
    let names = if is_bundle { None } else { Some(&[name][..]) };
    let mut report = edit_and_refresh([env, scoped], &registry, mode, names, |file| {
        let mut declarations = file.declarations(name)?;
        declarations.retain(|declaration| noun.is_none_or(|noun| noun == declaration.kind.noun));
        for declaration in &declarations {
            file.withdraw(declaration)?;
        }
        let place = file.shown();
        if !declarations.is_empty() {
            notes.push(format!(
                "`{label}` {verb} taken out of {place}. An entry of that name that you wrote or changed in an agent stays."
            ));
        }
        let record = Record::load(env)?;
        let addons = if project {
            let (place, id) = sync::here(env)?;
            Repository::read(env, &registry, &place, &id, Purpose::Private(&record))?.addons
        } else {
            with_followed(file.addons(&registry), env, &registry, &record)
        };
        let is_it = |part: &Part| {
            !is_bundle && part.origin.is_followed() && part.is_among(std::slice::from_ref(&label))
        };
        if addons.parts.iter().any(is_it) {
            file.list("skip", &label)?;
            notes.push(format!(
                "`{label}` {verb} listed under `skip` in {place}. The original stays."
            ));
        }
        ensure!(
            !notes.is_empty(),
            Problem::new(
                format!("{place} has no add-on named `{label}`"),
                "`mnemo addons` lists them"
            )
        );
        Ok(())
    })?;
    // A project's other branches may still have it, so its versions go with `deinit`.
    if is_bundle && !project && !mode.dry_run && report.verdict().is_ok() {
        bundle::forget(env, Some(name))?;
    }
    report.notes.splice(..0, notes);
    report.finish()
}
