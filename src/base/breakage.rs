//! What has stopped working where nobody was looking. The next session start tells the user, once.

use std::path::Path;

use anyhow::{Error, Result};
use serde::{Deserialize, Serialize};

use super::env::Env;
use super::{problem, record, redact, text};

const FILE: &str = "breakages.json";
const VERSION: u32 = 1;
/// Of a cause, in characters.
const LONGEST_CAUSE: usize = 400;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Breakages {
    breakages: Vec<Breakage>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Breakage {
    command: String,
    checkout: Option<String>,
    cause: String,
    told: bool,
}

impl Breakage {
    fn is_of(&self, command: &str, checkout: Option<&Path>) -> bool {
        self.command == command && self.checkout.as_deref().map(Path::new) == checkout
    }
}

/// Notes why some work failed, or with no cause that it works again. The work is known by the
/// `command` that the user should run, such as `sync`, and by the `checkout` if it concerns only one.
pub fn note(env: &Env, command: &str, checkout: Option<&Path>, cause: Option<&str>) -> Result<()> {
    let cause = cause.map(tidy);
    change(env, |all| {
        let is_it = |known: &Breakage| known.is_of(command, checkout);
        all.retain(|known| !is_it(known) || Some(&known.cause) == cause.as_ref());
        if let Some(cause) = cause.clone()
            && !all.iter().any(is_it)
        {
            let checkout = checkout.map(|tree| tree.to_string_lossy().into_owned());
            all.push(Breakage { command: command.into(), checkout, cause, told: false });
        }
    })
}

/// For a command that ran in the background. Its success leaves what it has noted itself.
pub fn note_exit(
    env: &Env,
    command: &str,
    checkout: Option<&Path>,
    error: Option<&Error>,
) -> Result<()> {
    const FAILED: &str = "work in the background failed";
    match error {
        Some(error) => {
            note(env, command, checkout, Some(&format!("{FAILED}: {}", problem::explain(error))))
        }
        None => change(env, |all| {
            all.retain(|known| {
                !(known.is_of(command, checkout) && known.cause.starts_with(FAILED))
            });
        }),
    }
}

/// A line for each that the user has yet to hear of, in this checkout. They then count as told.
pub fn take_news(env: &Env, checkout: Option<&Path>) -> Result<Vec<String>> {
    change(env, |all| {
        let mut lines = Vec::new();
        for known in all {
            let is_here = known.checkout.as_ref().is_none_or(|its| Some(its.as_ref()) == checkout);
            if is_here && !known.told {
                known.told = true;
                lines.push(line(&known.command, &known.cause));
            }
        }
        lines
    })
}

pub fn line(command: &str, cause: &str) -> String {
    format!("mnemo: {}. Run `mnemo {command}`.", tidy(cause).trim_end_matches('.'))
}

/// A cause may quote a file, and in some agents it reaches the user through the model.
fn tidy(cause: &str) -> String {
    text::clip(&text::one_line(&redact::text(cause)), LONGEST_CAUSE)
}

/// Mostly there is nothing to change, and then nothing is locked or written.
fn change<T>(env: &Env, edit: impl Fn(&mut Vec<Breakage>) -> T) -> Result<T> {
    let edited = || -> Result<(T, Option<Breakages>)> {
        let before: Breakages = record::load(env, FILE, VERSION)?;
        let mut after = before.clone();
        let result = edit(&mut after.breakages);
        Ok((result, if after == before { None } else { Some(after) }))
    };
    if let (result, None) = edited()? {
        return Ok(result);
    }
    let _lock = env.lock("breakages")?;
    let (result, after) = edited()?;
    after.map_or(Ok(()), |after| record::save(env, FILE, VERSION, &after))?;
    Ok(result)
}
