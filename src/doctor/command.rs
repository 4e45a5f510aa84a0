//! The commands in an agent's config: whether they are mnemo's, and where they lead.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Finding, warning};
use crate::agent::command::{Invocation, Job};
use crate::agent::spec::Moment;
use crate::base::env::{Env, Os};
use crate::base::fs;
use crate::edit::Item;
use crate::edit::config_file::value_in;
use crate::memory::Store;
use crate::package::placing::{Piece, is_named_mnemo};
use crate::wiring::install::{Wiring, program};

/// A command that runs mnemo for this agent, with mnemo's own words and no others.
pub fn ours(wiring: &Wiring, words: &[String]) -> Option<Invocation> {
    let command = Invocation::parse(words)?;
    let is_for_another = match &command.job {
        Job::Mcp { .. } => false,
        Job::Hook { agent, .. } => agent != wiring.spec.hook_id(),
        Job::Run { .. } | Job::Serve { .. } => true,
    };
    let is_mnemo =
        is_named_mnemo(&command.program) || program::leads_here(&wiring.env, &command.program);
    let leads_elsewhere = command.folders.home.is_some() || command.folders.path.is_some();
    if is_mnemo && !is_for_another && !leads_elsewhere { Some(command) } else { None }
}

/// The entry or the handlers that stand in a piece's place today.
pub fn values_in_file(piece: &Piece) -> Vec<Value> {
    match piece.item() {
        Some(Item::Entry { path, .. }) => Vec::from_iter(value_in(&piece.path, path)),
        _ => piece.handlers().into_iter().map(|handler| handler.value).collect(),
    }
}

pub fn in_file(wiring: &Wiring, piece: &Piece) -> Vec<Invocation> {
    let values = values_in_file(piece);
    values.iter().filter_map(|value| ours(wiring, &piece.command_in(value))).collect()
}

/// Whether a program's name needs nothing expanded, and means the same in every folder.
pub fn is_literal(program: &str) -> bool {
    Path::new(program).is_absolute() || !program.contains(['/', '\\'])
}

/// What a program started from a dock or a menu gets. On Windows that is the user's own PATH.
pub fn desktop_path(env: &Env) -> &str {
    match env.os {
        Os::Linux => "/usr/local/bin:/usr/bin:/bin",
        Os::Macos => "/usr/bin:/bin:/usr/sbin:/sbin",
        Os::Windows => env.var("PATH").unwrap_or_default(),
    }
}

/// The server's command and the end-of-turn hook's, which every choice of hooks has.
fn configured(wiring: &Wiring) -> Vec<Invocation> {
    let server = wiring.server_on_disk().and_then(|(_, words)| ours(wiring, &words));
    let hook = wiring.hook_for(Moment::Stop);
    server.into_iter().chain(hook.iter().flat_map(|piece| in_file(wiring, piece))).collect()
}

/// The data folder of the agent's commands, if it holds a store and is not the one that we use.
pub fn other_store(wiring: &Wiring) -> Option<PathBuf> {
    if wiring.project().is_some() {
        return None;
    }
    let (env, usual) = (&wiring.env, Env::bare(wiring.env.os, &wiring.env.home));
    configured(wiring).into_iter().find_map(|command| {
        let mut there = usual.clone();
        there.data_dir = command.folders.data_dir.unwrap_or(there.data_dir);
        let is_other = fs::real(&there.data_dir) != fs::real(&env.data_dir);
        if is_other && Store::path(&there).is_file() { Some(there.data_dir) } else { None }
    })
}

pub fn examine(wiring: &Wiring) -> Vec<Finding> {
    let (env, id) = (&wiring.env, &wiring.spec.id);
    let parted = other_store(wiring).map(|folder| {
        let (its, ours) = (env.show(&folder), env.show(&env.data_dir));
        let message = format!("it keeps its memories in {its}, while this shell uses {ours}");
        warning("command.other-store", message).at(&folder).fix(format!(
            "set MNEMO_DATA_DIR to its folder, or move it to this one with `mnemo setup refresh {id}`"
        ))
    });
    parted.into_iter().chain(findable(wiring)).map(|finding| finding.of(wiring.spec)).collect()
}

/// Whether the agent will find the command that was chosen.
fn findable(wiring: &Wiring) -> Option<Finding> {
    let (env, command) = (&wiring.env, &wiring.choices.program);
    let Some(found) = program::locate(env, command) else {
        let message = format!("this project's files run `{command}`, which your shell cannot find");
        let finding = warning("command.not-found", message).fix("put mnemo's folder on your PATH");
        return if is_literal(command) { Some(finding) } else { None };
    };
    // A project's files are shared, so they can hold nothing but the bare name.
    let chosen = wiring.project().is_none() && Path::new(command).is_relative();
    if !chosen || which::which_in(command, Some(desktop_path(env)), &env.home).is_ok() {
        return None;
    }
    let message =
        format!("it runs a bare `{command}`, which it will not find if started as a desktop app");
    let (id, found) = (&wiring.spec.id, env.show(&found));
    let fix =
        format!("start it from a shell, or run `mnemo setup refresh {id} --mnemo-bin {found}`");
    Some(warning("command.needs-shell", message).fix(fix))
}
