//! A program of the user's, and how to start it. This is the only place where a variable's value is read.

mod scripts;
pub mod secrets;

use std::path::{Path, PathBuf, is_separator};
use std::process::Command;

use super::phrase::{Phrase, is_variable_name};
use super::table::Table;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::process;

pub use scripts::{relative_scripts, scripts, with_whole_paths};

/// In a local server's declaration, this variable is the folder in which the agent works.
pub const PROJECT: &str = "MNEMO_PROJECT";

#[derive(Clone, serde::Deserialize, serde::Serialize)]
pub struct Launch {
    pub program: Phrase,
    pub args: Vec<Phrase>,
    pub env: Vec<(String, Phrase)>,
    /// The folder to start in, if not the project.
    pub cwd: Option<Phrase>,
    /// It runs only in the projects that chose it.
    pub per_project: bool,
}

impl Launch {
    pub fn read(table: &Table, program: &str, args: &[String]) -> Result<Launch, Problem> {
        let mut env = Vec::new();
        for (name, value) in table.pairs("env")? {
            if !is_variable_name(&name) {
                let cause = "a key of `env` cannot name a variable";
                return Err(table.fault("env", cause, "use letters, digits and underscores"));
            }
            secrets::refuse_in_pair(table, "env", &name, &name, &value)?;
            env.push((name, Phrase(value)));
        }
        let per_project = table.flag("per_project")?;
        let whole = |path: &str| table.resolve(path).to_string_lossy().into_owned();
        let cwd = table.text("cwd")?.map(|folder| match folder.as_str() {
            "~" => table.env.home.to_string_lossy().into_owned(),
            _ if folder.starts_with("${") => folder,
            _ => whole(&folder),
        });
        let fixed_folder = cwd.as_ref().filter(|folder| !folder.contains(PROJECT));
        let words = Vec::from_iter([program].into_iter().chain(args.iter().map(String::as_str)));
        let read =
            |arg: &String| Phrase(if arg.starts_with("~/") { whole(arg) } else { arg.clone() });
        let mut args = Vec::from_iter(args.iter().map(read));
        let scripts = if fixed_folder.is_some() { Vec::new() } else { relative_scripts(&words) };
        for script in scripts {
            if !script.is_in_shell_line && table.resolve(script.path).exists() {
                let start = words[script.position].strip_suffix(script.path).unwrap_or_default();
                args[script.position - 1] = Phrase(format!("{start}{}", whole(script.path)));
            } else if !per_project {
                return Err(table.fault(
                    if table.has("args") { "args" } else { "command" },
                    &format!("`{}` would be the file of whichever project is open", script.path),
                    "give its whole path, or make the add-on per_project if that is what you want",
                ));
            }
        }
        // A relative path must not start another program in each project.
        let is_path = program.contains(is_separator) && !program.starts_with("${");
        let program = match fixed_folder {
            Some(folder) if is_path && !program.starts_with('~') => {
                Path::new(folder).join(program).to_string_lossy().into()
            }
            _ if is_path => whole(program),
            _ => program.into(),
        };
        Ok(Launch { program: Phrase(program), args, env, cwd: cwd.map(Phrase), per_project })
    }

    pub fn names_the_project(&self) -> bool {
        self.phrases().flat_map(Phrase::variables).any(|name| name == PROJECT)
    }

    /// Whether it would do something else if it were started outside the project.
    pub fn needs_the_project(&self) -> bool {
        self.names_the_project()
            || (self.cwd.is_none() && self.args.iter().any(|arg| is_relative_path(&arg.0)))
    }

    pub fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        [&self.program]
            .into_iter()
            .chain(&self.args)
            .chain(&self.cwd)
            .chain(self.env.iter().map(|(_, value)| value))
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.phrases().flat_map(Phrase::variables).filter(|name| *name != PROJECT)
    }

    /// No shell takes part.
    pub fn command(&self, env: &Env) -> Result<Command, Problem> {
        let mut variables = Vec::new();
        for (name, value) in &self.env {
            variables.push((name, expand(env, value)?));
        }
        let args = self.args.iter().map(|arg| expand(env, arg)).collect::<Result<Vec<_>, _>>()?;
        let mut command = Command::new(self.find_program(env)?);
        command.args(args).envs(variables);
        if let Some(folder) = &self.cwd {
            command.current_dir(expand(env, folder)?);
        }
        Ok(command)
    }

    pub fn find_program(&self, env: &Env) -> Result<PathBuf, Problem> {
        process::find(env, &expand(env, &self.program)?).ok_or_else(|| {
            let cause = format!("there is no program `{}` to run", self.program.0);
            Problem::new(cause, "install it, or give its whole path in addons.toml")
        })
    }
}

/// As `.`, `./docs` and `--root=..` are.
pub fn is_relative_path(arg: &str) -> bool {
    let value = arg.rsplit('=').next().unwrap_or(arg);
    matches!(value.split(['/', '\\']).next(), Some("." | ".."))
}

fn expand(env: &Env, phrase: &Phrase) -> Result<String, Problem> {
    let hint = "set it where you start your agents";
    phrase.expand(env).map_err(|name| Problem::new(format!("the variable {name} is not set"), hint))
}
