//! An erased memory leaves no version behind, and nothing brings it back.

use serde_json::json;

use super::{hook, shop_with_files};
use crate::support::shop::Shop;

/// Its first version holds the word `wombat`, and its second `numbat`.
fn shop_with_door() -> Shop {
    let shop = shop_with_files(&["a.rs"]);
    shop.save("Door", "The code is wombat.", "--topic door");
    shop.run("edit 1 --content numbat").ok();
    shop
}

fn erase(shop: &Shop) {
    let ids = shop.ids("list");
    assert_eq!(ids.len(), 1);
    shop.run(&format!("forget {} --hard", ids[0])).ok();
}

fn is_gone(shop: &Shop) -> bool {
    shop.run("list").ok();
    !shop.on_disk("wombat") && !shop.on_disk("numbat")
}

#[test]
fn every_version_goes_whatever_way_the_memory_took() {
    let branch = "git checkout -qb docs; git add -A; commit share; git checkout -q main";
    let worktree = "git add -A; commit share; git worktree add -q ../side";
    let twin = "mkdir -p .agents/memory; printf '# Door\\nnumbat' > .agents/memory/door.md";
    let ways: [&[&str]; 8] = [
        &["share 1", branch, "list", "git merge -q docs"],
        &[twin, "share 1"],
        &["share 1", "unshare 1"],
        &["share 1", "git clean -fdq", "restore 1"],
        &["share 1", worktree, "list --path ../side", "unshare 1"],
        &["share 1", worktree, "list --path ../side", "edit 1 --content Other"],
        &["save Lock Other --topic door", "share 3"],
        &["forget 1", "save Door numbat"],
    ];
    for way in ways {
        let shop = shop_with_door();
        for step in way {
            if step.starts_with("git") || step.starts_with("mkdir") {
                shop.0.shell("shop", step);
            } else {
                shop.run(step).ok();
            }
        }
        erase(&shop);
        assert!(is_gone(&shop), "{way:?}");
    }
}

#[test]
fn a_file_that_another_branch_still_has_leaves_nothing_when_it_goes() {
    let shop = shop_with_door();
    shop.run("share 1").ok();
    shop.0.shell("shop", "git add -A; commit share; git branch old");
    erase(&shop);
    shop.0.shell("shop", "git add -A; commit erase; git checkout -q old");
    assert_eq!(shop.found("numbat").len(), 1);
    shop.0.shell("shop", "git checkout -q main");
    assert!(shop.ids("list --forgotten").is_empty() && is_gone(&shop));
}

#[test]
fn no_export_brings_it_back_but_a_person_may_save_it_again() {
    let shop = shop_with_files(&["a.rs"]);
    shop.save("Door", "The code is wombat.", "");
    let first = shop.run("export").ok().stdout;
    shop.run("edit 1 --content numbat").ok();
    let second = shop.run("export").ok().stdout;

    shop.run("forget 2 --hard").ok();
    for export in [&first, &second] {
        shop.run("import -").stdin(export).ok();
        assert!(!shop.on_disk("wombat"));
    }
    erase(&shop);
    for export in [&first, &second] {
        shop.run("import - --here").stdin(export).ok().says("erased here: 1 memory");
        assert!(is_gone(&shop));
    }
    let again = shop.save("Door", "numbat", "");
    assert_eq!(shop.found("numbat"), [again]);
}

#[test]
fn the_earlier_versions_of_a_shared_memory_go_with_it_on_another_machine() {
    let (first, second) = (shop_with_door(), Shop::new());
    let file = first.run("share 1 --json").ok().json()[0]["team_file"].take();
    let file = format!("shop/{}", file.as_str().unwrap());
    second.0.write(&file, first.0.read(&file));
    let export = first.run("export").ok().stdout;
    for shop in [second, first] {
        shop.run("import -").stdin(&export).ok();
        assert!(shop.on_disk("wombat"));
        erase(&shop);
        assert!(is_gone(&shop));
    }
}

#[test]
fn a_merge_in_either_direction_keeps_it_gone() {
    for (from, into) in [("shop", "copy"), ("copy", "shop")] {
        let shop = shop_with_door();
        shop.0.project("copy");
        let export = shop.run("export").ok().stdout;
        shop.run("import - --here").at("copy").stdin(&export).ok();
        shop.run("save Stays Here").at("copy").ok();
        erase(&shop);

        shop.run(&format!("projects merge {from} {into}")).ok();
        shop.run("import -").stdin(&export).ok();
        shop.run("import - --here").at(into).stdin(&export).ok();
        assert!(is_gone(&shop), "{from}");
        shop.run("list").at(into).ok().says("Stays");
    }
}

#[test]
fn an_erased_learning_is_not_captured_again() {
    let shop = Shop::new();
    let reply = "## Key Learnings\n- The door of the office opens with the code wombat.";
    hook(&shop, "shop", "first", "stop", json!({ "last_assistant_message": reply }));
    erase(&shop);
    hook(&shop, "shop", "second", "stop", json!({ "last_assistant_message": reply }));
    assert!(shop.ids("list").is_empty());
}
