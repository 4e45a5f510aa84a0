//! The files that a memory cites, and the folder that it was saved in.

use serde_json::{Value, json};

use super::{add_files, hook, named, shop_with_files, start_block};
use crate::mcp::Client;
use crate::support::shop::Shop;

#[test]
fn a_save_records_where_it_was_made_and_what_it_cites() {
    let shop = shop_with_files(&["api/src/pay.rs", "api/Makefile", "web/app.ts", "docs/a b.md"]);
    let text = "See `src/pay.rs:12` and the Makefile, but not Node.js or plans/next.md.";
    let given = format!("../web/app.ts, {}", shop.0.path("shop/docs/a b.md").display());
    shop.run("save Paying").arg(text).arg("--files").arg(given).at("shop/api").ok();

    let memory = shop.show(1);
    let files = json!(["api/Makefile", "api/src/pay.rs", "docs/a b.md", "web/app.ts"]);
    assert_eq!(memory["files"], files);
    assert_eq!((&memory["branch"], &memory["folder"]), (&json!("main"), &json!("api")));
    assert_eq!(memory["commit"], shop.0.git("shop", "rev-parse HEAD").trim());
    assert_eq!(shop.found("app.ts"), [1]);

    shop.run("edit 1 --content").arg("Only api/Makefile matters.").ok();
    assert_eq!(shop.show(1)["files"], json!(["api/Makefile", "docs/a b.md", "web/app.ts"]));
    shop.run("edit 1 --files web").ok();
    assert_eq!(shop.show(1)["files"], json!(["api/Makefile", "web"]));
}

#[test]
fn files_outside_the_project_are_refused_and_missing_ones_reported() {
    let shop = Shop::new();
    for path in ["../other.rs", "/etc/hosts", ".", "a\u{1b}[2Jb", &"x".repeat(600)] {
        shop.run("save Title text --files").arg(path).exits(1).says("is no file in this project");
    }
    let many = Vec::from_iter((0..51).map(|n| format!("f{n}"))).join(",");
    shop.run("save Title text --files").arg(many).exits(1).says("at most 50");
    shop.run("save Title text --files typo.rs").ok().says("There is no typo.rs");

    let export = shop.run("export").ok().stdout.replace("typo.rs", "../../secret");
    shop.run("import -").stdin(export).exits(1).says("is no name within a project");
}

#[test]
fn renames_are_followed_with_either_kind_of_refs() {
    let kinds = [
        "files",
        #[cfg(feature = "reftable")]
        "reftable",
    ];
    for refs in kinds {
        let shop = shop_with_files(&["src/money.rs", "src/tax.rs"]);
        if refs == "reftable" {
            shop.0.shell(
                "shop",
                "git refs migrate --ref-format=reftable 2>/dev/null || \
                { rm -r .git/logs; git refs migrate --ref-format=reftable; }",
            );
        }
        shop.save("Cents", "No floats.", "--files src/money.rs");
        shop.0.shell(
            "shop",
            "git mv src/money.rs src/cents.rs; commit one
             git mv src lib; echo more >> lib/cents.rs; git add -A; commit two",
        );
        assert!(!shop.run("context").ok().stdout.contains("stale:"), "{refs}");
        assert!(!start_block(&shop, "shop").contains("stale:"), "{refs}");
        shop.run("show 1").ok().says("lib/cents.rs (was src/money.rs)");

        shop.0.shell("shop", "git switch -q --detach HEAD~2");
        assert_eq!(shop.show(1)["files"], json!(["src/money.rs"]));
    }
}

#[test]
fn a_command_finds_a_rename_before_it_is_committed() {
    for rename in ["git mv a.rs b.rs", "mv a.rs b.rs; echo more >> b.rs"] {
        let shop = shop_with_files(&["a.rs"]);
        shop.save("Cents", "No floats in a.rs.", "");
        shop.0.shell("shop", rename);
        assert!(!shop.run("context").ok().stdout.contains("stale:"), "{rename}");
        assert_eq!(shop.show(1)["files"], json!(["b.rs"]), "{rename}");
        assert!(!start_block(&shop, "shop").contains("stale:"), "{rename}");
    }
}

#[test]
fn a_file_that_git_ignores_makes_no_text_stale() {
    let shop = shop_with_files(&["build.sh"]);
    shop.0.write("shop/.gitignore", "dist\n*.sh\n");
    shop.0.write("shop/dist/app.js", "");
    shop.save("Building", "build.sh writes dist/app.js.", "");
    shop.0.shell("shop", "rm dist/app.js build.sh");
    assert_eq!(shop.show(1)["gone_files"], json!(["build.sh"]));
}

#[test]
fn a_gone_file_is_marked_everywhere_and_ranks_last() {
    let shop = shop_with_files(&["src/money.rs"]);
    hook(&shop, "shop", "early", "session-start", json!({ "source": "startup" }));
    shop.save("Invoices", "They show rounding errors now and then.", "");
    shop.save("Invoice rounding", "Rounding of invoices is in src/money.rs.", "--type convention");
    let prompt =
        || hook(&shop, "shop", "early", "prompt", json!({ "prompt": "invoice rounding errors" }));
    assert_eq!(
        (shop.found("rounding"), named(&start_block(&shop, "shop"))),
        (vec![2, 1], vec![2, 1])
    );

    shop.0.shell("shop", "rm src/money.rs");
    let mark = "stale: src/money.rs is gone";
    for command in ["list", "show 2", "search rounding", "context", "review"] {
        shop.run(command).ok().says(mark);
    }
    shop.run("list --project shop").at("").ok().says(mark);
    let mut client = Client::start(shop.run("mcp"));
    assert!(client.call("mem_search", json!({ "query": "rounding" })).unwrap().contains(mark));
    assert!(client.call("mem_get_observation", json!({ "id": 2 })).unwrap().contains(mark));
    for block in [start_block(&shop, "shop"), prompt()] {
        assert!(block.contains(mark) && named(&block) == [1, 2], "{block}");
    }
    assert_eq!(shop.found("rounding"), [1, 2]);

    shop.0.shell("shop", "git checkout -q src/money.rs");
    assert_eq!(shop.show(2)["gone_files"], Value::Null);
}

#[test]
fn an_imported_text_cites_the_files_that_git_has_known() {
    let shop = shop_with_files(&["a.rs", "b.rs", "c.rs"]);
    shop.0.shell("shop", "git rm -q a.rs; commit one; git mv b.rs d.rs; commit two");
    shop.load([json!({ "content": "Of a.rs, b.rs, c.rs and Node.js, and/or dist/out.js" })]);
    let memory = shop.show(1);
    assert_eq!(memory["files"], json!(["c.rs", "d.rs", "a.rs"]));
    assert_eq!(memory["gone_files"], json!(["a.rs"]));

    shop.run("review --keep 1").ok();
    assert_eq!(shop.show(1)["files"], json!(["c.rs", "d.rs"]));
    // Once it is deleted, a text may well say so.
    let id = shop.save("We dropped a.rs", "It was dead code.", "");
    assert_eq!(shop.show(id)["gone_files"], Value::Null);
}

#[test]
fn the_current_folder_comes_first() {
    let shop = shop_with_files(&["apps/api/src/a.rs", "apps/api-docs/b.md", "apps/web/c.ts"]);
    let save = |folder: &str, title: &str, flags: &str| {
        shop.run(&format!("save {title} {flags}"))
            .stdin(format!("Deploy {title} with care."))
            .at(folder)
            .ok();
    };
    save("shop/apps/api", "one", "");
    save("shop", "two", "--files apps/web/c.ts");
    save("shop/apps/api-docs", "three", "");
    let filler =
        |n| json!({ "title": format!("Rule {n} {}", "word ".repeat(12)), "type": "convention" });
    shop.load((0..300).map(filler));

    for (folder, first) in [("shop/apps/api", 1), ("shop/apps/api/src", 1), ("shop/apps/web", 2)] {
        let ids = named(&start_block(&shop, folder));
        assert!(ids[0] == first && ids[1] > 3, "{folder}: {ids:?}");
        assert_eq!(shop.run("search deploy --json").at(folder).ok().json()[0]["id"], first);
    }
    assert!(named(&start_block(&shop, "shop"))[0] > 3);
}

#[test]
fn an_export_carries_all_of_it_and_merges_it() {
    let (here, there) = (shop_with_files(&["api/a.rs", "b.rs"]), shop_with_files(&["c.rs"]));
    here.0.shell("shop", "git switch -qc try");
    here.run("save Title text --files a.rs").at("shop/api").ok();
    let send = || there.run("import -").stdin(here.run("export").ok().stdout).ok();
    send();
    // Each project's line tells of its own repository.
    let [sent, received] = [&here, &there].map(|shop| shop.run("export").ok().stdout);
    assert!(sent.lines().skip(2).eq(received.lines().skip(2)));
    add_files(&there, &["api/a.rs", "b.rs"]);
    assert_eq!(there.show(1)["other_branch"], "try");

    here.run("edit 1 --files b.rs").ok();
    there.run("review --keep 1").ok();
    send();
    let merged = there.show(1);
    assert_eq!((&merged["files"], &merged["other_branch"]), (&json!(["b.rs"]), &Value::Null));

    here.run("forget 1").ok();
    assert!(!here.run("export --here").ok().stdout.contains("b.rs"));
    here.run("forget 1 --hard").ok();
    assert!(!here.on_disk("b.rs"));
}

#[test]
fn a_save_names_the_memory_that_it_may_contradict() {
    let shop = shop_with_files(&["db.rs"]);
    shop.save("Pool size is 32", "Postgres allows the order service 32 connections.", "");
    let mut client = Client::start(shop.run("mcp"));
    let mut save = |title, content| {
        let arguments = json!({ "title": title, "content": content, "files": ["db.rs"] });
        client.call("mem_save", arguments).unwrap()
    };
    assert_eq!(save("Backups", "They go to the archive bucket weekly."), "Saved as #2.");
    let answer = save("Pool size is 64", "Postgres now takes 64 connections.");
    assert!(answer.contains("close to #1: Pool size is 32") && answer.contains("mem_update"));
    assert_eq!(shop.show(3)["files"], json!(["db.rs"]));

    let saved = shop.run("save --json Backups").stdin("They go to the bucket daily.").ok().json();
    assert_eq!(saved["alike"], json!([{ "id": 2, "title": "Backups" }]));
}

#[test]
fn a_file_outside_a_sparse_checkout_is_not_gone() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let shop = shop_with_files(&["api/a.rs", "web/src/b.ts"]);
        let files = ["web/src/b.ts", "web", "api/a.rs", "web/never.ts"];
        for file in files {
            shop.save(file, "Keep it small.", &format!("--files {file}"));
        }
        shop.0.shell("shop", &format!("git sparse-checkout set {index} api; rm api/a.rs"));
        let list = shop.run("list").ok().stdout;
        let is_stale = |file: &str| list.contains(&format!("stale: {file} is gone"));
        assert_eq!(files.map(is_stale), [false, false, true, true], "{index}: {list}");
    }
}

#[cfg(feature = "reftable")]
#[test]
fn a_reftable_repository_is_like_any_other() {
    let shop = shop_with_files(&["src/a.rs"]);
    shop.git(
        "git reflog expire --expire=all --all; rm -r .git/logs; git refs migrate --ref-format=reftable
         echo out.js > .gitignore; echo x > out.js; git add -A; commit more; git switch -qc try",
    );
    shop.save("Built", "src/a.rs becomes out.js.", "");
    shop.0.shell("shop", "git mv src/a.rs src/b.rs; rm out.js");
    assert_eq!(shop.show(1)["files"], json!(["src/b.rs"]));
    assert!(!shop.run("list").ok().stdout.contains("stale"));
    shop.git("commit moved; git switch -q main; git merge -q try; git branch -qd try");
    assert!(!shop.run("list").ok().stdout.contains("from branch"));
}
