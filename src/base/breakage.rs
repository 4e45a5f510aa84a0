//! What has stopped working where nobody was looking. The next session start tells the user, once.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::env::Env;
use super::{record, redact, text};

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

/// Notes why some work failed, or with no cause that it works again. The work is known by the
/// `command` that the user should run, such as `sync`, and by the `checkout` if it concerns only one.
pub fn note(env: &Env, command: &str, checkout: Option<&Path>, cause: Option<&str>) -> Result<()> {
    let checkout = checkout.map(|tree| tree.to_string_lossy().into_owned());
    let cause = cause.map(tidy);
    change(env, |all| {
        let is_it = |known: &Breakage| known.command == command && known.checkout == checkout;
        all.retain(|known| !is_it(known) || Some(&known.cause) == cause.as_ref());
        if let Some(cause) = cause.clone()
            && !all.iter().any(is_it)
        {
            let (command, checkout) = (command.into(), checkout.clone());
            all.push(Breakage { command, checkout, cause, told: false });
        }
    })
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
