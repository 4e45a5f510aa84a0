//! Memories from branches that are not merged.

use serde_json::{Value, json};

use super::{named, shop_with_files, start_block};
use crate::mcp::Client;
use crate::support::shop::Shop;

const LABEL: &str = "from branch try";

/// #1 is saved on main. The branch `try` is checked out, and has no commit of its own.
fn on_a_branch() -> Shop {
    let shop = shop_with_files(&["pool.rs"]);
    shop.save("Pool of 32", "That is the limit.", "--topic pool");
    shop.git("git switch -qc try");
    shop
}

fn save_rival(shop: &Shop, flags: &str) {
    shop.save("Pool of 64", "We raised the limit.", &format!("--topic pool {flags}"));
}

fn assert_both_are_served(shop: &Shop, case: &str) {
    let block = start_block(shop, "shop");
    assert!(named(&block) == [1, 2] && block.contains(LABEL), "{case}: {block}");
    assert_eq!(shop.found("raised pool"), [1, 2], "{case}");
}

fn assert_merged(shop: &Shop, case: &str) {
    let block = start_block(shop, "shop");
    assert!(named(&block) == [2] && !block.contains(LABEL), "{case}: {block}");
    assert_eq!(shop.show(1)["successor"], 2, "{case}");
}

#[test]
fn a_branch_supersedes_only_in_its_own_checkouts() {
    let shop = on_a_branch();
    save_rival(&shop, "");
    shop.git("commit work; git worktree add -q ../side main");
    let (own, side) = (start_block(&shop, "shop"), start_block(&shop, "side"));
    assert!(named(&own) == [2] && !own.contains(LABEL) && !own.contains("omitted"), "{own}");
    assert!(named(&side) == [1, 2] && side.contains(LABEL), "{side}");
    assert!(!shop.run("review").at("side").ok().stdout.contains("not known to be merged"));
    assert_eq!((shop.ids("list"), shop.found("pool")), (vec![2], vec![2]));

    shop.git("git switch -qc on-top; commit more");
    assert_eq!(named(&start_block(&shop, "shop")), [2]);
    shop.git("git switch -q try");
    assert_eq!(shop.save("Pool of 96", "Raised again.", "--topic pool"), 3);
    assert_eq!(named(&start_block(&shop, "side")), [1, 3]);
}

#[test]
fn a_merge_settles_it() {
    let cases = [
        ("commit work", "git switch -q main; git merge -q try; git branch -qd try"),
        ("commit work", "git switch -q main; commit other; git merge -q --no-edit try"),
        ("", "commit work; git switch -q main; git merge -q --no-ff --no-edit try"),
    ];
    for (before, after) in cases {
        let shop = on_a_branch();
        shop.git(before);
        save_rival(&shop, "");
        shop.git(after);
        assert_merged(&shop, after);
    }
}

/// Plays two scripts with the rival's save between them. `work NAME` commits a new file.
fn played(before: &str, after: &str) -> Shop {
    let shop = on_a_branch();
    let play = |script| {
        let steps = r#"work() { echo $1 > $1; git add -A; commit $1; }; on() { git switch -q "$@"; }
            change() { sed "s/^line $1 /changed /" pool.rs > new; mv new pool.rs; commit $1 -a; }
            squash() { on main; git merge -q --squash ${1:-try}; commit squashed; }"#;
        shop.git(&format!("{steps}\n{script}"));
    };
    play(before);
    save_rival(&shop, "--files pool.rs");
    play(after);
    shop
}

#[test]
fn a_squash_or_a_rebase_settles_it_though_nothing_saw_the_last_commit() {
    for (before, after) in [
        ("", "work a; work b; squash; git branch -qD try; echo more >> a; commit later -a"),
        ("change 1", "on main; change 20; squash; git branch -qD try"),
        ("work a", "work b; on main; work c; git cherry-pick main..try; git branch -qD try"),
        (
            "work a",
            "on main; work c; git rebase -q main try; on main; git merge -q try; git branch -qd try",
        ),
        ("change 1", "on main; change 20; on try; git merge -q --no-edit main; work b; squash"),
        ("", "git branch -m better; work a; squash better; git branch -qD better"),
        ("work a", "echo b > a; commit again --amend -a; git rm -q pool.rs; commit gone; squash"),
    ] {
        assert_merged(&played(before, after), after);
    }
}

#[test]
fn work_that_did_not_reach_main_keeps_the_label_until_a_person_says() {
    for (before, after) in [
        ("", "on main"),
        ("work a", "on main; git branch -qD try"),
        ("", "on main; work b; on try; git merge -q main; on main"),
        ("", "on main; work b; git rebase -q main try; work a; on main"),
        ("work a", "on main; git branch -qD try; on -c try; work b; on main; git merge -q try"),
        ("", "work a; on main; git branch -qD try; on -c try; work b; squash"),
        ("work a", "git reset -q --hard main; work b; on main; git merge -q try"),
        ("work a", "on main; echo other > a; work b"),
        ("work a", "work b; on main; work c; git cherry-pick try~"),
        ("git branch -m below; work a; on -c try", "work b; on main; git merge -q below"),
        ("work a; on --detach", "on main"),
        ("git branch -m main production; work a", "on production"),
    ] {
        let shop = played(before, after);
        assert_both_are_served(&shop, after);
        shop.run("review").ok().says("not known to be merged");
        shop.run("review --keep 2").ok();
        assert_merged(&shop, after);
    }
}

#[test]
fn a_later_branch_of_the_same_name_is_another() {
    let shop = played("work a", "on main; git branch -qD try; on -c try; work b");
    assert_both_are_served(&shop, "the same name");
}

#[test]
fn the_same_save_on_two_branches_is_no_truer_on_main() {
    let shop = played("work a", "on -c other main; work b");
    save_rival(&shop, "");
    assert_eq!(shop.ids("list"), [3, 2]);
    shop.git("git switch -q main");
    assert_eq!(start_block(&shop, "shop").matches("from branch").count(), 2);
}

#[test]
fn a_models_update_holds_only_on_its_branch_until_the_merge() {
    let shop = shop_with_files(&["pool.rs"]);
    shop.save("Pool", "The zebra limit is 32.", "");
    shop.git("git switch -qc try; commit work");
    let mut client = Client::start(shop.run("mcp"));
    let answer = client.call("mem_update", json!({"id": 1, "title": "Pool size"})).unwrap();
    assert!(answer.contains("#1 stays") && answer.contains("#2"), "{answer}");
    client.call("mem_update", json!({"id": 1, "content": "The limit is 64."})).unwrap();
    drop(client);
    assert_eq!(shop.ids("list"), [2]);

    shop.git("git switch -q main");
    let block = start_block(&shop, "shop");
    assert!(
        block.contains("note) Pool: The zebra") && block.contains("try) Pool size: The limit"),
        "{block}"
    );
    shop.git("git merge -q try");
    assert_merged(&shop, "updated");
    shop.run("forget 1 --hard").ok();
    assert!(!shop.on_disk("zebra"));
}

#[test]
fn what_main_learnt_later_outlasts_the_merge_and_is_never_labelled() {
    let shop = on_a_branch();
    save_rival(&shop, "");
    shop.git("commit work; git switch -q main; commit other");
    assert_eq!(shop.save("Pool of 16", "Lowered.", "--topic pool"), 3);
    assert_eq!(shop.ids("list"), [3, 2]);
    shop.git("git switch -q try");
    assert_eq!(shop.show(3)["other_branch"], Value::Null);
    shop.git("git switch -q main; git merge -q --no-edit try");
    assert_eq!(shop.ids("list"), [3]);
}

#[test]
fn an_import_leaves_both_holders_of_the_key() {
    let (shop, other) = (on_a_branch(), Shop::new());
    save_rival(&shop, "");
    other.run("import -").stdin(shop.run("export").ok().stdout).ok();
    assert_both_are_served(&other, "imported");
}
