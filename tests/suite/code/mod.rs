//! Memory that knows the code: its files, branches and folders, and tidying what has gone stale.

mod branches;
mod catching_up;
mod copies;
mod erased;
mod files;
mod forgery;
mod reading;
mod team;
mod team_files;
mod tidying;

use serde_json::{Value, json};

use crate::support::shop::Shop;

impl Shop {
    /// Runs a script in the checkout, with git's reflog on the shop's clock.
    fn git(&self, script: &str) {
        self.0.shell("shop", &format!("export GIT_COMMITTER_DATE='@1800000000 +0000'\n{script}"));
    }
}

/// A shop with these files committed, each with thirty lines of its own.
fn shop_with_files(files: &[&str]) -> Shop {
    let shop = Shop::new();
    shop.0.write("shop/.git/info/exclude", ".mnemo\n");
    add_files(&shop, files);
    shop
}

fn add_files(shop: &Shop, files: &[&str]) {
    for file in files {
        let lines: String = (0..30).map(|n| format!("line {n} of {file}\n")).collect();
        shop.0.write(format!("shop/{file}"), lines);
    }
    shop.0.shell("shop", "git add -A; commit files");
}

/// What a hook of Claude Code's gives the model, in this folder. It is given no git to start.
fn hook(shop: &Shop, folder: &str, session: &str, moment: &str, mut payload: Value) -> String {
    payload["session_id"] = json!(session);
    payload["cwd"] = json!(shop.0.path(folder));
    let run = shop.run(&format!("hook claudecode {moment}")).env("PATH", "/nowhere");
    let output = run.stdin(payload.to_string()).ok();
    if output.stdout.is_empty() {
        return String::new();
    }
    output.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().into()
}

fn start_block(shop: &Shop, folder: &str) -> String {
    hook(shop, folder, "start", "session-start", json!({ "source": "startup" }))
}

/// The numbers of the memories that a block names.
fn named(block: &str) -> Vec<i64> {
    let entries = block.lines().filter_map(|line| line.strip_prefix("- #"));
    entries.map(|entry| entry.split(' ').next().unwrap().parse().unwrap()).collect()
}
