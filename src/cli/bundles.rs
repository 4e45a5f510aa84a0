//! Fetching bundles, for the few commands that may use the network.

use anyhow::Result;

use super::mode::Mode;
use super::ui::{self, Exit};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::{problem, process};
use crate::package::Addons;
use crate::package::bundle::Bundle;

/// Fetches the pinned commits that the scope of `env` lacks. It tells of each failure, and the caller goes on
/// with the working versions before it passes the error on.
pub fn fetch_missing(env: &Env, registry: &Registry, mode: Mode) -> Result<()> {
    if mode.dry_run || env.var(process::IN_BACKGROUND).is_some() {
        return Ok(());
    }
    let (declared, mut result) = (Addons::load(env, registry).bundles, Ok(()));
    for bundle in Bundle::all_of(&declared).filter(|bundle| bundle.is_allowed(env)) {
        if bundle.pinned(env).is_some_and(|folder| !folder.is_dir()) {
            announce(bundle);
        }
        let fetched = bundle.fetch_pinned(env);
        if let Err(error) =
            fetched.and_then(|fetched| fetched.map_or(Ok(()), |mut version| version.keep()))
        {
            ui::warn(&problem::explain(&error));
            result = Err(Exit::Reported.into());
        }
    }
    result
}

/// A plain line, since git may ask for a password where a spinner would be.
pub fn announce(bundle: &Bundle) {
    if ui::is_interactive() {
        remark!("Fetching the bundle `{}`.", bundle.name);
    }
}
