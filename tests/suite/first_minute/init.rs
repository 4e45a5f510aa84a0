use serde_json::json;

use crate::support::sandbox::Sandbox;

fn app() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox
}

#[test]
fn a_dropped_agent_leaves_the_project_as_if_it_had_never_joined() {
    for record_is_lost in [false, true] {
        let sandbox = app();
        sandbox.mnemo("init codex").at("app").ok();
        let files = || {
            let mut tree = sandbox.tree();
            tree.retain(|path, content| content != "folder" && !path.ends_with("exclude"));
            tree
        };
        let before = files();
        sandbox.mnemo("init claude windsurf").at("app").ok();
        sandbox.mnemo("save Port 8080").at("app").ok();
        if record_is_lost {
            sandbox.lose_record();
        }
        let dropped = sandbox.mnemo("init --drop claude,windsurf").at("app").ok();
        dropped.says("Claude Code is no longer one of this project's agents");
        assert_eq!(files(), before, "{record_is_lost}");
    }
}

#[test]
fn dropping_adds_no_detected_agent_and_says_what_stays() {
    let sandbox = app();
    sandbox.mnemo("init --global cursor codex").at("app").ok();
    sandbox.mnemo("setup claude").ok();
    sandbox.mnemo("init --drop cursor").at("app").ok().says("`mnemo setup uninstall cursor`");
    assert_eq!(sandbox.json("app/.mnemo")["agents"], json!(["codex"]));
    sandbox.mnemo("init --drop cursor").at("app").ok().says("so not dropped: cursor");
}

#[test]
fn an_agent_is_dropped_however_the_marker_spells_it() {
    let sandbox = app();
    sandbox.write("app/.mnemo", r#"{"id": "app", "agents": ["claude", "retired", "pi"]}"#);
    sandbox.mnemo("init --drop claudecode,retired").at("app").ok();
    assert_eq!(sandbox.json("app/.mnemo")["agents"], json!(["pi"]));
}

#[test]
fn a_mistaken_drop_changes_nothing() {
    let sandbox = app();
    sandbox.mnemo("init --drop codex").at("app").exits(1).says("is not opted in");
    assert!(!sandbox.path("app/.mnemo").exists());
    sandbox.mnemo("init codex").at("app").ok();
    let before = sandbox.tree();
    sandbox.mnemo("init --drop codx").at("app").exits(2).says("did you mean `codex`?");
    sandbox.mnemo("init .").at("app").exits(2).says("--path");
    sandbox.mnemo("init --without codex").at("app").exits(2).says("mnemo init --drop codex");
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn the_home_folder_is_not_taken_for_a_project_that_is_set_up() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup claude codex").ok();
    assert!(!sandbox.mnemo("deinit").ok().stdout.contains("--project"));
}

#[test]
fn each_cure_for_unread_instructions_works() {
    type Files = &'static [(&'static str, &'static str)];
    let moved: Files = &[("AGENTS.md", "Use tabs.\n"), ("CLAUDE.md", "@AGENTS.md\n")];
    let cases: [(&str, &str, Files); 2] = [
        ("codex", "move your own text from there to a new AGENTS.md", moved),
        ("gemini", "create GEMINI.md with a line", &[("GEMINI.md", "Read CLAUDE.md.\n")]),
    ];
    for (agent, cure, files) in cases {
        let sandbox = app();
        sandbox.write("app/CLAUDE.md", "Use tabs.\n");
        let init = || sandbox.mnemo("init claude").arg(agent).at("app").ok();
        init().says("does not read CLAUDE.md here").says(cure);
        files.iter().for_each(|(file, text)| sandbox.write(format!("app/{file}"), text));
        assert!(!init().stdout.contains("does not read"), "{agent}");
        assert!(sandbox.read(format!("app/{}", files[0].0)).contains("mem_context"), "{agent}");
    }
}
