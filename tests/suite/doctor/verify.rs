//! `mnemo verify`, with the test in the place of the agent and its model.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Machine;
use crate::support::sandbox::Output;

const SKILL: &str = ".agents/skills/mnemo-memory/SKILL.md";
const INSTRUCTIONS: &str = ".claude/CLAUDE.md";
const CHANNELS: [&str; 4] = ["hook", "server", "instructions", "skill"];

fn words_in(text: &str) -> BTreeSet<String> {
    let word = regex_lite::Regex::new("mnemo-check-[0-9a-f]{8}").unwrap();
    word.find_iter(text).map(|found| found.as_str().to_owned()).collect()
}

#[track_caller]
fn word_in(text: &str) -> String {
    let mut words = words_in(text);
    assert_eq!(words.len(), 1, "{text}");
    words.pop_first().unwrap()
}

impl Machine {
    fn hook_reply(&self, agent: &str) -> String {
        let payload = json!({ "session_id": "s", "cwd": self.path("shop"), "source": "startup" });
        self.run(&format!("hook {agent} session-start")).stdin(payload.to_string()).ok().stdout
    }

    fn server_reply(&self, agent: &str, method: &str, params: Value) -> String {
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {},
            "clientInfo": { "name": "test", "version": "1" } });
        let messages = [
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            json!({ "jsonrpc": "2.0", "id": 2, "method": method, "params": params }),
        ];
        let input = String::from_iter(messages.map(|message| format!("{message}\n")));
        self.run("mcp").env("MNEMO_AGENT", agent).stdin(input).ok().stdout
    }

    /// What Claude Code would be given, in the order of `CHANNELS`.
    fn check_words(&self) -> [String; 4] {
        let tools = self.server_reply("claudecode", "tools/list", json!({}));
        let skill = self.read(SKILL);
        let description = skill.lines().find(|line| line.starts_with("description:")).unwrap();
        [&self.hook_reply("claudecode"), &tools, &self.read(INSTRUCTIONS), description].map(word_in)
    }

    fn answer(&self, answer: &str) -> Output {
        self.run("verify claudecode --json --answer").arg(answer).output()
    }

    fn words_on_disk(&self) -> BTreeSet<String> {
        words_in(&String::from_iter(self.whole_tree().into_values()))
    }
}

fn channels(report: &Value, state: &str) -> Vec<String> {
    let all = report["channels"].as_array().unwrap().iter();
    let found = all.filter(|channel| channel["state"] == state);
    found.map(|channel| channel["channel"].as_str().unwrap().into()).collect()
}

#[test]
fn only_the_planted_words_count_and_they_leave_no_trace() {
    let machine = Machine::with("claudecode,codex");
    let before = machine.tree();
    machine.run("doctor").ok().says("not verified: `claudecode` and `codex`");

    let prompt = machine.run("verify claudecode").ok().stdout;
    let words = machine.check_words();
    assert!(words_in(&prompt).is_empty() && BTreeSet::from(words.clone()).len() == 4);
    assert_eq!(machine.words_on_disk(), BTreeSet::from([words[2].clone(), words[3].clone()]));
    let called =
        machine.server_reply("claudecode", "tools/call", json!({ "name": "mem_current_project" }));
    assert_eq!(word_in(&called), words[1]);
    let for_another =
        machine.hook_reply("codex") + &machine.server_reply("codex", "tools/list", json!({}));
    assert!(for_another.contains("mem_save") && words_in(&for_another).is_empty());

    let [hook, server, instructions, skill] = &words;
    let as_a_model_writes = format!(
        "- **{}**\n- `{}`\n\n{}, {}.",
        hook.to_uppercase(),
        server.replace('-', "\u{2011}"),
        instructions.replace('-', "\\-"),
        skill.replace("check-", "check-\n  ")
    );
    let run = machine.run("verify claudecode --answer").arg(as_a_model_writes);
    run.env("MNEMO_TEST_NOW", "1800000000").ok().says("Claude Code is verified.");
    machine.assert_tree(&before);
    assert!(words_in(&machine.hook_reply("claudecode")).is_empty());
    for command in ["doctor", "status"] {
        machine
            .run(command)
            .ok()
            .says("Claude Code: verified on 2027-01-15")
            .says("not verified: `codex`");
    }
    machine.answer(&words.join(" ")).says("no check of Claude Code is waiting");

    machine.ok("verify claudecode");
    let report = machine.answer(&words.join(" ")).says("the words of another check").json();
    assert_eq!(channels(&report, "missing"), CHANNELS);
    assert_eq!(machine.faults("doctor"), "warning verify.failed");
}

#[test]
fn each_word_that_is_left_out_names_its_channel() {
    let machine = Machine::with("claudecode");
    for (left_out, channel) in CHANNELS.into_iter().enumerate() {
        machine.ok("verify claudecode");
        let mut words = machine.check_words();
        words[left_out].pop();
        let output = machine.answer(&words.join(" with "));
        assert_eq!((output.code, channels(&output.json(), "missing")), (1, vec![channel.into()]));
        output.says("the model").says("left");
        machine.run("status").ok().says(&format!("missed its {channel}"));
    }
}

#[test]
fn a_missing_channel_gets_its_cause_and_is_not_mended_on_the_quiet() {
    let machine = Machine::with("claudecode");
    machine.set(".claude/settings.json", "disableAllHooks", json!(true));
    machine.remove(INSTRUCTIONS);
    machine.append(SKILL, "My own line.\n");
    // On Windows this is a second file, and elsewhere the same.
    machine.append(".claude/skills/mnemo-memory/SKILL.md", "And another.\n");
    let before = machine.tree();
    machine.ok("verify claudecode");
    machine.assert_tree(&before);

    let report =
        machine.run("verify claudecode --json --answer -").stdin("I see none.").exits(1).json();
    let causes =
        ["disableAllHooks", "did not ask mnemo's server", "lacks mnemo's instructions", "SKILL.md"];
    for (channel, cause) in report["channels"].as_array().unwrap().iter().zip(causes) {
        assert!(channel.to_string().contains(cause) && channel["fix"] != "", "{channel}");
    }
}

#[test]
fn an_abandoned_check_leaves_nothing_after_setup_or_fix() {
    let machine = Machine::with("claudecode,codex");
    let before = machine.tree();
    for command in
        ["setup claudecode", "setup codex", "setup refresh", "doctor --fix", "doctor codex --fix"]
    {
        machine.ok("verify claudecode");
        machine.ok("setup claudecode --dry-run");
        assert_eq!(machine.faults("doctor"), "warning verify.waiting");
        assert_eq!(machine.words_on_disk().len(), 2);
        machine.ok(command);
        machine.assert_tree(&before);
        assert!(!machine.data_dir().join("checks").exists(), "{command}");
    }
}

#[test]
fn the_users_lines_and_line_ends_stay() {
    let machine = Machine::with("claudecode");
    machine.replace(INSTRUCTIONS, "<!-- mnemo:end", "Mine, inside.\n\n<!-- mnemo:end");
    machine.write(
        INSTRUCTIONS,
        format!("\u{feff}Mine.\n\n{}", machine.read(INSTRUCTIONS)).replace('\n', "\r\n"),
    );
    let before = machine.tree();
    machine.ok("verify claudecode");
    machine.ok("verify claudecode");
    assert_eq!(machine.answer(&machine.check_words().join(" ")).code, 0);
    machine.assert_tree(&before);
}

#[test]
fn two_checks_share_a_file() {
    let machine = Machine::with("claudecode,codex");
    machine.ok("verify claudecode");
    let words = machine.check_words();
    machine.ok("verify codex");
    assert_eq!(words_in(&machine.read(SKILL)).len(), 2);
    // Codex shows its model no description.
    assert!(machine.read(SKILL).contains("\nname: mnemo-memory-mnemo-check-"));
    machine.run("verify codex --answer none").exits(1);
    assert_eq!(machine.check_words(), words);
    assert_eq!(machine.answer(&words.join(" ")).code, 0);
}

#[test]
fn every_agent_gets_a_word_in_each_of_its_texts_and_its_files_back() {
    let machine = Machine::with("all");
    let before = machine.tree();
    let mut texts = 0;
    for agent in machine.agent_ids() {
        let started = machine.run(&format!("verify {agent} --json")).ok().json();
        let (channels, spec) = (started["channels"].as_array().unwrap(), machine.spec(&agent));
        for (channel, table) in
            [("server", "mcp"), ("instructions", "instructions"), ("skill", "skill")]
        {
            assert_eq!(
                channels.contains(&json!(channel)),
                spec[table].is_object(),
                "{agent} {channel}"
            );
            texts += usize::from(table != "mcp" && spec[table].is_object());
        }
    }
    assert_eq!(machine.words_on_disk().len(), texts);
    machine.ok("setup refresh");
    machine.assert_tree(&before);
}

#[test]
fn a_channel_that_is_not_used_is_not_missed() {
    let machine = Machine::new();
    machine.ok("init --global --agent=claudecode --hooks none");
    machine.ok("verify claudecode");
    let answer = machine.check_words()[1..].join(" ");
    let report = machine.answer(&answer).json();
    assert_eq!(
        (&report["verified"], channels(&report, "unused")),
        (&json!(true), vec!["hook".into()])
    );
}

#[test]
fn what_cannot_be_checked_is_refused_with_the_next_step() {
    let machine = Machine::with("claudecode,windsurf");
    let before = machine.whole_tree();
    machine.run("verify codex").exits(1).says("run `mnemo setup codex`");
    machine.run("verify claudecode").at("").exits(1).says("needs a project");
    machine.run("verify windsurf --run").exits(1).says("give it the prompt yourself");
    machine.run("verify claudecode --run").exits(1).says("`claude` is not on your PATH");
    assert!(machine.whole_tree() == before);

    machine.ok("verify claudecode");
    machine.answer(" ").says("the answer is empty");
    assert_eq!(machine.answer(&machine.check_words().join(" ")).code, 0);
}

/// Prints all that mnemo gives it.
#[cfg(unix)]
const AGENT: &str = r#"[ "$1" = --version ] && { read -r v <"$HOME/version"; echo "$v (Claude Code)"; exit; }
[ -e "$HOME/signed-out" ] && { echo 'Please log in.' >&2; exit 1; }
echo '{"session_id": "s"}' | mnemo hook claudecode session-start
printf '%s\n' '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}' \
  '{"jsonrpc":"2.0","method":"notifications/initialized"}' '{"jsonrpc":"2.0","id":2,"method":"tools/list"}' | mnemo mcp
for file in CLAUDE.md skills/mnemo-memory/SKILL.md; do
  while read -r line; do echo "$line"; done <"$HOME/.claude/$file"
done"#;

#[cfg(unix)]
#[test]
fn a_run_is_kept_with_the_version_and_an_upgrade_is_noticed() {
    let machine = Machine::with("claudecode");
    machine.script("bin/claude", AGENT);
    machine.write("version", "2.1.9\n");
    machine
        .run("verify claude --run")
        .ok()
        .says("costs one turn")
        .says("Claude Code 2.1.9 is verified");
    assert_eq!(machine.statuses("verify.ok"), ["ok"]);

    machine.write("version", "2.2.0\n");
    machine.write("signed-out", "");
    machine.run("verify claude --run").exits(1).says("took no turn").says("Please log in.");
    assert!(machine.words_on_disk().is_empty());
    for command in ["doctor", "status"] {
        machine.run(command).ok().says("in 2.1.9, but it has been upgraded to 2.2.0 since");
    }
    let proof = &machine.run("status --json").ok().json()["proofs"][0];
    assert_eq!((&proof["verified"], &proof["new_version"]), (&json!(false), &json!("2.2.0")));
}

#[cfg(unix)]
#[test]
fn an_agent_from_npm_is_asked_for_its_version_only_when_its_file_has_changed() {
    let (machine, program) = (Machine::with("claudecode"), "lib/node_modules/claude/cli");
    machine.script(program, AGENT);
    machine.link(program, "bin/claude");
    machine.write("version", "2.1.9\n");
    machine.ok("verify claude --run");
    machine.write("version", "2.2.0\n");
    assert_eq!(machine.statuses("verify.ok"), ["ok"]);
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    crate::support::system::set_modified(&machine.path(program), later);
    assert_eq!(machine.statuses("verify.outdated"), ["skipped"]);
}

#[cfg(unix)]
#[test]
fn on_a_terminal_it_waits_for_a_pasted_reply() {
    let machine = Machine::with("claudecode");
    for (count, verdict) in [(4, "is verified"), (3, "is not verified")] {
        let command = machine.run("verify claudecode").command;
        let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
        terminal.exp_string("paste its reply here").unwrap();
        terminal.send_line(&machine.check_words()[..count].join("\n\n")).unwrap();
        if count < 4 {
            terminal.exp_string("Press Enter if that was all").unwrap();
            terminal.send_line("").unwrap();
        }
        terminal.exp_string(verdict).unwrap();
    }
}

#[test]
fn an_abandoned_checks_word_is_not_taken_for_the_users_text() {
    let machine = Machine::with("codex");
    machine.ok("verify codex");
    machine.write("tidy.md", "Be tidy.\n");
    let added = machine.run("add rule").arg(machine.path("tidy.md")).ok();
    assert!(!added.stderr.contains("had been changed"), "{}", added.stderr);
}
