//! The command lines that setup writes into agents' files. They are rendered and parsed here alone.

mod configured;
mod fields;
mod guard;
mod own_arguments;
mod trigger;

use std::ffi::OsString;

use crate::agent::spec::Moment;
use crate::base::env::Overrides;
use crate::base::shell::Shell;

pub use configured::{has_hook, hides_a_hook};
pub use fields::{CommandKeys, command_words, has_command, is_pipeline, nested, rival_fields};
pub use guard::Guard;
use guard::unguarded;
pub use own_arguments::Arguments;
pub use trigger::Trigger;

#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub program: String,
    pub job: Job,
    pub folders: Overrides,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Job {
    Mcp {
        agent: Option<String>,
        tools: Option<String>,
    },
    Hook {
        agent: String,
        moment: Moment,
        from_project: bool,
    },
    /// A hook of the user's.
    Run {
        addon: String,
        agent: String,
        trigger: Trigger,
    },
    /// A server of the user's, or of the repository.
    Serve {
        addon: String,
        from_project: bool,
    },
}

impl Job {
    /// The words that tell this job from any other, without its flags.
    pub fn words(&self) -> Vec<String> {
        match self {
            Job::Mcp { .. } => vec!["mcp".into()],
            Job::Hook { agent, moment, .. } => vec!["hook".into(), agent.clone(), moment.name()],
            Job::Run { addon, agent, trigger } => {
                vec!["run".into(), addon.clone(), agent.clone(), trigger.name()]
            }
            Job::Serve { addon, .. } => vec!["serve".into(), addon.clone()],
        }
    }
}

impl Invocation {
    pub fn flags(&self) -> Vec<String> {
        let Overrides { path, home, data_dir, config_dir } = &self.folders;
        let folders = [
            ("--path", path),
            ("--home", home),
            ("--data-dir", data_dir),
            ("--config-dir", config_dir),
        ];
        let mut flags = Vec::new();
        for (flag, folder) in folders {
            flags.extend(
                folder.iter().flat_map(|path| [flag.into(), path.to_string_lossy().into()]),
            );
        }
        match &self.job {
            Job::Mcp { agent, tools } => {
                flags.extend(agent.iter().flat_map(|id| ["--agent".into(), id.clone()]));
                flags.extend(tools.iter().map(|tools| format!("--tools={tools}")));
            }
            Job::Hook { from_project: true, .. } | Job::Serve { from_project: true, .. } => {
                flags.push("--project".into())
            }
            _ => {}
        }
        flags
    }

    pub fn args(&self) -> Vec<String> {
        [self.job.words(), self.flags()].concat()
    }

    pub fn words(&self) -> Vec<String> {
        [vec![self.program.clone()], self.args()].concat()
    }

    /// `None` if this shell cannot be given the words.
    pub fn line(&self, shell: Shell, guard: Guard) -> Option<String> {
        guard.around(shell, &self.words())
    }

    /// `None` if there is any word that `words` would not write.
    pub fn parse(words: &[String]) -> Option<Invocation> {
        let (program, args) = words.split_first()?;
        if is_pipeline(args) {
            return None;
        }
        let arguments = Arguments::scan(args.iter().map(OsString::from));

        Some(Invocation {
            program: program.clone(),
            job: arguments.job()?,
            folders: arguments.folders,
        })
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;
    use proptest::option;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const PATH: &str = "(/|C:/)[a-c é'\"$&;|(){}#=’`\\\\-]{0,10}[a-c]";
    const ID: &str = "[a-z][a-z0-9-]{0,8}";

    fn invocations() -> impl Strategy<Value = Invocation> {
        let moments = select(Moment::value_variants());
        let job = prop_oneof![
            (ID, any::<bool>())
                .prop_map(|(addon, from_project)| Job::Serve { addon, from_project }),
            (ID, ID, select(Trigger::value_variants()))
                .prop_map(|(addon, agent, trigger)| Job::Run { addon, agent, trigger }),
            (option::of(ID), option::of("all|agent"))
                .prop_map(|(agent, tools)| Job::Mcp { agent, tools }),
            (ID, moments, any::<bool>()).prop_map(|(agent, moment, from_project)| {
                Job::Hook { agent, moment, from_project }
            }),
        ];
        let folder = || option::of(PATH.prop_map(Into::into));
        (prop_oneof!["mnemo", PATH], job, folder(), folder()).prop_map(
            |(program, job, data_dir, config_dir)| {
                let folders = Overrides { data_dir, config_dir, ..Overrides::default() };
                Invocation { program, job, folders }
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn whatever_is_rendered_parses_back(invocation in invocations()) {
            let mut handlers = vec![json!({ "command": invocation.program, "args": invocation.args() })];
            for shell in [Shell::Posix, Shell::Powershell] {
                for guard in [Guard::None, Guard::IfInstalled, Guard::NeverFails] {
                    handlers.push(json!({ "command": invocation.line(shell, guard).unwrap() }));
                }
            }
            for handler in handlers {
                let parsed = Invocation::parse(&command_words(&handler));
                prop_assert_eq!(parsed.as_ref(), Some(&invocation), "{}", handler);
            }
        }
    }
}
