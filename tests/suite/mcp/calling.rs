//! Which checkout and which session a call comes from.

use serde_json::{Value, json};

use super::Client;
use crate::support::shop::Shop;

const TREES: [&str; 2] = ["shop/.claude/worktrees/redis", "beside"];

fn with_a_worktree(tree: &str) -> Shop {
    let shop = Shop::new();
    let path = if tree == "beside" { "../beside" } else { tree.trim_start_matches("shop/") };
    shop.0.git("shop", &format!("worktree add -q -b redis {path}"));
    shop.0.write(format!("{tree}/src/redis.rs"), "x");
    shop
}

fn checkout(client: &mut Client) -> Value {
    client.call("mem_current_project", json!({})).unwrap().parse::<Value>().unwrap()["path"].take()
}

#[test]
fn tools_follow_the_roots_into_a_worktree_and_back() {
    for tree in TREES {
        let shop = with_a_worktree(tree);
        let roots = |folder| Some(json!([{"uri": shop.0.path(folder)}]));
        let mut client = Client::with_roots(shop.run("mcp"), roots("shop"));
        let first = checkout(&mut client);

        client.roots = roots(tree);
        assert_ne!(checkout(&mut client), first);
        client.call("mem_save", json!({"title": "Redis", "content": "Moved."})).unwrap();
        shop.run("show 1").ok().says("branch: redis");

        client.roots = roots("shop");
        assert_eq!(checkout(&mut client), first);
    }
}

/// Windows removes no folder that a process runs in.
#[cfg(unix)]
#[test]
fn a_server_outlives_the_worktree_that_it_was_started_in() {
    let shop = with_a_worktree("beside");
    let roots = json!([{"uri": shop.0.path("shop")}]);
    let mut client = Client::with_roots(shop.run("mcp").at("beside"), Some(roots));
    shop.0.git("shop", "worktree remove --force ../beside");
    assert_eq!(checkout(&mut client), json!(shop.0.path("shop")));
}

#[test]
fn hooks_follow_a_session_into_a_worktree_but_not_into_another_project() {
    for tree in TREES {
        let shop = with_a_worktree(tree);
        shop.0.project("other");
        let branch_after_a_turn_in = |folder: &str| {
            let event = json!({"session_id": "s", "cwd": shop.0.path(folder), "prompt": "Go on", "last_assistant_message": "Done."});
            for moment in ["prompt", "stop"] {
                let hook = shop.run(&format!("hook claudecode {moment}")).stdin(event.to_string());
                hook.env("CLAUDE_PROJECT_DIR", shop.0.path("shop")).ok();
            }
            shop.run("sessions --json").ok().json()[0]["branch"].take()
        };
        let first = branch_after_a_turn_in("shop");
        assert_eq!(branch_after_a_turn_in(&format!("{tree}/src")), "redis");
        assert_eq!(branch_after_a_turn_in("other"), first);
    }
}

#[test]
fn a_save_counts_for_the_session_that_the_call_names() {
    let shop = Shop::new();
    let tell = |id: &str, moment: &str| {
        let event = json!({"session_id": id, "cwd": shop.0.path("shop"), "prompt": "Go on", "last_assistant_message": "Done."});
        shop.run(&format!("hook codex {moment}")).stdin(event.to_string()).ok();
    };
    for id in ["earlier", "later"] {
        tell(id, "prompt");
        tell(id, "stop");
    }
    let mut client = Client::start(shop.run("mcp").env("MNEMO_AGENT", "codex"));
    for (id, title) in [("earlier", "Pelican"), ("unheard-of", "Otter")] {
        let arguments = json!({"title": title, "content": title});
        client.ask(
            "tools/call",
            json!({"_meta": {"sessionId": id}, "name": "mem_save", "arguments": arguments}),
        );
    }
    shop.run("sessions show earlier").ok().says("Pelican");
    let later = shop.run("sessions show later").ok().stdout;
    assert!(!later.contains("Pelican") && !later.contains("Otter"), "{later}");
}

#[test]
fn a_deny_rule_holds_from_the_root_of_the_worktree_that_was_entered() {
    for tree in TREES {
        let shop = with_a_worktree(tree);
        shop.run("setup claudecode").ok();
        shop.run("add deny frozen --edit src/redis.rs").ok();
        let file = shop.0.path(tree).join("src/redis.rs");
        let event = json!({"session_id": "s", "cwd": shop.0.path(tree), "tool_name": "Write", "tool_input": {"file_path": file, "content": "y"}});
        let hook = shop.run("hook claudecode before-tool").stdin(event.to_string());
        hook.env("CLAUDE_PROJECT_DIR", shop.0.path("shop")).output().says("frozen");
    }
}
