//! Starting a user's program. This is the only place where a variable's value is read.

use std::path::PathBuf;
use std::process::Command;

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::{Launch, Phrase};

/// No shell takes part.
pub fn command_for(env: &Env, launch: &Launch) -> Result<Command, Problem> {
    let mut variables = Vec::new();
    for (name, value) in &launch.env {
        variables.push((name, expand(env, value)?));
    }
    let args = launch.args.iter().map(|it| expand(env, it)).collect::<Result<Vec<_>, _>>()?;
    let mut command = Command::new(program_for(env, launch)?);
    command.args(args).envs(variables);
    Ok(command)
}

pub fn program_for(env: &Env, launch: &Launch) -> Result<PathBuf, Problem> {
    // A relative folder on PATH would let a project supply the program.
    let folders = std::env::split_paths(env.var("PATH").unwrap_or_default());
    let search = std::env::join_paths(folders.filter(|folder| folder.is_absolute())).ok();
    which::which_in(expand(env, &launch.program)?, search, &env.home).map_err(|_| {
        let cause = format!("there is no program `{}` to run", launch.program.0);
        Problem::new(cause, "install it, or give its whole path in addons.toml")
    })
}

fn expand(env: &Env, phrase: &Phrase) -> Result<String, Problem> {
    phrase.expand(env).map_err(|name| {
        Problem::new(
            format!("the variable {name} is not set"),
            "set it where you start your agents",
        )
    })
}
