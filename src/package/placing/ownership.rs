//! A test for whether an entry or a handler is ours. It counts where the install record is silent:
//! the record was lost, the file came with dotfiles or a clone, or someone has changed the value.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agent::command::{CommandKeys, command_words, has_command, is_pipeline, nested};
use crate::agent::spec::MNEMO;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OwnershipTest {
    /// It runs mnemo and nothing else, with arguments that begin like these. `program` counts as mnemo
    /// whatever its name.
    Runs {
        program: String,
        args: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        keys: Option<CommandKeys>,
    },
    /// It runs only a script whose path ends like this, or is such a path.
    Script(String),
    /// Whatever stands in that place.
    Place,
}

impl OwnershipTest {
    /// For a handler or an entry that we write like this, and whose first argument is `verb`.
    pub fn runs(written: &Value, program: &str, verb: &str, args: Vec<String>) -> OwnershipTest {
        OwnershipTest::Runs { program: program.into(), args, keys: CommandKeys::of(written, verb) }
    }

    pub fn shows_in(&self, value: &Value) -> bool {
        let (program, args) = match self {
            OwnershipTest::Place => return true,
            OwnershipTest::Script(suffix) => return runs_script(value, suffix),
            OwnershipTest::Runs { program, args, .. } => (program, args),
        };
        let runs = |value: &Value| {
            self.words(value).split_first().is_some_and(|(first, rest)| {
                (first == program || is_named_mnemo(first))
                    && rest.starts_with(args)
                    && !is_pipeline(rest)
            })
        };
        match value {
            _ if runs(value) => true,
            _ if !args.is_empty() => false,
            _ if has_command(value) => runs_script(value, &format!("/{MNEMO}")),
            // A set of handlers under our name.
            Value::Object(events) => {
                events.values().filter(|list| list.is_array()).flat_map(nested).any(runs)
            }
            _ => false,
        }
    }

    /// The command of a value that stands where ours would.
    pub fn words(&self, value: &Value) -> Vec<String> {
        match self {
            OwnershipTest::Runs { keys: Some(keys), .. } => keys.words(value),
            _ => command_words(value),
        }
    }
}

pub fn is_named_mnemo(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    name == MNEMO || name.eq_ignore_ascii_case("mnemo.exe")
}

/// Whether an entry tells mnemo which agent calls, as one from setup does and a hand-written one does not.
pub fn names_its_agent(entry: &Value) -> bool {
    let is_flag = |word: &str| word == "--agent" || word.starts_with("--agent=");
    nested(entry).into_iter().any(|value| {
        let words = command_words(value);
        value.get("MNEMO_AGENT").is_some()
            || value.as_str().is_some_and(is_flag)
            || words.iter().any(|word| is_flag(word))
            || words.get(1).is_some_and(|word| word == "hook")
    })
}

/// The path may hold spaces without quotes.
fn runs_script(value: &Value, suffix: &str) -> bool {
    let ends_so = |path: &str| path.replace('\\', "/").ends_with(&suffix.replace('\\', "/"));
    let words = command_words(value);
    let is_rooted =
        |word: &String| word.starts_with(['/', '~', '$']) || word.get(1..2) == Some(":");
    let one_path = match words.split_first() {
        Some((_, [])) => true,
        Some((first, rest)) => {
            is_rooted(first) && !rest.iter().any(is_rooted) && !is_pipeline(rest)
        }
        None => false,
    };
    value.as_str().is_some_and(ends_so) || (one_path && ends_so(&words.join(" ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn hook_test(written: Value) -> OwnershipTest {
        OwnershipTest::runs(&written, "/opt/renamed", "hook", vec!["hook".into(), "a".into()])
    }

    fn usual() -> OwnershipTest {
        hook_test(json!({"command": "/opt/renamed hook a stop"}))
    }

    #[test]
    fn a_command_is_found_under_whatever_keys_the_spec_gives_it() {
        let shapes = [
            |program: &str| json!({"type": "x", "run": format!("{program} hook a stop")}),
            |program: &str| json!({"action": {"type": "x", "line": format!("{program} hook a")}}),
            |program: &str| json!({"type": "x", "bin": program, "argv": ["hook", "a", "stop"]}),
            |program: &str| json!({"argv": [program, "hook", "a", "stop"]}),
        ];
        for shape in shapes {
            let test = hook_test(shape("/opt/renamed"));
            assert!(test.shows_in(&shape("/moved/mnemo")), "{test:?}");
            assert!(!test.shows_in(&shape("/bin/lint")), "{test:?}");
        }
    }

    #[test]
    fn ours_is_recognised_however_it_is_spelt() {
        let lines = [
            "mnemo hook a stop",
            "'/it'\\''s here/mnemo' hook a stop --data-dir /x",
            r"& 'C:\Program Files\mnemo.exe' hook a stop",
            r"C:\bin\MNEMO.EXE hook a stop",
            "command -v mnemo >/dev/null 2>&1 && mnemo hook a stop || true",
            "if (Get-Command mnemo -ErrorAction SilentlyContinue) { mnemo hook a stop }",
            "if (Get-Command mnemo -ErrorAction SilentlyContinue) { mnemo hook a stop }; exit 0",
            "mnemo hook a stop; exit 0",
            "/opt/renamed hook a stop",
        ];
        let shapes = [
            json!({"command": "/a b/mnemo", "args": ["hook", "a", "stop"]}),
            json!({"exec": "/a b/mnemo", "args": ["hook", "a"]}),
            json!({"command": ["mnemo", "hook", "a"]}),
            json!({"bash": "mnemo hook a stop"}),
            json!({"powershell": "mnemo hook a stop"}),
        ];
        for value in lines.map(|line| json!({"command": line})).iter().chain(&shapes) {
            assert!(usual().shows_in(value), "{value}");
        }
    }

    #[test]
    fn what_merely_resembles_ours_is_not() {
        let lines = [
            "mnemo-helper hook a stop",
            "echo mnemo hook a stop",
            "/mnemo/run hook a stop",
            "mnemo hook ab stop",
            "mnemo save a b",
            "mnemo hook a stop | tee log",
            "mnemo hook a stop && notify",
            "mnemo hook a stop\nnotify",
            "mnemo hook a stop >> log",
            "lint; mnemo hook a stop",
            "command -v lint >/dev/null 2>&1 && mnemo hook a stop",
            "if (Get-Command lint) { mnemo hook a stop }",
            "if (Get-Command mnemo) { mnemo hook a stop } else { notify }",
        ];
        for line in lines {
            assert!(!usual().shows_in(&json!({"command": line})), "{line}");
        }
    }

    #[test]
    fn scripts_of_the_go_mnemo_are_found_by_their_path() {
        let test = OwnershipTest::Script(".cursor/hooks/stop.sh".into());
        let cases = [
            ("/home/a/.cursor/hooks/stop.sh", true),
            ("/Users/Ann O'Neil/.cursor/hooks/stop.sh", true),
            (r"C:\Users\a b\.cursor\hooks\stop.sh", true),
            ("/home/a/.cursor/hooks/stop.sh.bak", false),
            ("/bin/lint /home/a/.cursor/hooks/stop.sh", false),
            ("/bin/lint && .cursor/hooks/stop.sh", false),
        ];
        for (line, ours) in cases {
            assert_eq!(test.shows_in(&json!({"command": line})), ours, "{line}");
        }
    }
}
