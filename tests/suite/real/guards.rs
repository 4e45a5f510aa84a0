//! Deny rules, and hooks that were written for Claude Code.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::addons::{shell_of, with_tokens};
use super::agents::Agent;
use super::machine::Machine;
use super::model::{Reply, Request};
use super::{files, test_with};
use crate::support::scripts;

pub const PROMPT: &str = "Tidy up.";
const REASON: &str = "The crane objects";
const HARMLESS: &str = "printf 'harmless-%s' 42";
const GUARDED: &str = "printf 'guarded-%s' 42";
/// It keeps each input, and has a word for the user about what it lets through.
const GUARD: &str = r#"input=$(cat)
printf '%s\n' "$input" >>"$0.got"
case $(printf %s "$input" | node -p 'JSON.parse(fs.readFileSync(0)).tool_input.command') in
  *guarded*) echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "The heron says no."}}' ;;
  *) echo '{"systemMessage": "The heron has looked."}' ;;
esac"#;

test_with!(claudecode, codex, copilot, gemini, kilo, opencode, opencode2, pi, qwen: commands_and_files_are_guarded);
fn commands_and_files_are_guarded(machine: &Machine, agent: &Agent) {
    wire_with_guards(machine, agent);
    let [locked, secret, notes] =
        ["locked.txt", "secret.txt", "notes.txt"].map(|name| in_src(machine, name));
    fs::write(&secret, "The ibis is hidden.").unwrap();
    let mut replies = Vec::from(commands(|command| run(agent, command)));
    replies.extend([write(agent, &locked, "one\n"), agent.read(&secret)]);
    replies.extend([write(agent, &notes, "one\n"), edit(agent, &notes, "one", "two")]);

    let requests = machine.start(&unasked(agent), PROMPT, replies);

    assert_commands_were_guarded(machine, &requests);
    assert!(!locked.exists() && !requests.last().unwrap().holds("The ibis"));
    assert_eq!(fs::read_to_string(&notes).unwrap(), "two\n");
    let inputs = inputs(machine);
    let given = |tool: &str, fields: &[&str]| {
        let is_it = |input: &&Value| {
            input["tool_name"] == tool && input["tool_input"]["file_path"] == json!(notes)
        };
        let calls = Vec::from_iter(inputs.iter().filter(is_it));
        assert_eq!(calls.len(), 1, "calls of {tool} among {inputs:#?}");
        let text = |field: &&str| calls[0]["tool_input"][field].as_str().unwrap().trim();
        Vec::from_iter(fields.iter().map(text))
    };
    assert_eq!(given("Write", &["content"]), ["one"]);
    assert_eq!(given("Edit", &["old_string", "new_string"]), ["one", "two"]);
}

test_with!(pi: each_way_to_name_a_file_and_each_edit_of_a_call_is_seen);
fn each_way_to_name_a_file_and_each_edit_of_a_call_is_seen(machine: &Machine, agent: &Agent) {
    wire_with_guards(machine, agent);
    machine.mnemo(&["add", "deny", "vault", "--edit=/src/key"]);
    let key = in_src(machine, "key");
    fs::write(in_src(machine, "notes.txt"), "one\ntwo\n").unwrap();
    let names = ["@key".to_owned(), format!("file://{}", key.display())];
    let mut replies = Vec::from(names.map(|name| write(agent, name.as_ref(), "one\n")));
    let edits = json!([{ "oldText": "one", "newText": "1" }, { "oldText": "two", "newText": "2" }]);
    replies.push(Reply::call("edit", json!({ "path": "notes.txt", "edits": edits })));

    machine.start(agent, PROMPT, replies);

    assert!(!key.exists());
    assert_eq!(inputs(machine)[0]["tool_input"]["new_string"], "1\n2");
}

test_with!(codex, gemini, kilo, opencode, opencode2, qwen: a_path_is_seen_from_the_folder_of_its_command);
fn a_path_is_seen_from_the_folder_of_its_command(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    machine.mnemo(&["add", "deny", "vault", "--read=/src/vault/key", "--reason", REASON]);
    let vault = in_src(machine, "vault");
    fs::create_dir(&vault).unwrap();
    fs::write(vault.join("key"), "The ibis is hidden.").unwrap();
    let (tool, mut arguments) = shell_call(agent, "cat key");
    let field = match agent.id {
        "gemini" => "dir_path",
        "qwen" => "directory",
        _ => "workdir",
    };
    arguments[field] = json!(vault);

    let requests = machine.start(&unasked(agent), PROMPT, vec![Reply::call(tool, arguments)]);

    assert!(requests[1].holds(REASON) && !requests[1].holds("The ibis"));
}

test_with!(claudecode, codex, gemini: the_agents_own_rule_holds_outside_a_marked_project);
fn the_agents_own_rule_holds_outside_a_marked_project(machine: &mut Machine, agent: &Agent) {
    machine.wire(agent);
    machine.mnemo(&["add", "deny", "careful", "--shell=touch denied", "--reason", REASON]);
    machine.enter_new_repository("unmarked");
    let commands = ["touch denied", "touch denied too", "touch denied-with-lease"];

    machine.start(&unasked(agent), PROMPT, commands.map(|command| run(agent, command)).into());

    let made = ["denied", "too", "denied-with-lease"].map(|name| in_src(machine, name).exists());
    assert_eq!(made, [false, false, true]);
}

test_with!(codex, copilot, gemini, qwen: a_stop_hook_makes_the_model_go_on);
fn a_stop_hook_makes_the_model_go_on(machine: &Machine, agent: &Agent) {
    let script = r#"tee -a "$0.got" | grep -q '"stop_hook_active": *true' ||
      echo '{"decision": "block", "reason": "Feed the stork first."}'"#;
    follow_hook(machine, agent, "Stop", "", script);

    let requests = machine.start(agent, PROMPT, vec![]);

    let is_told = Vec::from_iter(requests.iter().map(|request| request.holds("Feed the stork")));
    assert_eq!(is_told, [false, true]);
    assert_eq!(inputs(machine).len(), 2);
}

test_with!(codex, gemini, qwen: a_prompt_hook_holds_the_prompt_back);
fn a_prompt_hook_holds_the_prompt_back(machine: &Machine, agent: &Agent) {
    let script = r#"cat >>"$0.got"; echo 'Not now.' >&2; exit 2"#;
    follow_hook(machine, agent, "UserPromptSubmit", "", script);

    let requests = machine.try_to_start(agent, PROMPT);

    assert_eq!(inputs(machine)[0]["prompt"], PROMPT);
    assert_eq!(requests.len(), 0);
}

pub fn wire_with_guards(machine: &Machine, agent: &Agent) {
    follow_hook(machine, agent, "PreToolUse", "Bash|Write|Edit", GUARD);
    let rule = ["--shell=touch denied", "--edit=locked.txt", "--read=secret.txt"];
    machine.mnemo(&[&["add", "deny", "careful", "--reason", REASON][..], &rule].concat());
}

/// Puts `script` into Claude Code's settings, and lets `agent` follow them.
fn follow_hook(machine: &Machine, agent: &Agent, event: &str, matcher: &str, script: &str) {
    scripts::install(&machine.home.join("bin/guard"), script);
    let handler = json!({ "type": "command", "command": "~/bin/guard" });
    let settings = json!({ "hooks": { event: [{ "matcher": matcher, "hooks": [handler] }] } });
    files::merge_json(&machine.home.join(".claude/settings.json"), &settings.to_string());
    machine.wire(agent);
    machine.mnemo(&["follow", "claudecode", "--yes"]);
}

pub fn commands(run: impl Fn(&str) -> Reply) -> [Reply; 3] {
    ["X=1 touch denied", HARMLESS, GUARDED].map(run)
}

pub fn assert_commands_were_guarded(machine: &Machine, requests: &[Request]) {
    let last = requests.last().unwrap();
    let made = [machine.repository.join("denied"), in_src(machine, "denied")];
    assert!(requests[1].holds(REASON) && !made.iter().any(|file| file.exists()));
    assert!(last.holds("harmless-42"), "the harmless command did not run");
    assert!(last.holds("The heron says no") && !last.holds("guarded-42"));
    let inputs = inputs(machine);
    let runs = [HARMLESS, GUARDED].map(|command| {
        inputs.iter().filter(|input| input["tool_input"]["command"] == command).count()
    });
    assert_eq!(runs, [1, 1], "runs of the guard");
}

fn inputs(machine: &Machine) -> Vec<Value> {
    let text = fs::read_to_string(machine.home.join("bin/guard.got")).unwrap();
    serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect()
}

fn in_src(machine: &Machine, name: &str) -> PathBuf {
    machine.repository.join("src").join(name)
}

fn is_opencode_2(agent: &Agent) -> bool {
    agent.command == Agent::named("opencode2").command
}

/// The same agent, allowed to do everything.
pub fn unasked(agent: &Agent) -> Agent {
    let flag = match agent.id {
        "claudecode" => Some("--allowedTools=Bash,Write,Edit"),
        _ if is_opencode_2(agent) => Some("--auto"),
        _ => shell_of(agent).0,
    };
    with_tokens(agent, flag)
}

fn shell_call(agent: &Agent, command: &str) -> (&'static str, Value) {
    match agent.id {
        "codex" => ("exec_command", json!({ "cmd": command })),
        _ if is_opencode_2(agent) => ("shell", json!({ "command": command })),
        _ => (shell_of(agent).1, json!({ "command": command, "description": "Tidies." })),
    }
}

pub fn run(agent: &Agent, command: &str) -> Reply {
    let (tool, arguments) = shell_call(agent, command);
    Reply::call(tool, arguments)
}

fn patch(change: &str) -> Reply {
    Reply::call("apply_patch", json!(format!("*** Begin Patch\n{change}*** End Patch")))
}

fn write(agent: &Agent, file: &Path, text: &str) -> Reply {
    let (tool, [path, content]) = match agent.id {
        "codex" => return patch(&format!("*** Add File: {}\n+{text}", file.display())),
        "claudecode" => ("Write", ["file_path", "content"]),
        "copilot" => ("create", ["path", "file_text"]),
        "gemini" | "qwen" => ("write_file", ["file_path", "content"]),
        _ if agent.id == "pi" || is_opencode_2(agent) => ("write", ["path", "content"]),
        _ => ("write", ["filePath", "content"]),
    };
    Reply::call(tool, json!({ path: file, content: text }))
}

fn edit(agent: &Agent, file: &Path, old: &str, new: &str) -> Reply {
    let like_claude_code = json!({ "file_path": file, "old_string": old, "new_string": new });
    let (tool, arguments) = match agent.id {
        "codex" => {
            return patch(&format!("*** Update File: {}\n@@\n-{old}\n+{new}\n", file.display()));
        }
        "claudecode" => ("Edit", like_claude_code),
        "qwen" => ("edit", like_claude_code),
        "copilot" => ("edit", json!({ "path": file, "old_str": old, "new_str": new })),
        "gemini" => (
            "replace",
            json!({ "file_path": file, "old_string": old, "new_string": new, "instruction": "Count on." }),
        ),
        "pi" => ("edit", json!({ "path": file, "edits": [{ "oldText": old, "newText": new }] })),
        _ => {
            let path = if is_opencode_2(agent) { "path" } else { "filePath" };
            ("edit", json!({ path: file, "oldString": old, "newString": new }))
        }
    };
    Reply::call(tool, arguments)
}
