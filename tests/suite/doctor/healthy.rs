//! Machines that are in order, and what doctor prints.

use serde_json::json;

use super::Machine;
use super::machine::faults;

pub const USER_SPEC: &str = r#"
id = "acme"
name = "Acme"
mcp = { file = "~/.acme/mcp.json", key = ["servers"], entry = { command = "{bin}", args = ["mcp"] } }

[hooks]
file = "~/.acme/hooks.json"
handler = { command = "{command}" }
reply = { context = "{text}" }
events = { start = { means = "session-start" }, end = { means = "stop" } }

[[checks]]
id = "acme.asleep"
file = "~/.acme/settings.json"
key = ["asleep"]
status = "error"
message = "{file} puts it to sleep"
fix = "wake it"
"#;

#[test]
fn every_agent_works_and_gets_a_few_lines() {
    let machine = Machine::with("all");
    let before = machine.whole_tree();
    assert_eq!(machine.faults("doctor --fix"), "");
    let brief = machine.run("doctor").ok();
    assert!(brief.says("All is well").stdout.lines().count() <= 11, "{}", brief.stdout);

    let verbose = machine.run("doctor --verbose").ok().stdout;
    assert!(verbose.lines().all(|line| line.chars().count() <= 80), "{verbose}");
    assert!(!verbose.contains(machine.home.to_str().unwrap()), "{verbose}");
    assert!(!verbose.contains("not-run]"), "{verbose}");
    assert_eq!(
        verbose.matches("[hooks.work]").count(),
        verbose.matches("[hooks.not-fired]").count()
    );
    assert!(machine.whole_tree() == before);
}

#[test]
fn remembered_choices_are_no_faults() {
    let choices: [&[&str]; 6] = [
        &["init --global --agent=claudecode,copilot,pi --hooks minimal --no-approve"],
        &["init --global --agent=claudecode,pi --hooks none --no-project-rules"],
        &["init --global --agent=cursor,windsurf --private"],
        &["init --agent=cursor", "setup --project cursor claudecode gemini copilot"],
        &["init --agent=cursor", "plugin cursor --install", "plugin claudecode --install"],
        &["init --agent=antigravity", "plugin antigravity --install --project"],
    ];
    for commands in choices {
        let machine = Machine::new();
        commands.iter().for_each(|command| machine.ok(command));
        assert_eq!(machine.faults("doctor"), "", "{commands:?}");
        let verbose = machine.run("doctor --verbose").ok().stdout;
        assert!(!verbose.contains("not-run]"), "{verbose}");
    }
}

#[test]
fn a_new_machine_is_told_to_set_up_and_gets_no_file() {
    let machine = Machine::new();
    machine.write(".cursor/mcp.json", "{}");
    let before = machine.whole_tree();
    machine.run("doctor --fix").ok().says("no agent is set up").says("run `mnemo setup`");
    for id in ["agent.not-set-up", "project.none", "store.none"] {
        assert_eq!(machine.statuses(id), ["skipped"], "{id}");
    }
    assert!(machine.whole_tree() == before);
}

#[test]
fn fix_does_not_mark_a_project() {
    let machine = Machine::new();
    machine.ok("setup cursor");
    machine.remove(".cursor/hooks.json");
    machine.run("doctor --fix").ok().says("created ~/.cursor/hooks.json").says("All is well");
    assert_eq!(machine.git("shop", "status --porcelain --ignored"), "");
}

#[test]
fn a_dry_run_shows_the_mend_and_writes_nothing() {
    let machine = Machine::with("cursor");
    machine.remove(".cursor/hooks.json");
    let before = machine.whole_tree();
    machine
        .run("doctor --fix --dry-run")
        .exits(1)
        .says("+++ ~/.cursor/hooks.json")
        .says("hooks.missing");
    assert!(machine.whole_tree() == before);
    machine.run("doctor --dry-run").exits(2);
}

#[test]
fn fix_mends_beside_an_off_switch_and_grants_no_trust() {
    let machine = Machine::new();
    machine.ok("setup codex");
    machine.replace(".codex/config.toml", "args = [\"mcp\"]", "args = []\nenabled = false");
    assert_eq!(machine.faults("doctor --fix"), "warning hooks.untrusted, warning mcp.off");
}

#[test]
fn naming_an_agent_limits_the_check_and_the_fix() {
    let machine = Machine::with("cursor,pi");
    machine.remove(".cursor/hooks.json");
    assert_eq!(machine.faults("doctor --agent pi --fix"), "");
    assert_eq!(machine.faults("doctor --agent codex"), "warning agents.none");
    machine.run("doctor --agent cursr").exits(2).says("did you mean `cursor`");

    let report = machine.run("doctor --json --agent Cursor").exits(1).json();
    let missing = json!({
        "id": "hooks.missing",
        "status": "error",
        "message": "~/.cursor/hooks.json lacks mnemo's hooks",
        "agent": "cursor",
        "path": machine.path(".cursor/hooks.json"),
        "fix": "run `mnemo doctor --fix`",
    });
    assert!(report["checks"].as_array().unwrap().contains(&missing), "{report:#}");
}

#[test]
fn a_variable_of_this_shell_is_named() {
    let machine = Machine::with("codex");
    let off = || machine.run("doctor").env("MNEMO_DISABLE_HOOK", "1");
    assert_eq!(faults(off()), "warning config.hooks-off");
    off().ok().says("unset MNEMO_DISABLE_HOOK");
    machine.run("doctor").env("CODEX_HOME", machine.path("work")).ok().says("without CODEX_HOME");
}

#[test]
fn the_last_firing_is_told_and_clears_an_error() {
    let machine = Machine::with("claudecode");
    assert_eq!(machine.statuses("hooks.not-fired"), ["skipped"]);
    let at = |args, now: &str| machine.run(args).env("MNEMO_TEST_NOW", now);
    at("hook claudecode prompt", "1000").stdin("{").ok();
    at("hook claudecode stop", "4600").stdin(r#"{"session_id": "one"}"#).ok();
    let doctor = at("doctor --verbose", "8200").ok();
    doctor.says("last hook was stop, 1 hour ago").says("prompt hook failed 2 hours ago");
    doctor.says("All is well");
}

#[test]
fn a_users_agent_is_tried_out_and_brings_its_own_checks() {
    let machine = Machine::new();
    machine.write(".config/mnemo/agent-specs/acme.toml", USER_SPEC);
    machine.ok("setup acme");
    assert_eq!(machine.statuses("hooks.work"), ["ok"]);
    machine.set(".acme/settings.json", "asleep", json!(1));
    machine
        .run("doctor")
        .exits(1)
        .says("Acme: ~/.acme/settings.json puts it to sleep [acme.asleep]");
}

#[test]
fn a_check_with_two_tests_is_refused() {
    let machine = Machine::new();
    machine.write("acme.toml", format!("{USER_SPEC}equals = 1\nmissing = true\n"));
    machine.run("agents check ../acme.toml").exits(1).says("give only one of");
}

#[test]
fn hook_hashes_are_those_that_codex_computes() {
    // From `hooks/list` of Codex 0.177.3, for these very handlers.
    let seen = [
        (
            "SessionStart",
            "session_start",
            "session-start",
            "7247a82af1089ff0645877c3a5f87bbd8337c496303d59e33c8c001bae2a4f8a",
        ),
        (
            "Stop",
            "stop",
            "stop",
            "84a10e81c39c5c0f42f52cb598ed1ee5838398795ab6cd5900d897edf1c71d26",
        ),
        (
            "SessionEnd",
            "session_end",
            "session-end",
            "57380bc6608c8b5b03765ccefeea2706c4008ac0c7a8e2c4da24d0758af1be4c",
        ),
    ];
    let machine = Machine::new();
    machine.ok("setup codex");
    machine.write(".codex/hooks.json", "{}");
    for (event, key, moment, hash) in seen {
        let command = format!("mnemo hook codex {moment}");
        let hook = json!({
            "type": "command", "command": command, "statusMessage": "hé", "additionalContextLimit": 0,
        });
        let groups = json!([{ "matcher": "a|é", "hooks": [hook] }]);
        machine.set(".codex/hooks.json", &format!("hooks {event}"), groups);
        let file = machine.path(".codex/hooks.json");
        let table = format!("[hooks.state.'{}:{key}:0:0']", file.display());
        machine
            .append(".codex/config.toml", &format!("{table}\ntrusted_hash = \"sha256:{hash}\"\n"));
    }
    machine.run("doctor --verbose").exits(1).says("it trusts mnemo's hooks [hooks.trusted]");
}

#[test]
fn droid_may_have_comments_and_a_hook_file_that_hides_none_of_mnemos_hooks() {
    let machine = Machine::with("droid");
    for file in [".factory/settings.json", ".factory/mcp.json"] {
        machine.write(file, format!("// Mine.\n{}", machine.read(file)));
    }
    // When it edits hooks, it copies mnemo's into that file.
    let stop = machine.read(".factory/settings.json").replacen("// Mine.", "", 1);
    let stop = serde_json::from_str::<serde_json::Value>(&stop).unwrap()["hooks"]["Stop"].take();
    machine.write(".factory/hooks.json", json!({"Notification": [], "Stop": stop}).to_string());
    assert_eq!(machine.faults("doctor"), "");
}

#[test]
fn a_log_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let machine = Machine::with("cursor");
    machine.write(".local/share/mnemo/hooks/log.jsonl/in-the-way", "");
    let output = machine.run("doctor --verbose").ok();
    assert!(!output.says("[hooks.unchecked]").stdout.contains("hooks.not-fired"));
}
