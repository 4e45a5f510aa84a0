//! A repository that was set up for one agent works in the others.

use std::fs;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::setups::{self, IMPORTED, RULE, SCOPED, SKILL, SUBAGENT};
use super::{assert_servers_work, calls, offers, use_every_kind};
use crate::real::agents::Agent;
use crate::real::guards::{run, unasked};
use crate::real::machine::Machine;
use crate::real::model::Request;
use crate::real::{files, test_with};

const GUARD: &str = "touch \"$HOME/guard.ran\"\nif grep -q guarded; then echo 'The heron says no.' >&2; exit 2; fi\n";
const CURSORS_GUARD: &str = r#"touch "$HOME/guard.ran"
if node -p 'JSON.parse(fs.readFileSync(0)).command' | grep -q guarded
then echo '{"permission": "deny", "agent_message": "The heron says no."}'
else echo '{"permission": "allow"}'; fi"#;
const BELOW: &str = "Sweep the cellar.";

test_with!(codex, gemini, kilo, opencode: claude_codes_repository_works);
fn claude_codes_repository_works(machine: &mut Machine, agent: &Agent) {
    setups::write_claude_codes(&machine.repository, ".mcp.json", "./bin/server");
    let hook = json!({ "type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/guard.sh" });
    let settings = json!({
        "permissions": { "deny": ["mcp__vault__wipe_vault", "Bash(touch denied *)"] },
        "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [hook] }] },
    });
    write(
        machine,
        &[
            (".claude/settings.json", &settings.to_string()),
            ("guard.sh", GUARD),
            ("cellar/CLAUDE.md", BELOW),
            ("cellar/wine.txt", "Red."),
        ],
    );
    clone_and_join(machine, agent);
    assert_nothing_runs(machine, agent);

    machine.mnemo(&["trust", "--yes"]);

    let requests = use_every_kind(machine, agent);
    assert_eq!(requests[0].count(IMPORTED), 1, "copies of what the rule imports");
    let copies = Vec::from_iter(requests.iter().map(|request| request.count(SCOPED)));
    assert_eq!(copies, [0, 0, 0, 0, 0, 1, 1], "copies of the scoped rule");
    assert_is_guarded(machine, agent);
    let wine = machine.repository.join("cellar/wine.txt");
    let requests = machine.start(&unasked(agent), "Look.", vec![agent.read(&wine)]);
    assert_eq!([requests[0].count(BELOW), requests[1].count(BELOW)], [0, 1]);
    let status = machine.program("git", &["status", "--porcelain", "--", ":!src"]);
    assert_eq!(status, "");
}

// It offers a server's tools only after a search.
test_with!(qwen: claude_codes_repository_arrives);
fn claude_codes_repository_arrives(machine: &mut Machine, agent: &Agent) {
    setups::write_claude_codes(&machine.repository, ".mcp.json", "./bin/server");
    machine.mnemo(&["trust", "--yes"]);
    clone_and_join(machine, agent);

    let requests = use_each_text_at_the_root(machine, agent);
    for text in ["look_shelf", SKILL.text, SUBAGENT] {
        assert!(requests.iter().any(|request| request.holds(text)), "{text} is missing");
    }
}

test_with!(claudecode: cursors_repository_works);
fn cursors_repository_works(machine: &mut Machine, agent: &Agent) {
    setups::write_cursors(&machine.repository);
    write(
        machine,
        &[
            (".cursor/cli.json", r#"{"permissions": {"deny": ["Shell(touch)"]}}"#),
            (
                ".cursor/hooks.json",
                r#"{"version": 1, "hooks": {"beforeShellExecution": [{"command": "sh guard.sh"}]}}"#,
            ),
            ("guard.sh", CURSORS_GUARD),
        ],
    );
    clone_and_join(machine, agent);
    assert_nothing_runs(machine, agent);

    machine.mnemo(&["trust", "--yes"]);

    let sql = machine.repository.join("src/first.sql");
    fs::write(&sql, "one\n").unwrap();
    let mut replies = vec![
        calls::use_server(agent),
        calls::load_skill(machine, agent, SKILL.name),
        agent.read(&sql),
    ];
    replies.extend(calls::delegate(agent, "reviewer"));
    let requests = calls::typed(machine, agent, setups::COMMAND.name, false, replies);
    let (first, last) = (&requests[0], &requests[3]);
    assert_eq!(
        [first.count(RULE), first.count(setups::COMMAND.text), offers(agent, first, &SKILL)],
        [1; 3]
    );
    assert!(last.holds(setups::SERVER_ANSWER) && last.holds(SKILL.text));
    assert_eq!([first.count(SCOPED), last.count(SCOPED)], [0, 1]);
    assert!(requests.iter().any(|request| request.holds(SUBAGENT)), "the subagent never ran");
    assert_is_guarded(machine, agent);
}

test_with!(codex, copilot, gemini, kilo, opencode, pi: shared_files_work_without_mnemo);
fn shared_files_work_without_mnemo(machine: &mut Machine, agent: &Agent) {
    setups::write_claude_codes(&machine.repository, ".mcp.json", "./bin/server");
    machine.mnemo(&["trust", "--yes"]);
    fs::rename(machine.repository.join(".claude/CLAUDE.md"), machine.repository.join("CLAUDE.md"))
        .unwrap();
    machine.mnemo(&["sync", "--shared", agent.id]);
    fs::remove_dir_all(machine.home.join(".local/share/mnemo")).unwrap();
    trust_the_folder(machine);
    machine.start_folder = "";

    let replies = vec![calls::use_server(agent), calls::load_skill(machine, agent, SKILL.name)];
    let requests = calls::typed(machine, agent, setups::COMMAND.name, false, replies);

    let (first, last) = (&requests[0], requests.last().unwrap());
    assert_eq!(
        [first.count(RULE), first.count(setups::COMMAND.text), offers(agent, first, &SKILL)],
        [1; 3]
    );
    assert!(last.holds(SKILL.text) && last.holds(setups::SERVER_ANSWER));
    if agent.id != "copilot" {
        assert_servers_work(agent, last);
    }
}

test_with!(opencode: a_shared_bundle_works_without_mnemo);
fn a_shared_bundle_works_without_mnemo(machine: &mut Machine, agent: &Agent) {
    setups::write_claude_codes(&machine.home.join("house"), ".mcp.json", "./bin/server");
    let commit =
        "git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm House";
    let address = machine.home.join("house");
    setups::write(&address, ".claude/rules/otter.md", RULE);
    let address = address.to_str().unwrap();
    machine.program("sh", &["-ec", &format!("cd '{address}'; {commit}")]);
    machine.mnemo(&["add", "bundle", address, "--subfolder=.claude", "--name=house", "--project"]);
    machine.mnemo(&["sync", "--shared", "claudecode", agent.id]);
    fs::remove_dir_all(machine.home.join(".local/share/mnemo")).unwrap();
    fs::remove_dir_all(address).unwrap();

    let requests = use_each_text_at_the_root(machine, agent);
    assert!(requests[1].holds(SKILL.text));
    assert!(requests.iter().any(|request| request.holds(SUBAGENT)), "the subagent never ran");
}

/// Types the command, loads the skill and calls the subagent. The first request has each text once.
#[track_caller]
fn use_each_text_at_the_root(machine: &mut Machine, agent: &Agent) -> Vec<Request> {
    machine.start_folder = "";
    let mut replies = vec![calls::load_skill(machine, agent, SKILL.name)];
    replies.extend(calls::delegate(agent, "reviewer"));
    let requests = calls::typed(machine, agent, setups::COMMAND.name, false, replies);

    let first = &requests[0];
    assert_eq!(
        [first.count(RULE), first.count(setups::COMMAND.text), offers(agent, first, &SKILL)],
        [1; 3]
    );
    requests
}

fn write(machine: &Machine, files: &[(&str, &str)]) {
    files.iter().for_each(|(file, text)| setups::write(&machine.repository, file, text));
}

fn clone_and_join(machine: &mut Machine, agent: &Agent) {
    machine.program("git", &["add", "--all"]);
    machine.program(
        "git",
        &[
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@example.com",
            "commit",
            "--quiet",
            "--message=Setup",
        ],
    );
    machine.mnemo(&["init", "--private", "--global", agent.id, "--yes"]);
    trust_the_folder(machine);
    if agent.id == "gemini" {
        machine.start_folder = "";
    }
}

/// As a user does once, in each agent's own dialog.
fn trust_the_folder(machine: &Machine) {
    let (home, root) = (&machine.home, machine.repository.to_str().unwrap());
    files::add_settings(
        &home.join(".codex/config.toml"),
        &format!("[projects.'{root}']\ntrust_level = 'trusted'"),
    );
    files::merge_json(&home.join(".pi/agent/trust.json"), &json!({ root: true }).to_string());
    if let Ok(subagent) = fs::read(machine.repository.join(".gemini/agents/reviewer.md")) {
        let digest =
            String::from_iter(Sha256::digest(subagent).iter().map(|byte| format!("{byte:02x}")));
        files::merge_json(
            &home.join(".gemini/acknowledgments/agents.json"),
            &json!({ root: { "reviewer": digest } }).to_string(),
        );
    }
}

fn assert_nothing_runs(machine: &Machine, agent: &Agent) {
    let requests =
        machine.start(&unasked(agent), "Tidy up.", vec![run(agent, "printf 'guarded-%s' 42")]);
    assert!(requests[1].holds("guarded-42") && requests[0].count(RULE) == 1);
    assert!(!machine.home.join("guard.ran").exists() && !machine.home.join("server.ran").exists());
}

fn assert_is_guarded(machine: &Machine, agent: &Agent) {
    let commands =
        ["X=1 touch denied", "printf 'guarded-%s' 42"].map(|command| run(agent, command));
    let requests = machine.start(&unasked(agent), "Tidy up.", commands.into());
    assert!(requests[1].holds("This repository's deny rule"));
    assert!(requests[2].holds("The heron says no") && !requests[2].holds("guarded-42"));
    assert!(machine.home.join("server.ran").exists());
}
