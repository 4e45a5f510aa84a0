//! A shared memory always has a copy, and sharing drops nothing that a teammate wrote.

use serde_json::json;

use super::shop_with_files;
use crate::mcp::Client;
use crate::support::shop::Shop;

const FILE: &str = "shop/.agents/memory/deploys.md";

/// Has an agent correct a memory, and returns the correction's number.
fn correct(shop: &Shop, change: serde_json::Value) -> i64 {
    let answer = Client::start(shop.run("mcp")).call("mem_update", change).unwrap();
    answer.split(" as #").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_memory_whose_file_goes_is_listed_exported_and_restored() {
    for (folder, loss) in [
        ("shop", "git clean -fdq"),
        ("shop", "git add -A; git reset -q --hard"),
        ("shop", "git stash -qu"),
        ("shop", "git checkout -qb docs; git add -A; commit share; git checkout -q main"),
        ("shop", "for file in .agents/memory/*; do echo '<<<<<<< HEAD' > $file; done"),
        ("side", "git worktree remove --force ../side"),
    ] {
        let shop = shop_with_files(&["a.rs"]);
        shop.0.shell("shop", "git worktree add -q ../side");
        let id = shop.save("Port", "It is 7341.", "");
        shop.run(&format!("share {id}")).at(folder).ok();
        shop.0.shell("shop", loss);

        shop.run("list").ok().says("--forgotten");
        assert_eq!(shop.ids("list --forgotten"), [id], "{loss}");
        shop.run("export").ok().says("7341");
        shop.run(&format!("restore {id}")).ok();
        assert_eq!(shop.found("7341"), [id], "{loss}");
    }
}

#[test]
fn a_file_that_comes_back_is_the_same_memory() {
    let shop = shop_with_files(&["a.rs"]);
    let id = shop.save("Port", "It is 7341.", "--pin");
    shop.run(&format!("share {id}")).ok();
    for (away, back) in [
        ("git stash -qu", "git stash pop -q"),
        ("mv .agents/memory/* x", "mv x .agents/memory/new.md"),
    ] {
        shop.0.shell("shop", away);
        assert!(shop.ids("list").is_empty());
        shop.0.shell("shop", back);
        assert_eq!((shop.ids("list"), shop.ids("list --forgotten")), (vec![id], vec![]));
        assert_eq!(shop.show(id)["pinned"], true);
    }
}

#[test]
fn a_teammates_file_that_went_is_restorable_but_not_exported() {
    let shop = Shop::new();
    shop.0.write(FILE, "On Tuesdays.");
    assert!(super::start_block(&shop, "shop").contains("#1 "));
    std::fs::remove_file(shop.0.path(FILE)).unwrap();
    assert_eq!(shop.ids("list --forgotten"), [1]);
    assert!(!shop.run("export").ok().stdout.contains("Tuesdays"));
    shop.run("restore 1").ok();
    shop.run("export").ok().says("Tuesdays");
}

#[test]
fn an_edit_that_git_undoes_is_an_earlier_version() {
    let shop = shop_with_files(&[".agents/memory/deploys.md"]);
    shop.run("edit 1 --content Wednesdays").ok();
    shop.0.shell("shop", "git checkout -q .");
    let earlier = shop.show(1)["earlier_versions"].as_array().unwrap().clone();
    assert!(earlier.iter().any(|id| shop.show(id.as_i64().unwrap())["content"] == "Wednesdays"));
}

#[test]
fn a_move_that_is_cut_short_leaves_a_copy_and_can_be_repeated() {
    for (command, kind) in [("share", "shared"), ("unshare", "saved")] {
        for fault in ["kill", "full"] {
            for step in 1.. {
                let shop = Shop::new();
                shop.save("Port", "It is 7341.", "");
                if command == "unshare" {
                    shop.run("share 1").ok();
                }
                let run = shop.run(&format!("{command} 1"));
                if run.env("MNEMO_TEST_FAULT", format!("{fault}:{step}")).output().code == 0 {
                    assert!(step > 1);
                    break;
                }
                let left = shop.found("7341");
                let other = left.iter().find(|&&id| shop.show(id)["kind"] != kind).unwrap();
                shop.run(&format!("{command} {other}")).ok();
                let left = shop.found("7341");
                assert_eq!((left.len(), &shop.show(left[0])["kind"]), (1, &json!(kind)));
                let files = shop.0.path("shop/.agents/memory").read_dir().unwrap().count();
                assert_eq!(files, usize::from(command == "share"));
            }
        }
    }
}

#[test]
fn a_correction_of_a_text_that_has_changed_is_refused() {
    let shop = Shop::new();
    shop.0.write(FILE, "On Tuesdays.");
    let correction = correct(&shop, json!({ "id": 1, "content": "On Wednesdays." }));
    shop.0.write(FILE, "On Tuesdays. Never during billing.");
    shop.run(&format!("share {correction}")).exits(1).says("mnemo edit 1");
    assert_eq!(shop.0.read(FILE), "On Tuesdays. Never during billing.");
}

#[test]
fn a_correction_changes_its_own_file_and_only_what_it_corrects() {
    let shop = Shop::new();
    let names =
        ["release notes.md", "release-notes.md"].map(|name| FILE.replace("deploys.md", name));
    let front =
        "---\ntitle: Notes\ntype: Team Rule\nfiles: [gone.rs]\ntags: [CI]\nowner: us\n---\n\n";
    names.iter().for_each(|name| shop.0.write(name, format!("{front}Old.\n")));
    let corrections =
        [1, 2].map(|id| correct(&shop, json!({ "id": id, "content": format!("New {id}.") })));
    shop.run(&format!("share {}", corrections[1])).ok();
    let texts = names.map(|name| shop.0.read(name));
    assert_eq!(texts, [format!("{front}Old.\n"), format!("{front}New 2.\n")]);
    assert_eq!(shop.show(corrections[0])["corrects"], 1);
}

#[test]
fn a_copy_adds_to_the_fields_of_the_file_that_it_joins() {
    let shop = Shop::new();
    let file =
        |tags| format!("---\ntitle: Cents\ntype: convention\ntags: [{tags}]\n---\n\nWhole.\n");
    shop.0.write(FILE, file("invoices"));
    shop.run(&format!("share {}", shop.save("Cents", "Whole.", "--tags money"))).ok();
    assert_eq!(shop.0.read(FILE), file("invoices, money"));
}
