//! Version 1 of a chosen hand-over.

use serde_json::json;
use sha2::Digest;

use crate::support::sandbox::Sandbox;

#[test]
fn the_next_session_gets_the_one_that_was_chosen() {
    let sandbox = Sandbox::new();
    let app = sandbox.project("app");
    let hook = |moment: &str, session: &str| {
        let payload = json!({"session_id": session, "cwd": app, "prompt": "Round the totals"});
        let run =
            sandbox.mnemo(&format!("hook codex {moment}")).env("MNEMO_TEST_NOW", "1800000000");
        run.stdin(payload.to_string()).ok()
    };
    hook("stop", "chosen");
    let name = format!("handovers/{:x}.json", sha2::Sha256::digest(app.to_str().unwrap()));
    sandbox.write(sandbox.data_dir().join(name), include_str!("3/handover.json"));

    hook("session-start", "next")
        .says("has chosen to hand over")
        .says("First request: Round the totals");
}
