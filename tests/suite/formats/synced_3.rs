//! A repository after `sync` and `trust`, with what that keeps in the data folder, and after `sync --shared`,
//! with version 1 of the lock.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Home, lay_out};
use crate::support::sandbox::Sandbox;

/// With the sources in git's index. Files in the data folder are named after the checkout's path.
fn upgrade(sample: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let digest = Sha256::digest(sandbox.repo("app").to_str().unwrap());
    let checkout = String::from_iter(digest[..8].iter().map(|byte| format!("{byte:02x}")));
    let home: Home = serde_json::from_str(&sample.replace("$CHECKOUT", &checkout)).unwrap();
    lay_out(&sandbox, &home.before);
    sandbox.shell("app", "git add -A; commit sources");
    lay_out(&sandbox, &home.after);
    sandbox
}

#[test]
fn a_synced_checkout_is_still_served_as_approved_and_deinit_undoes_it() {
    let sandbox = upgrade(include_str!("3/synced.json"));
    let hook = |moment: &str, command: &str| {
        let payload = json!({ "session_id": "s", "cwd": sandbox.path("app"), "prompt": "Hello.",
            "tool_name": "Bash", "tool_input": { "command": command } });
        sandbox.mnemo(&format!("hook codex {moment}")).stdin(payload.to_string()).ok()
    };

    hook("prompt", "").says("Greet the otter.");
    hook("after-tool", "cat web/CLAUDE.md").says("Be quick.");
    hook("before-tool", "git push").says("deny rule");
    hook("before-tool", "ls").says("The heron says no.");
    sandbox.mnemo("serve shelf --project").at("app").ok().says("nine jars");
    sandbox.mnemo("deinit").at("app").ok();
    assert_eq!(sandbox.git("app", "status --porcelain --ignored"), "");
}

#[test]
fn the_lock_still_says_what_goes_with_its_source() {
    let sandbox = upgrade(include_str!("3/shared.json"));
    sandbox.shell("app", "git rm -rq .claude .mcp.json CLAUDE.md");
    sandbox.mnemo("sync --shared").at("app").ok();
    let left = sandbox.git("app", "ls-files --others");
    assert_eq!(left, ".agents/.gitattributes\n.agents/addons.lock\n");
}

#[test]
fn the_lock_still_answers_for_a_bundle_that_is_not_fetched() {
    let sandbox = upgrade(include_str!("3/bundle.json"));
    sandbox.mnemo("sync --check").at("app").ok();
    sandbox.write("app/.claude/commands/ship.md", "Sink.");
    sandbox.mnemo("sync --check").at("app").exits(1).says("bundle:house");
}
