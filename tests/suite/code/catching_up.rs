//! Work that is too much for one hook gets done by hooks alone, and each of them answers.

use std::time::Duration;

use super::{shop_with_files, start_block};
use crate::support::shop::Shop;

fn count(shop: &Shop, table: &str) -> i64 {
    shop.database()
        .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
        .unwrap()
}

#[test]
fn each_start_takes_a_part_of_a_large_pull_with_the_small_files_first() {
    let shop = Shop::new();
    shop.save("Port", "It is 7341.", "--pin");
    let long: String = (0..8000).map(|word| format!("w{word} ")).collect();
    (0..1000).for_each(|n| shop.0.write(format!("shop/.agents/memory/a{n}.md"), &long));
    shop.0.write("shop/.agents/memory/z.md", "The egret nests here.");
    let mut indexed = 0;
    for session in 0..2 {
        let run = shop.run("hook claudecode session-start").env("MNEMO_TEST_PATIENCE_MS", "4000");
        run.stdin(format!(r#"{{"session_id":"{session}"}}"#)).ok().says("7341").says("team) z");
        assert!(count(&shop, "team_files") > indexed);
        indexed = count(&shop, "team_files");
    }
}

#[test]
fn a_commit_that_is_too_large_for_a_hook_is_read_beside_it() {
    let shop = shop_with_files(&["old/a.rs"]);
    (0..2500).for_each(|n| shop.0.write(format!("shop/old/{n}.txt"), n.to_string()));
    shop.0.shell("shop", "git add -A; commit many");
    shop.save("Cents", "Whole ones.", "--files old/a.rs");
    shop.0.shell("shop", "git mv old new; commit moved");
    assert!(start_block(&shop, "shop").contains("Whole ones."));
    for _ in 0..1200 {
        if count(&shop, "removals") > 0 && start_block(&shop, "shop").contains("note) Cents") {
            break;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(start_block(&shop, "shop").contains("note) Cents"));
}

#[test]
fn a_survey_of_many_branch_memories_goes_on_where_it_stopped() {
    let shop = shop_with_files(&["a.rs"]);
    let head = || shop.0.git("shop", "rev-parse HEAD").trim().to_owned();
    let fork = head();
    shop.0.shell("shop", "git checkout -qb merged; echo >> a.rs; git add -A; commit work");
    let work = head();
    shop.0.shell("shop", "git checkout -q main; git merge -q merged");
    shop.load((0..450).map(|n| {
        let (branch, commit) = if n == 0 { ("merged", &work) } else { ("abandoned", &fork) };
        serde_json::json!({ "branch": branch, "commit": commit, "forked_at": fork })
    }));
    for _ in 0..3 {
        start_block(&shop, "shop");
    }
    assert_eq!(count(&shop, "unmerged"), 449);
}
