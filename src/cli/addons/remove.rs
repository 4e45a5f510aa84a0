use anyhow::{Result, ensure};

use super::edit_and_refresh;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::cli::choose;
use crate::cli::mode::Mode;

/// Take an add-on out of addons.toml and out of every agent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo remove db")]
pub struct Args {
    /// As `mnemo addons` lists it
    name: String,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, Args { name, mode }: Args) -> Result<()> {
    let registry = choose::registry(env);
    let mut note = String::new();
    let mut report = edit_and_refresh(env, &registry, mode, &[&name], |file| {
        let declarations = file.declarations(&name)?;
        let cause = format!("{} has no add-on named `{name}`", file.shown());
        ensure!(!declarations.is_empty(), Problem::new(cause, "`mnemo addons` lists them"));
        for declaration in &declarations {
            file.withdraw(declaration)?;
        }
        let verb = if mode.dry_run { "would be" } else { "is" };
        note = format!(
            "`{name}` {verb} taken out of {}. An entry of that name that you wrote or changed in an agent stays.",
            file.shown()
        );
        Ok(())
    })?;
    report.notes.insert(0, note);
    report.finish()
}
