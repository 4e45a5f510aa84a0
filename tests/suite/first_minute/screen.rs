//! However many agents and parts there are, a command's output stays short.

use crate::support::sandbox::{Output, Sandbox};

/// Of what was changed, before the steps that only the user can take.
#[track_caller]
fn assert_fits(output: &Output, most: usize) {
    let text = output.stdout.split("\nNext\n").next().unwrap();
    assert!(text.lines().count() <= most, "{text}");
    assert_eq!(output.stdout.lines().find(|line| line.len() > 80), None);
}

#[test]
fn all_agents_are_changed_within_a_screen_and_verbose_lists_each_file() {
    let sandbox = Sandbox::new();
    let setup = sandbox.mnemo("setup all").ok();
    assert_fits(setup.says("Changed").says("Codex").says("Cursor, Junie"), 24);
    for command in ["setup refresh", "add deny careful --shell rm", "addons", "remove careful"] {
        assert_fits(&sandbox.mnemo(command).ok(), 24);
    }
    assert_fits(sandbox.mnemo("setup uninstall").ok().says("removed"), 24);
    sandbox.mnemo("setup all --verbose").ok().says("~/.codex/hooks.json");
}

#[test]
fn parts_that_fare_alike_are_listed_together_where_the_grid_is_too_wide() {
    let sandbox = Sandbox::new();
    for index in 0..30 {
        let file = format!(".claude/commands/a-command-with-quite-a-long-name-{index}.md");
        sandbox.write(file, format!("Do {index}.\n"));
    }
    sandbox.mnemo("setup claudecode gemini opencode pi").ok();
    sandbox.mnemo("follow claudecode").ok();

    let grid = sandbox.mnemo("addons").ok();
    assert_fits(grid.says("name-29").says("native: claudecode; wired: gemini, opencode, pi"), 36);
    assert!(sandbox.mnemo("addons --verbose").ok().stdout.lines().count() > 60);
}
