use std::path::PathBuf;

use crate::support::sandbox::{Run, Sandbox};

fn temporary_folder(sandbox: &Sandbox) -> PathBuf {
    let folder = sandbox.root.join("temporary files");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// With no program on PATH, not even git.
fn demo(sandbox: &Sandbox) -> Run<'_> {
    let folder = temporary_folder(sandbox);
    sandbox.mnemo("demo").env("PATH", "").env("TMPDIR", &folder).env("TMP", &folder)
}

#[test]
fn one_agents_work_reaches_the_other_and_nothing_is_left() {
    let sandbox = Sandbox::new();
    let (run, before) = (demo(&sandbox), sandbox.whole_tree());
    let output = run.ok();
    let given = output.stdout.split("\n4. ").nth(1).unwrap();
    let opted_in = output.stdout.split("\n3. ").next().unwrap();
    assert_eq!(opted_in.matches("wired       wired").count(), 3, "{opted_in}");
    for part in [
        "make test",
        "session here was of Claude Code",
        "off by a cent",
        "PDF",
        "#1",
        "All is well",
    ] {
        assert!(given.contains(part), "{part} is not in {given}");
    }
    assert!(output.stdout.lines().last().unwrap().starts_with("Next: run `mnemo setup`"));
    assert!(output.stdout.lines().count() < 66, "{}", output.stdout);
    assert_eq!(output.stderr, "");
    assert_eq!(sandbox.whole_tree(), before);
}

#[test]
fn the_users_folders_and_variables_make_no_difference() {
    let sandbox = Sandbox::new();
    sandbox.project("app");
    sandbox.mnemo("save Private Words").at("app").ok();
    sandbox.write("moved/config.toml", "not a setting");
    sandbox.write("moved/agent-specs/claudecode.toml", "not a spec");
    let mut run = demo(&sandbox).at("app").env("MNEMO_OFF", "1").env("MNEMO_HISTORY", "0");
    let movers = "MNEMO_DATA_DIR MNEMO_CONFIG_DIR XDG_DATA_HOME XDG_CONFIG_HOME CLAUDE_CONFIG_DIR \
        CLAUDE_PROJECT_DIR COPILOT_HOME GIT_DIR";
    for name in movers.split(' ') {
        run = run.env(name, sandbox.path("moved"));
    }
    let before = sandbox.whole_tree();
    let output = run.ok();
    output.says("First request: Some invoices").says("All is well");
    assert!(!output.stdout.contains("Private") && output.stderr.is_empty(), "{output:?}");
    assert_eq!(sandbox.whole_tree(), before);
}

#[test]
fn a_step_that_fails_is_named_and_nothing_is_left() {
    let sandbox = Sandbox::new();
    let (run, before) = (demo(&sandbox), sandbox.whole_tree());
    run.env("MNEMO_TEST_FAULT", "full:3").exits(1).says("the demo stopped: `mnemo setup");
    assert_eq!(sandbox.whole_tree(), before);
}

#[cfg(unix)]
#[test]
fn without_a_temporary_folder_it_says_what_to_set() {
    let sandbox = Sandbox::new();
    demo(&sandbox).env("TMPDIR", sandbox.path("gone")).exits(1).says("set TMPDIR");
}

#[cfg(unix)]
#[test]
fn an_interrupted_demo_leaves_nothing() {
    use std::io::{BufRead, BufReader};

    for signal in ["INT", "TERM", "HUP"] {
        let sandbox = Sandbox::new();
        let (mut run, before) = (demo(&sandbox), sandbox.whole_tree());
        let pipe = std::process::Stdio::piped;
        let mut child = run.command.stdout(pipe()).stderr(pipe()).spawn().unwrap();
        // The shell waits already, so that the signal follows the first step's start at once.
        let mut sender = sandbox.command("sh");
        sender.arg("-c").arg(format!("read _; kill -{signal} {}", child.id()));
        let mut sender = sender.stdin(pipe()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.find(|line| line.as_ref().unwrap().contains("$ mnemo setup")).unwrap().unwrap();
        sender.wait().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
        assert_eq!(sandbox.whole_tree(), before, "{signal}");
    }
}
