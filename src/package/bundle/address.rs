//! Where a bundle comes from. No error quotes an address, since it may hold a secret.

use std::path::Path;

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, redact, text};

const SCHEMES: &str = "https http ssh git file";

/// git must take it for a place, and never for an option or a program.
pub fn check(address: &str) -> Result<(), Problem> {
    let (scheme, rest) = address.split_once("://").unwrap_or(("file", address));
    let host = rest.split('/').next().unwrap_or_default();
    let names_a_helper = host.contains("::") && !host.contains('[');
    if !text::lists(SCHEMES, scheme)
        || names_a_helper
        || address.split_once("::").is_some_and(|(start, _)| !start.contains(['[', '/']))
        || host.split('@').any(|part| part.starts_with('-'))
        || address.contains(char::is_control)
    {
        return Err(Problem::new(
            "that is no address of a git repository",
            "give a folder, or an https, ssh, git or file address",
        ));
    }
    let user = host.rsplit_once('@').map_or("", |(user, _)| user);
    if user.contains(':') || redact::text(user) != user || rest.contains('?') {
        return Err(Problem::new(
            "the address has a password or a token in it",
            "leave that to git's credential helper, or use ssh",
        ));
    }
    Ok(())
}

/// By git's own rule, a colon before the first slash names a host.
fn is_folder(address: &str) -> bool {
    Path::new(address).is_absolute()
        || !address.split('/').next().is_some_and(|start| start.contains(':'))
}

/// A folder that was named on the command line must mean the same from any other.
pub fn spelt_for_the_file(env: &Env, address: &str) -> String {
    if !is_folder(address) || address.starts_with(['-', '~']) || Path::new(address).is_absolute() {
        return address.into();
    }
    let path = env.whole_path(address.as_ref());
    match &env.checkout {
        Some(checkout) => fs::slashed(&fs::relative(&checkout.root, &fs::real(&path))),
        None => env.portable(&path),
    }
}

/// A relative folder counts from the checkout's root, or else from the user's `addons.toml`.
pub fn for_git(env: &Env, address: &str) -> String {
    if !is_folder(address) {
        return address.into();
    }
    let start = env.checkout.as_ref().map_or(&env.config_dir, |checkout| &checkout.root);
    let path = address.strip_prefix("~/").map_or(start.join(address), |rest| env.home.join(rest));
    path.to_string_lossy().into()
}

pub fn last_name(address: &str) -> &str {
    let address = address.trim_end_matches(['/', '\\']).trim_end_matches(".git");
    address.rsplit(['/', '\\', ':']).find(|name| !name.is_empty()).unwrap_or_default()
}
