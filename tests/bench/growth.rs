//! Works at a usual size and at ten times that, which should take at most ten times as long.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::corpus;
use crate::machine::{Machine, Timing};
use crate::works::{growth, repeated, row, session_start, start_session};

pub const FIVE_AGENTS: &str = "claudecode,codex,cursor,gemini,opencode";
const ROUNDS: usize = 11;

pub fn run() {
    let hook = |name: &str| format!("[hooks.{name}]\non = 'before-shell'\ncommand = ['true']\n");
    let server = |name: &str| format!("[servers.{name}]\ncommand = 'some-mcp'\n");
    tenfold("`setup status`, five agents, {} hooks", 50, |count| status(count, hook));
    tenfold("`setup status`, five agents, {} servers", 50, |count| status(count, server));
    tenfold("`follow`, five agents, {} parts, nothing changed", 200, follow);
    tenfold("First `sync`, five agents, {} parts", 200, first_sync);
    row("Session start, 10,000 memories, 200 synced parts", synced_start(), "");
    tenfold("`import`, {} notes beside a list of them", 200, notes);
    tenfold("`import --from-agents`, a session of {} turns", 4000, long_session);
    tenfold("First start after a pull of {} shared files", 200, pull);
}

fn tenfold(work: &str, usual: usize, measure: impl Fn(usize) -> Timing) {
    let (small, large) = (measure(usual), measure(10 * usual));
    row(&work.replace("{}", &usual.to_string()), small, "");
    let large_work = work.replace("{}", &(10 * usual).to_string());
    row(&large_work, large, &growth(large, small, &usual.to_string()));
}

fn status(count: usize, declaration: impl Fn(&str) -> String) -> Timing {
    let machine = Machine::with_memories(0);
    let declarations: String =
        (0..count).map(|index| declaration(&format!("own{index}"))).collect();
    fs::create_dir_all(machine.path(".config/mnemo")).unwrap();
    fs::write(machine.path(".config/mnemo/addons.toml"), declarations).unwrap();
    machine.run(&format!("setup --agent {FIVE_AGENTS}"), "");
    repeated(&machine, "setup status --check", ROUNDS)
}

/// Gives Claude Code as many of each kind, and sets up the agents. Every second rule is only for some files.
fn equip(machine: &Machine, parts: usize, folder: &str, file_of_servers: &str) {
    let write = |file: String, front_matter: String, index: usize| {
        let path = machine.path(folder).join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("---\n{front_matter}\n---\n{}\n", corpus::content(index))).unwrap();
    };
    let mut servers = json!({});
    for index in 0..parts / 5 {
        let about = format!("description: Number {index}.");
        let scope = if index % 2 == 0 { "**".into() } else { format!("area{index}/**") };
        write(format!("skills/s{index}/SKILL.md"), format!("name: s{index}\n{about}"), index);
        write(format!("agents/a{index}.md"), format!("name: a{index}\n{about}"), index);
        write(format!("commands/c{index}.md"), about, index);
        write(format!("rules/r{index}.md"), format!("paths: ['{scope}']"), index);
        servers[format!("v{index}")] =
            json!({ "command": "some-mcp", "args": [index.to_string()] });
    }
    fs::write(machine.path(file_of_servers), json!({ "mcpServers": servers }).to_string()).unwrap();
    machine.run(&format!("setup --agent {FIVE_AGENTS}"), "");
}

fn follow(parts: usize) -> Timing {
    let machine = Machine::with_memories(0);
    equip(&machine, parts, ".claude", ".claude.json");
    let report = machine.run("follow claudecode", "").1;
    assert!(report.contains(&format!("{parts} native")), "{report}");
    repeated(&machine, "follow claudecode", ROUNDS)
}

fn sync(machine: &Machine, parts: usize) -> Duration {
    equip(machine, parts, "app/.claude", "app/.mcp.json");
    let (time, report) = machine.run("sync", "");
    assert!(report.contains(&format!("{parts} native")), "{report}");
    time
}

fn first_sync(parts: usize) -> Timing {
    on_new_machines(0, |machine| sync(machine, parts))
}

fn synced_start() -> Timing {
    let machine = Machine::with_memories(10_000);
    sync(&machine, 200);
    session_start(&machine)
}

/// For work that can be done only once, so that each round needs a new machine.
fn on_new_machines(memories: usize, work: impl Fn(&Machine) -> Duration) -> Timing {
    let clock = Machine::with_memories(0);
    let time = clock.race(3, |_| work(&Machine::with_memories(memories))).time;
    Timing { time, ..clock.race(ROUNDS, |_| Duration::ZERO) }
}

fn notes(count: usize) -> Timing {
    on_new_machines(0, |machine| {
        let (folder, mut list) = (machine.path("notes"), String::new());
        fs::create_dir(&folder).unwrap();
        for index in 0..count {
            fs::write(folder.join(format!("{index}.md")), corpus::content(index)).unwrap();
            list += &format!("- [{}]({index}.md)\n", corpus::title(index));
        }
        fs::write(folder.join("MEMORY.md"), list).unwrap();
        let (time, report) = machine.run(&format!("import {}", folder.display()), "");
        assert!(report.contains(&count.to_string()), "{report}");
        time
    })
}

fn long_session(turns: usize) -> Timing {
    on_new_machines(0, |machine| {
        let turn = |index| {
            let message = json!({ "content": corpus::title(index) });
            let row = json!({ "type": "user", "sessionId": "s", "cwd": machine.folder, "message": message });
            format!("{row}\n")
        };
        let folder = machine.path(".claude/projects/app");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("s.jsonl"), String::from_iter((0..turns).map(turn))).unwrap();
        let (time, report) = machine.run("import --from-agents", "");
        assert!(report.contains(&turns.to_string()), "{report}");
        time
    })
}

fn pull(count: usize) -> Timing {
    on_new_machines(1000, |machine| {
        machine.add_team_files(1000..1000 + count);
        start_session(machine, "first")
    })
}
