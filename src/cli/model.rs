use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::change::Consent;
use super::{progress, prompt, ui};
use crate::base::env::Env;
use crate::base::{problem, text};
use crate::memory::Store;
use crate::memory::embedding::{self, Embedder, NAME, Source};

/// Install the optional model that finds memories by meaning
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo model install")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    _consent: Consent,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download it (91 MB), or repair it, and give every memory its vector
    #[command(after_help = "Example:\n  mnemo model install --from ~/all-MiniLM-L6-v2")]
    Install {
        /// Copy model.safetensors and vocab.txt from this folder, without the network
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Say whether it is installed and whole
    #[command(after_help = "Example:\n  mnemo model status")]
    Status,
    /// Delete it and its vectors; memories stay
    #[command(after_help = "Example:\n  mnemo model remove")]
    Remove,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    match args.action.unwrap_or(Action::Status) {
        Action::Install { from } => {
            let folder = from.map(|folder| Source::Folder(env.cwd.join(folder)));
            install(env, &folder.unwrap_or_else(|| Source::hub(env)))?;
        }
        Action::Status => {}
        Action::Remove => {
            let removed = embedding::remove(env)?;
            if Store::path(env).exists() {
                Store::open(env)?.remove_vectors()?;
            }
            if removed && !args.json {
                say!("Removed {NAME}. Memories are found by their words alone.");
                return Ok(());
            }
        }
    }
    status(env, args.json)
}

/// For the end of an interactive setup, which a failure here does not undo.
pub fn offer(env: &Env) {
    if embedding::is_there(env) {
        return;
    }
    remark!("\nAn optional model finds memories by meaning too. It runs on this machine.");
    let question = format!("Download {NAME} ({} MB) from Hugging Face?", megabytes());
    if !prompt::no_or_yes(&question).unwrap_or(false) {
        return remark!("To get it later, run `mnemo model install`.");
    }
    if let Err(error) = install(env, &Source::hub(env)).and_then(|()| status(env, false)) {
        ui::warn(&problem::explain(&error));
    }
}

fn install(env: &Env, source: &Source) -> Result<()> {
    let bar =
        progress::bar(embedding::BYTES, "Fetching {bar:30} {decimal_bytes}/{decimal_total_bytes}")?;
    let installed = embedding::install(env, source, |bytes| bar.inc(bytes));
    bar.finish_and_clear();
    installed?;
    if Store::path(env).exists() {
        let embedder = Embedder::open(env)?.context("the model was removed meanwhile")?;
        make_all_vectors(&Store::open(env)?, &embedder)?;
    }
    Ok(())
}

/// For a command that has stored many memories, which a failure here does not undo.
pub fn catch_up(env: &Env, store: &Store) {
    if let Ok(Some(embedder)) = Embedder::open(env)
        && let Err(error) = make_all_vectors(store, &embedder)
    {
        ui::warn(&problem::explain(&error));
    }
}

/// It may be interrupted at any time: hooks catch up with what is left.
fn make_all_vectors(store: &Store, embedder: &Embedder) -> Result<()> {
    let ids = store.without_vectors(None)?;
    let bar = progress::bar(ids.len() as u64, "Making vectors {bar:30} {pos}/{len}, {eta} left")?;
    let made = store.make_vectors(embedder, &ids, |done| {
        bar.set_position(done as u64);
        true
    });
    bar.finish_and_clear();
    made
}

fn status(env: &Env, json: bool) -> Result<()> {
    let folder = embedding::folder(env);
    let (state, fault) = match embedding::verify(env) {
        _ if !embedding::is_there(env) => ("absent", None),
        Err(error) => ("damaged", Some(problem::explain(&error))),
        Ok(()) => ("installed", None),
    };
    let store = Store::open_read_only(env)?;
    let (vectors, waiting) = (store.count_vectors()?, store.without_vectors(None)?.len());
    if json {
        ui::json(&json!({
            "name": NAME, "state": state, "problem": fault, "folder": folder.to_string_lossy(),
            "bytes": embedding::BYTES, "vectors": vectors, "without_vector": waiting,
        }))?;
    } else if !embedding::is_there(env) {
        say!("No model is installed, so memories are found by their words alone.");
        say!("`mnemo model install` downloads {NAME} ({} MB).", megabytes());
    } else if let Some(fault) = &fault {
        say!("{}", ui::hang("", &format!("{NAME} is damaged, so words decide alone: {fault}")));
    } else {
        say!("{NAME} is installed in {} ({} MB).", env.show(&folder), megabytes());
        say!("{} a vector.", text::count(vectors, "memory has", "memories have"));
        if waiting > 0 {
            say!("`mnemo model install` makes the other {waiting} now.");
        }
    }
    if fault.is_some() { Err(ui::Exit::Reported.into()) } else { Ok(()) }
}

fn megabytes() -> u64 {
    embedding::BYTES / 1_000_000
}
