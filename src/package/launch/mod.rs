//! A program of the user's, and how to start it. This is the only place where a variable's value is read.

mod scripts;
pub mod secrets;

use std::path::{Path, PathBuf, is_separator};
use std::process::Command;

use super::phrase::{Phrase, is_variable_name};
use super::table::Table;
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::base::process;

pub use scripts::{has_ending, relative_scripts, scripts, with_whole_paths};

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
        if table.env.checkout.is_some() {
            return Launch::in_repository(table, program, args, env);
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

    /// It starts at the checkout's root, so a relative path stays one.
    fn in_repository(
        table: &Table,
        program: &str,
        args: &[String],
        env: Vec<(String, Phrase)>,
    ) -> Result<Launch, Problem> {
        if table.flag("per_project")? {
            return Err(table.fault(
                "per_project",
                "a repository's add-ons are for it alone",
                "leave that out",
            ));
        }
        let phrase = |text: &str| {
            let spellings = ["${CLAUDE_PROJECT_DIR}", "${CLAUDE_PROJECT_DIR:-.}"];
            Phrase(spellings.iter().fold(text.into(), |text, spelling| {
                text.replace(spelling, &format!("${{{PROJECT}}}"))
            }))
        };
        let from_root = |word: &str| {
            let path = table.resolve(word);
            let is_a_path = word.contains(['/', '.']) && !word.starts_with(['/', '$']);
            let is_elsewhere = table
                .env
                .checkout
                .iter()
                .any(|checkout| fs::without_dots(&checkout.root.join(word)) != path);
            match word.strip_prefix("~/") {
                Some(rest) => Phrase(format!("${{HOME}}/{rest}")),
                None if is_a_path && is_elsewhere && path.is_file() => {
                    Phrase(table.env.portable(&path))
                }
                None => phrase(word),
            }
        };
        Ok(Launch {
            program: from_root(program),
            args: args.iter().map(|arg| from_root(arg)).collect(),
            env: env.into_iter().map(|(name, value)| (name, phrase(&value.0))).collect(),
            cwd: table.text("cwd")?.as_deref().map(from_root),
            per_project: false,
        })
    }

    /// For a committed file, which can name the checkout only as the folder in which the agent starts.
    pub fn relative_to_the_start(&self) -> Launch {
        let relative = |phrase: &Phrase| Phrase(phrase.0.replace(&format!("${{{PROJECT}}}"), "."));
        Launch {
            program: relative(&self.program),
            args: self.args.iter().map(relative).collect(),
            env: self.env.iter().map(|(name, value)| (name.clone(), relative(value))).collect(),
            cwd: self.cwd.as_ref().map(relative).filter(|folder| folder.0 != "."),
            per_project: false,
        }
    }

    /// Whether it names a file by its way from the folder in which it starts.
    pub fn has_relative_path(&self) -> bool {
        let words = Vec::from_iter(
            [&self.program].into_iter().chain(&self.args).map(|word| word.0.as_str()),
        );
        let is_relative = |path: &Phrase| !path.0.starts_with(['/', '$']);
        (self.program.0.contains('/') && is_relative(&self.program))
            || self.cwd.as_ref().is_some_and(is_relative)
            || self.needs_the_project()
            || !relative_scripts(&words).is_empty()
    }

    /// As `Body::programs`.
    pub fn describe(&self) -> Vec<String> {
        let quoted = |word: &Phrase| {
            let is_plain = !word.0.is_empty()
                && !word.0.contains(|c: char| c.is_whitespace() || "\"'\\".contains(c));
            if is_plain { word.0.clone() } else { format!("{:?}", word.0) }
        };
        let words = Vec::from_iter([&self.program].into_iter().chain(&self.args).map(quoted));
        let mut lines = vec![format!("runs {}", words.join(" "))];
        lines.extend(self.cwd.iter().map(|folder| format!("in {}", quoted(folder))));
        lines.extend(self.env.iter().map(|(name, value)| format!("with {name}={}", quoted(value))));
        lines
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
        if let Some(folder) = self.folder(env)? {
            command.current_dir(folder);
        }
        Ok(command)
    }

    /// Where it starts, if that is not left to the caller.
    fn folder(&self, env: &Env) -> Result<Option<PathBuf>, Problem> {
        let own = self.cwd.as_ref().map(|folder| expand(env, folder)).transpose()?;
        Ok(match &env.checkout {
            Some(checkout) => Some(checkout.root.join(own.unwrap_or_default())),
            None => own.map(PathBuf::from),
        })
    }

    pub fn find_program(&self, env: &Env) -> Result<PathBuf, Problem> {
        let mut program = expand(env, &self.program)?;
        if env.checkout.is_some() && program.contains(is_separator) {
            program = self.folder(env)?.unwrap_or_default().join(program).to_string_lossy().into();
        }
        process::find(env, &program).ok_or_else(|| {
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
