//! The user's settings: `config.toml`, with `MNEMO_*` variables on top.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result};
use toml_edit::{Document, Item};

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};

#[derive(Clone, Debug)]
pub struct Config {
    pub hooks_enabled: bool,
    /// Capture and save reminders.
    pub auto_save: bool,
    /// Turns without a save before a reminder is due; 0 for never.
    pub save_interval: usize,
    /// No reminder may force another turn.
    pub silent: bool,
    /// A line tells the user what was recalled.
    pub notices: bool,
    pub state_days: usize,
    pub history_enabled: bool,
    pub history_days: usize,
    /// The context block's size, in characters.
    pub context_budget: usize,
    pub handover: bool,
    /// A session start brings the agents up to date with a source that has changed.
    pub auto_sync: bool,
    /// Keys that mean nothing to this release. They stop nothing; doctor reports them.
    pub unknown_keys: Vec<String>,
}

impl Config {
    pub fn path(env: &Env) -> PathBuf {
        env.config_dir.join("config.toml")
    }

    pub fn load(env: &Env) -> Result<Config> {
        let mut s = Sources::open(env)?;
        let (turns, characters) = (0..=10_000, 400..=1_000_000);
        Ok(Config {
            hooks_enabled: s.flag("hooks.enabled", "MNEMO_HOOKS", true)? && !hooks_disabled(env),
            auto_save: s.flag("hooks.auto_save", "MNEMO_AUTO_SAVE", true)?,
            save_interval: s.number("hooks.save_interval", "MNEMO_SAVE_INTERVAL", 15, turns)?,
            silent: s.flag("hooks.silent", "MNEMO_SILENT", false)?,
            notices: s.flag("hooks.notices", "MNEMO_NOTICES", true)?,
            state_days: s.number("hooks.state_days", "MNEMO_STATE_DAYS", 30, 1..=36_500)?,
            history_enabled: s.flag("history.enabled", "MNEMO_HISTORY", true)?,
            history_days: s.number("history.days", "MNEMO_HISTORY_DAYS", 90, 1..=36_500)?,
            context_budget: s.number("context.budget", CONTEXT_BUDGET, 6000, characters)?,
            handover: s.flag("context.handover", HANDOVER, true)?,
            auto_sync: s.flag("sync.auto", "MNEMO_AUTO_SYNC", true)?,
            unknown_keys: s.unread_keys(),
        })
    }
}

/// The variable that switches off hooks and tools together.
pub const OFF: &str = "MNEMO_OFF";
const CONTEXT_BUDGET: &str = "MNEMO_CONTEXT_BUDGET";
const HANDOVER: &str = "MNEMO_HANDOVER";
/// The variables that an agent must pass on to mnemo's server.
pub const SERVER_VARIABLES: [&str; 3] = [OFF, CONTEXT_BUDGET, HANDOVER];

pub fn is_off(env: &Env) -> bool {
    env.var(OFF).and_then(truth) == Some(true)
}

/// The switches that need no file to be read.
pub fn hooks_disabled(env: &Env) -> bool {
    is_off(env) || env.var("MNEMO_DISABLE_HOOK").and_then(truth) == Some(true)
}

fn truth(word: &str) -> Option<bool> {
    match word.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

struct Sources<'a> {
    env: &'a Env,
    shown: String,
    file: Document<String>,
    read: Vec<&'static str>,
}

impl<'a> Sources<'a> {
    fn open(env: &'a Env) -> Result<Self> {
        let path = Config::path(env);
        let shown = env.show(&path);
        let bytes = fs::read(&path, fs::MB).with_context(|| format!("cannot read {shown}"))?;
        let source = text::decode_lossy(&bytes.unwrap_or_default()).into_owned();
        let file = Document::parse(source.clone()).map_err(|error| {
            let line = text::line_at(source.as_bytes(), error.span().map_or(0, |span| span.start));
            Problem::new(format!("{shown}:{line}: {}", error.message()), "correct that line")
        })?;
        Ok(Sources { env, shown, file, read: Vec::new() })
    }

    fn flag(&mut self, key: &'static str, variable: &str, default: bool) -> Result<bool> {
        let value = self.setting(key, variable, "true or false", truth, Item::as_bool)?;
        Ok(value.unwrap_or(default))
    }

    fn number(
        &mut self,
        key: &'static str,
        variable: &str,
        default: usize,
        range: RangeInclusive<usize>,
    ) -> Result<usize> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        let allowed = |n: i64| usize::try_from(n).ok().filter(|n| range.contains(n));
        let from_text = |text: &str| allowed(text.trim().parse().ok()?);
        let from_file = |item: &Item| allowed(item.as_integer()?);
        let value = self.setting(key, variable, &expected, from_text, from_file)?;
        Ok(value.unwrap_or(default))
    }

    fn setting<T>(
        &mut self,
        key: &'static str,
        variable: &str,
        expected: &str,
        from_text: impl Fn(&str) -> Option<T>,
        from_file: impl Fn(&Item) -> Option<T>,
    ) -> Result<Option<T>> {
        self.read.push(key);
        if let Some(text) = self.env.var(variable) {
            let value = from_text(text).with_context(|| {
                Problem::new(format!("{variable} is {text:?}"), format!("set it to {expected}"))
            })?;
            return Ok(Some(value));
        }
        let Some(item) = key.split('.').try_fold(self.file.as_item(), |item, name| item.get(name))
        else {
            return Ok(None);
        };
        let value = from_file(item).with_context(|| {
            let offset = item.span().map_or(0, |span| span.start);
            let line = text::line_at(self.file.raw().as_bytes(), offset);
            let cause = format!("{}:{line}: {key} has a wrong value", self.shown);
            Problem::new(cause, format!("set it to {expected}"))
        });
        value.map(Some)
    }

    fn unread_keys(&self) -> Vec<String> {
        let keys = self.file.iter().flat_map(|(name, item)| match item.as_table_like() {
            Some(table) => table.iter().map(|(key, _)| format!("{name}.{key}")).collect(),
            None => vec![name.to_owned()],
        });
        keys.filter(|key| !self.read.contains(&key.as_str())).collect()
    }
}
