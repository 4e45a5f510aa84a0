//! Version 1 of the results of `mnemo verify`, and of a check that waits for its answer.

use super::lay_out;
use crate::support::sandbox::Sandbox;

#[test]
fn the_results_are_shown_and_the_check_takes_its_answer() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup claudecode codex").ok();
    lay_out(&sandbox, &serde_json::from_str(include_str!("3/verify.json")).unwrap());
    let status = sandbox.mnemo("status").ok();
    status.says("Claude Code: verified on 2026-12-31 in 2.1.358").says("missed its hook, skill");
    sandbox.mnemo("verify codex --answer").arg("mnemo-check-5090ae6e mnemo-check-a4322d5a").ok();
}
