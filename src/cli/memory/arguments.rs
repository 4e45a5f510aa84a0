//! The arguments that several commands take.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::agent::spec::Registry;
use crate::base::env::{DAY, Env};
use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::cli::ui::Exit;
use crate::memory::{Audience, Filter, MemoryId, Store, Time};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only this type
    #[arg(long = "type", value_name = "TYPE")]
    category: Option<String>,
    /// Only memories with all of these tags
    #[arg(long, alias = "tag", value_name = "TAG,...")]
    tags: Vec<String>,
    /// Only this topic key
    #[arg(long, alias = "topic-key", value_name = "KEY")]
    topic: Option<String>,
    /// Only what this agent saved, by id or alias (`cli` for you)
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Only personal memories
    #[arg(long)]
    personal: bool,
    /// Only what changed since a date in UTC, or within an age such as 12h, 3d or 2w
    #[arg(long, value_name = "WHEN", value_parser = Since::parse)]
    since: Option<Since>,
}

impl Filters {
    pub fn into_filter(self, env: &Env) -> Filter {
        let Filters { category, tags, topic, agent, personal, since } = self;
        let (agent, agent_aliases) = agent.map(|name| agent_names(env, name)).unzip();
        Filter {
            category,
            tags,
            topic_key: topic,
            agent,
            agent_aliases: agent_aliases.unwrap_or_default(),
            audience: if personal { Some(Audience::Personal) } else { None },
            since: since.map(|since| since.time(env)),
        }
    }
}

/// An agent's id and its aliases. A name that no spec has, such as `cli`, stands for itself.
pub fn agent_names(env: &Env, name: String) -> (String, Vec<String>) {
    match Registry::load(env).named(&name) {
        Some(spec) => (spec.id.clone(), spec.aliases.clone()),
        None => (name, Vec::new()),
    }
}

/// A memory's number, with or without its `#`.
pub fn id(text: &str) -> Result<MemoryId, &'static str> {
    text.trim_start_matches('#')
        .parse()
        .map(MemoryId)
        .map_err(|_| "give a memory's number, as `mnemo list` shows it")
}

/// A time, or how long ago it was.
#[derive(Clone, Copy)]
enum Since {
    Time(Time),
    SecondsAgo(i64),
}

impl Since {
    fn parse(text: &str) -> Result<Since, &'static str> {
        let units = [('m', 60), ('h', 60 * 60), ('d', DAY), ('w', 7 * DAY)];
        let seconds = units.iter().find_map(|&(unit, seconds)| {
            Some(i64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * seconds)
        });
        let time = Time::try_from(text.to_owned()).or(format!("{text}T00:00:00").try_into());
        (seconds.map(Since::SecondsAgo).or(time.ok().map(Since::Time)))
            .ok_or("give a date such as 2027-01-15, or an age such as 30m, 12h, 3d or 2w")
    }

    fn time(self, env: &Env) -> Time {
        match self {
            Since::Time(time) => time,
            Since::SecondsAgo(seconds) => Time(env.now() - seconds),
        }
    }
}

/// The content as given, or from standard input if it is `-` or missing.
pub fn content(given: Option<String>) -> Result<String> {
    let missing = Problem::new(
        "the content is missing",
        "give it after the title, as in `mnemo save 'Staging port' 'It is 7341.'`, or pipe it in",
    );
    ensure!(given.is_some() || !io::stdin().is_terminal(), Exit::Usage(missing));
    if let Some(content) = given.filter(|content| content != "-") {
        return Ok(content);
    }
    let bytes =
        stdin(fs::MB, Problem::new("this memory is over the limit of 64 KB", "shorten it"))?;
    Ok(text::decode(&bytes).context("cannot read standard input")?.into())
}

pub fn stdin(limit: u64, too_long: Problem) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().take(limit + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    ensure!(bytes.len() as u64 <= limit, too_long);
    Ok(bytes)
}

/// Where an export or a backup goes: never over a file that mnemo works with.
pub fn destination(env: &Env, file: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(file)?;
    let (real, store) = (fs::resolve(&path)?, fs::resolve(&Store::path(env))?);
    let suffix =
        real.as_os_str().as_encoded_bytes().strip_prefix(store.as_os_str().as_encoded_bytes());
    let refusal = |why: &str, hint| Problem::new(format!("{} {why}", env.show(&path)), hint);
    let is_store = matches!(suffix, Some(b"" | b"-wal" | b"-shm"));
    ensure!(!is_store, refusal("is the store itself", "name another file"));
    ensure!(real.is_file() || !real.exists(), refusal("is not a plain file", "name one"));
    let is_among = |folder: &Path| real.parent() == Some(&fs::real(folder));
    let is_record =
        real.extension().is_some_and(|extension| extension == "json" || extension == "toml");
    let is_own = real.exists() && (is_among(&env.data_dir) || is_among(&env.config_dir));
    ensure!(!(is_own && is_record), refusal("is one of mnemo's own files", "name another file"));
    Ok(real)
}
