use anyhow::{Result, ensure};

use super::edit_and_refresh;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::cli::choose;
use crate::cli::mode::Mode;
use crate::wiring::install::follow::with_followed;
use crate::wiring::plan::Record;

/// Take an add-on out of addons.toml and out of every agent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo remove db")]
pub struct Args {
    /// As NAME or KIND:NAME; one that is followed goes under `skip`
    name: String,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, Args { name: label, mode }: Args) -> Result<()> {
    let registry = choose::registry(env);
    let (noun, name) =
        label.split_once(':').map_or((None, &*label), |(noun, name)| (Some(noun), name));
    let (verb, mut notes) = (if mode.dry_run { "would be" } else { "is" }, Vec::new());
    let mut report = edit_and_refresh(env, &registry, mode, Some(&[name]), |file| {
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
        let addons = with_followed(file.addons(&registry), env, &registry, &Record::load(env)?);
        if addons.parts.iter().any(|part| part.is_among(std::slice::from_ref(&label))) {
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
    report.notes.splice(..0, notes);
    report.finish()
}
