//! What an add-on's program needs beside itself, found without running it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, process, shell};
use crate::package::launch::{self, Launch};

/// `project` is the folder that it would run in, if it is for this one.
pub fn missing_script(env: &Env, launch: &Launch, project: Option<&Path>) -> Option<Problem> {
    let phrases = [&launch.program].into_iter().chain(&launch.args);
    // A word whose variable is not set stays as it is, and names no file.
    let words = Vec::from_iter(phrases.map(|word| word.expand(env).unwrap_or(word.0.clone())));
    let folder = match &launch.cwd {
        Some(folder) => folder.expand(env).ok().map(PathBuf::from),
        None => project.map(PathBuf::from),
    };
    first_missing(env, &Vec::from_iter(words.iter().map(String::as_str)), folder.as_deref())
}

/// For a hook that is a line for a shell.
pub fn missing_in_line(env: &Env, line: &str) -> Option<Problem> {
    first_missing(env, &["sh", "-c", line], None)
}

fn first_missing(env: &Env, words: &[&str], folder: Option<&Path>) -> Option<Problem> {
    let locate = |script: &str| {
        let below_home =
            ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| script.strip_prefix(home));
        match below_home {
            _ if below_home.unwrap_or(script).contains(['*', '?', '$', '%']) => None,
            Some(rest) => Some(env.home.join(rest)),
            None if Path::new(script).is_absolute() => Some(script.into()),
            None if script.contains([':', '@']) => None,
            None => Some(folder?.join(script)),
        }
    };
    let mut scripts = launch::scripts(words, &|script| locate(script).is_some());
    // A line that tests for something may not need the script, and one that quotes may be misread.
    let is_unsure = |line: &str| {
        ["[", "test ", "||", "\\ "].iter().any(|sign| line.contains(sign))
            || shell::split(line).iter().any(|word| word.contains(' ') && word.contains('/'))
    };
    scripts.retain(|script| !(script.is_in_shell_line && is_unsure(words[script.position])));
    let mut paths = scripts.iter().filter_map(|script| locate(script.path));
    // Node adds the ending by itself.
    let gone = paths.find(|path| !path.exists() && !fs::side_file(path, ".js").exists())?;
    let cause = format!("its script {} is missing", env.show(&gone));
    Some(Problem::new(cause, "put it back, or correct the add-on's command"))
}

/// The one that the program's first line names, which only Unix goes by.
pub fn missing_interpreter(env: &Env, launch: &Launch) -> Option<Problem> {
    if !cfg!(unix) {
        return None;
    }
    let (program, mut start) = (launch.find_program(env).ok()?, Vec::new());
    // A program that may be run but not read is no script.
    File::open(&program).and_then(|file| file.take(512).read_to_end(&mut start)).ok()?;
    let start = String::from_utf8_lossy(&start);
    let line = start.strip_prefix("#!")?.split('\n').next()?;
    let mut words = line.split([' ', '\t']).filter(|word| !word.is_empty());
    let mut named = Vec::from_iter(words.next());
    let sets_path = launch.env.iter().any(|(name, _)| name == "PATH");
    if named.iter().any(|first| first.ends_with("/env")) && !sets_path {
        named.extend(words.find(|word| !word.starts_with('-') && !word.contains('=')));
    }
    let gone = named.into_iter().find(|name| process::find(env, name).is_none())?;
    let shown = env.show(&program);
    Some(if gone.ends_with('\r') {
        let cause = format!("the first line of {shown} has a Windows line end");
        Problem::new(cause, "save it with Unix line ends")
    } else {
        let cause = format!("the interpreter {} of {shown} is missing", env.show(gone.as_ref()));
        Problem::new(cause, "install that, or correct the script's first line")
    })
}
