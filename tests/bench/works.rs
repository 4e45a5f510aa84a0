//! What is timed. Each work checks that mnemo really did it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::growth::FIVE_AGENTS;
use crate::machine::{Machine, Timing, peak_megabytes};
use crate::{corpus, past};

const ROUNDS: usize = 201;

pub fn run() {
    let small = Machine::with_memories(10_000);
    println!("| Work | Median | × /bin/true | Note |\n| --- | --- | --- | --- |");
    let unmarked = unmarked_hook(&small);
    row(
        "Hook, project not marked",
        unmarked,
        &format!("/bin/true takes {}", milliseconds(unmarked.floor)),
    );
    for (rules, what) in [(0, "nothing to enforce"), (20, "20 deny rules")] {
        row(&format!("Before a tool, {what}"), before_tool(rules), "");
    }
    let (start, found) = (session_start(&small), search(&small));
    row("Session start, 10,000 memories", start, "");
    let (timing, recalls) = prompt(&small);
    row(
        "Prompt hook with recall, 10,000 memories",
        timing,
        &format!("{recalls} of {ROUNDS} prompts recalled"),
    );
    row("`search`, 10,000 memories", found, "");
    let code = Machine::with_cited_files(10_000);
    row("Session start, 10,000 memories that cite files", session_start(&code), "");
    row("After a tool, a file that no memory cites", after_tool(&code, "src/other.rs", false), "");
    row(
        "After a tool, a file that ten memories cite",
        after_tool(&code, &corpus::file(0), true),
        "",
    );
    let team = with_team_files(1000);
    row("Session start, 1,000 shared files and 1,000 memories", session_start(&team), "");
    let (timing, megabytes) = tool_list(&small);
    row("MCP start to tool list", timing, &format!("{megabytes:.1} MB"));
    row(
        "Setup of one agent, nothing to change",
        repeated(&small, "setup --agent claudecode", ROUNDS),
        "",
    );
    small.run(&format!("setup --agent {FIVE_AGENTS}"), "");
    row("The same for Codex, with five set up", repeated(&small, "setup codex", ROUNDS), "");
    let (short, long) = (end_of_turn(&small, 1), end_of_turn(&small, 100));
    row("End of turn, 1 MB transcript", short, "");
    row("End of turn, 100 MB transcript", long, &growth(long, short, "1 MB"));

    let large = Machine::with_memories(100_000);
    let (start_large, found_large) = (session_start(&large), search(&large));
    row("Session start, 100,000 memories", start_large, &growth(start_large, start, "10,000"));
    row("`search`, 100,000 memories", found_large, &growth(found_large, found, "10,000"));
    let import = |machine: &Machine| Timing { time: machine.import_time, ..start };
    row("`import`, 10,000 memories", import(&small), "one run");
    row(
        "`import`, 100,000 memories",
        import(&large),
        &growth(import(&large), import(&small), "10,000"),
    );

    small.run("setup --agent antigravity,claudecode,codex,copilot,cursor,devin,fx,gemini,opencode,pi,windsurf", "");
    row("`doctor`, eleven agents, 10,000 memories", repeated(&small, "doctor", 11), "");
    if let Some(folder) = std::env::var_os("MNEMO_MODEL_DIR") {
        let machine = crate::model::machine(&folder);
        let (timing, _) = prompt(&machine);
        let megabytes = crate::model::prompt_megabytes(&machine);
        row("Prompt hook with the model, 10,000 memories", timing, &format!("{megabytes:.0} MB"));
        row("`search` with the model, 10,000 memories", search(&machine), "");
        row("`save` with the model, 10,000 memories", crate::model::save(&machine), "");
    }
    let (timing, megabytes) = large_config(&Machine::with_memories(0));
    row("Setup into a 10 MB `~/.claude.json`", timing, &format!("{megabytes:.0} MB"));
    crate::growth::run();
    let past::Import { time, megabytes, turns, slowest_hook } = past::import();
    let slowest = milliseconds(slowest_hook);
    row(
        "`import --from-agents`, 1 GB of transcripts",
        Timing { time, ..start },
        &format!(
            "{megabytes:.0} MB, {turns} turns; the slowest end of turn meanwhile took {slowest}"
        ),
    );
}

fn with_team_files(count: usize) -> Machine {
    let machine = Machine::with_memories(count);
    machine.add_team_files(count..2 * count);
    assert!(machine.run("list", "").1.contains("team)"));
    machine
}

pub fn row(work: &str, timing: Timing, note: &str) {
    println!("| {work} | {} | {:.1} | {note} |", milliseconds(timing.time), timing.multiple());
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}

pub fn growth(large: Timing, small: Timing, base: &str) -> String {
    format!("{:.1} times that of {base}", large.multiple() / small.multiple())
}

pub fn repeated(machine: &Machine, args: &str, rounds: usize) -> Timing {
    machine.run(args, "");
    machine.race(rounds, |_| machine.run(args, "").0)
}

fn unmarked_hook(machine: &Machine) -> Timing {
    let payload =
        json!({ "session_id": "s", "cwd": machine.repository("unmarked"), "prompt": "hello" })
            .to_string();
    machine.race(ROUNDS, |_| {
        let (time, reply) = machine.run("hook claudecode prompt", &payload);
        assert!(!reply.contains("mnemo"));
        time
    })
}

/// A command that is allowed, so that every rule is tried.
fn before_tool(rules: usize) -> Timing {
    let machine = Machine::with_memories(0);
    machine.run("setup claudecode", "");
    for index in 0..rules {
        machine.run(&format!("add deny own{index} --shell tool{index} --read secret{index}/** --edit *.gen{index}"), "");
    }
    let ask = |command: &str| {
        let payload = json!({ "session_id": "s", "cwd": machine.folder, "tool_name": "Bash", "tool_input": { "command": command } });
        machine.run("hook claudecode before-tool", &payload.to_string())
    };
    assert_eq!(ask("X=1 tool7").1.contains("deny"), rules > 0);
    machine.race(ROUNDS, |_| {
        let (time, reply) = ask("cargo test 2>&1 | tail -n 20 > log && cat src/main.rs");
        assert!(reply.is_empty());
        time
    })
}

pub fn start_session(machine: &Machine, id: &str) -> Duration {
    let payload = json!({ "session_id": id, "cwd": machine.folder, "source": "startup" });
    let (time, reply) = machine.run("hook claudecode session-start", &payload.to_string());
    assert!(reply.contains("<mnemo-memory>") && reply.len() > 5000);
    time
}

pub fn session_start(machine: &Machine) -> Timing {
    machine.race(ROUNDS, |round| start_session(machine, &format!("start-{round}")))
}

/// Each prompt is the first of its session, and quotes a memory that the block left out.
fn prompt(machine: &Machine) -> (Timing, usize) {
    let mut recalls = 0;
    (0..ROUNDS).for_each(|round| _ = start_session(machine, &format!("prompt-{round}")));
    let timing = machine.race(ROUNDS, |round| {
        let prompt = format!("Why is it that {}?", corpus::title(round));
        let payload = json!({ "session_id": format!("prompt-{round}"), "cwd": machine.folder, "prompt": prompt });
        let (time, reply) = machine.run("hook claudecode prompt", &payload.to_string());
        recalls += usize::from(reply.contains("<mnemo-memory>"));
        time
    });
    assert!(recalls > ROUNDS / 2);
    (timing, recalls)
}

/// Each read is the first of its session.
fn after_tool(machine: &Machine, file: &str, is_cited: bool) -> Timing {
    let input = json!({ "file_path": machine.path("app").join(file) });
    machine.race(ROUNDS, |round| {
        let payload = json!({ "session_id": format!("start-{round}"), "cwd": machine.folder, "tool_name": "Read", "tool_input": input });
        let (time, reply) = machine.run("hook claudecode after-tool", &payload.to_string());
        assert_eq!(reply.contains("<mnemo-memory>"), is_cited);
        time
    })
}

fn search(machine: &Machine) -> Timing {
    machine.race(ROUNDS, |round| {
        let query = corpus::content(round).split(' ').take(5).collect::<Vec<_>>().join("+");
        let (time, results) = machine.run(&format!("search {query}"), "");
        assert!(results.contains('#'));
        time
    })
}

fn tool_list(machine: &Machine) -> (Timing, f64) {
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }),
    ];
    let (input, mut megabytes) = (messages.map(|message| format!("{message}\n")).concat(), 0.0);
    let timing = machine.race(ROUNDS, |_| {
        let start = Instant::now();
        let mut server = machine.start("mcp", &input);
        let tools =
            BufReader::new(server.stdout.as_mut().unwrap()).lines().nth(1).unwrap().unwrap();
        let time = start.elapsed();
        assert!(tools.contains("mem_save"));
        megabytes = peak_megabytes(&server).unwrap().max(megabytes);
        server.wait().unwrap();
        time
    });
    (timing, megabytes)
}

/// Each round appends a turn to a transcript that mnemo first meets at full size.
fn end_of_turn(machine: &Machine, megabytes: usize) -> Timing {
    let turn = |index: usize| {
        let user = json!({ "type": "user", "message": { "content": corpus::title(index) } });
        let reply = json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": corpus::content(index) }] } });
        format!("{user}\n{reply}\n")
    };
    let path = machine.path(&format!("transcript-{megabytes}.jsonl"));
    let earlier: String = (1000..3000).map(turn).collect();
    fs::write(&path, earlier.repeat((megabytes << 20).div_ceil(earlier.len()))).unwrap();
    let mut file = fs::File::options().append(true).open(&path).unwrap();
    file.sync_all().unwrap();
    let timing = machine.race(ROUNDS, |round| {
        file.write_all(turn(round).as_bytes()).unwrap();
        let payload = json!({
            "session_id": format!("turns-{megabytes}"), "cwd": machine.folder, "transcript_path": path,
            "last_assistant_message": corpus::content(round),
        });
        machine.run("hook claudecode stop", &payload.to_string()).0
    });
    let last = corpus::title(ROUNDS - 1).replace(' ', "+");
    assert!(
        machine
            .run(&format!("search --history --json {last}"), "")
            .1
            .contains(&format!("turns-{megabytes}"))
    );
    timing
}

fn large_config(machine: &Machine) -> (Timing, f64) {
    let project = |index| {
        (
            format!("/projects/{index}"),
            json!({ "history": [corpus::content(index)], "trusted": true }),
        )
    };
    let projects: serde_json::Map<_, _> = (0..36_000).map(project).collect();
    let config = format!("{:#}", json!({ "projects": projects }));
    assert!(config.len() >= 10_000_000);
    let mut megabytes = 0.0;
    let timing = machine.race(11, |_| {
        fs::write(machine.path(".claude.json"), &config).unwrap();
        let start = Instant::now();
        let mut setup = machine.start("setup --agent claudecode", "");
        while setup.try_wait().unwrap().is_none() {
            megabytes = peak_megabytes(&setup).unwrap_or(0.0).max(megabytes);
            std::thread::sleep(Duration::from_millis(1));
        }
        let time = start.elapsed();
        assert!(setup.wait().unwrap().success());
        time
    });
    (timing, megabytes)
}
