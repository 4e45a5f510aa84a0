//! Reading the arguments that mnemo was started with, or that a config gives it.

use std::ffi::OsString;

use clap::ValueEnum;

use super::{Job, Trigger};
use crate::agent::spec::Moment;
use crate::base::env::Overrides;

/// A command line as far as it can be read. A hook must answer even if its own is wrong.
#[derive(Debug, Default)]
pub struct Arguments {
    pub words: Vec<String>,
    pub folders: Overrides,
    pub from_project: bool,
    pub asks_for_help: bool,
    agent: Option<String>,
    tools: Option<String>,
    has_unknown_flag: bool,
}

impl Arguments {
    pub fn scan(mut args: impl Iterator<Item = OsString>) -> Arguments {
        let mut found = Arguments::default();
        while let Some(arg) = args.next() {
            let arg = arg.to_string_lossy();
            let (name, attached) =
                arg.split_once('=').map_or((&*arg, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                let value = attached.map(OsString::from).or_else(|| args.next());
                found.has_unknown_flag |= value.is_none();
                value
            };
            match name {
                "--path" => found.folders.path = value().map(Into::into),
                "--home" => found.folders.home = value().map(Into::into),
                "--data-dir" => found.folders.data_dir = value().map(Into::into),
                "--config-dir" => found.folders.config_dir = value().map(Into::into),
                "--agent" => found.agent = value().map(|id| id.to_string_lossy().into()),
                "--tools" => found.tools = value().map(|tools| tools.to_string_lossy().into()),
                "--project" => found.from_project = true,
                "--help" | "-h" => found.asks_for_help = true,
                _ if name.starts_with('-') => found.has_unknown_flag = true,
                _ => found.words.push(arg.into_owned()),
            }
        }
        found
    }

    pub fn job(&self) -> Option<Job> {
        let Arguments { agent, tools, from_project, .. } = self;
        let has_server_flag = agent.is_some() || tools.is_some();
        match Vec::from_iter(self.words.iter().map(String::as_str))[..] {
            _ if self.has_unknown_flag || self.asks_for_help => None,
            ["mcp"] if !from_project => {
                Some(Job::Mcp { agent: agent.clone(), tools: tools.clone() })
            }
            _ if has_server_flag => None,
            ["serve", addon] => {
                Some(Job::Serve { addon: addon.into(), from_project: *from_project })
            }
            ["run", addon, agent, trigger] if !from_project => Some(Job::Run {
                addon: addon.into(),
                agent: agent.into(),
                trigger: Trigger::from_str(trigger, false).ok()?,
            }),
            ["hook", agent, moment] => Some(Job::Hook {
                agent: agent.into(),
                moment: Moment::from_str(moment, false).ok()?,
                from_project: *from_project,
            }),
            _ => None,
        }
    }
}
