//! What keeps a hook's line quiet where mnemo is not installed.

use crate::base::shell::{self, Shell};

#[derive(Clone, Copy, Debug)]
pub enum Guard {
    None,
    /// The command runs only if the shell finds it.
    IfInstalled,
    /// The line ends with 0 whatever happens.
    NeverFails,
}

impl Guard {
    pub(super) fn around(self, shell: Shell, words: &[String]) -> Option<String> {
        let line = shell.join(words)?;
        let program = shell.join(words.get(..1)?)?;
        let program = program.trim_start_matches("& ");
        Some(match (self, shell) {
            (Guard::None, _) | (_, Shell::Unquoted) => line,
            (Guard::IfInstalled, Shell::Posix) => {
                format!("command -v {program} >/dev/null 2>&1 && {line} || true")
            }
            (Guard::IfInstalled, Shell::Powershell) => {
                format!("if (Get-Command {program} -ErrorAction SilentlyContinue) {{ {line} }}")
            }
            (Guard::NeverFails, Shell::Posix) => format!("{line} || true"),
            (Guard::NeverFails, Shell::Powershell) => format!("{line}; exit 0"),
        })
    }
}

/// The words of a line, without any of the guards.
pub(super) fn unguarded(line: &str) -> Vec<String> {
    let words = shell::split(&line.trim().replace('\n', ";"));
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let line = match words.as_slice() {
        [line @ .., "|", "|", "true"] | [line @ .., ";", "exit", "0"] => line,
        line => line,
    };
    let command = match line {
        // Splitting parts `2>&1` at its ampersand.
        ["command", "-v", sought, ">/dev/null", "2>", "&", "1", "&", "&", command @ ..]
            if command.first() == Some(sought) =>
        {
            command
        }
        ["if", "(Get-Command", sought, rest @ .., "}"] => {
            let inside = rest.splitn(2, |word| *word == "{").nth(1).unwrap_or_default();
            let command = inside.strip_prefix(&["&"]).unwrap_or(inside);
            let is_guarded = command.first() == Some(&sought.trim_end_matches(')'));
            if is_guarded && !command.contains(&"}") { command } else { line }
        }
        _ => line,
    };
    command.iter().map(|word| (*word).to_owned()).collect()
}
