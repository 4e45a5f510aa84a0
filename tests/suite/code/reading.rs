//! Which memories a file brings when an agent reads it.

use serde_json::json;

use super::{hook, named, shop_with_files};
use crate::support::shop::Shop;
use crate::support::system::symlink;

/// In a session of its own.
fn read(shop: &Shop, folder: &str, file: &str) -> String {
    let input = json!({ "file_path": shop.0.path(folder).join(file) });
    let payload = json!({ "tool_name": "Read", "tool_input": input });
    hook(shop, folder, &format!("{folder} {file}"), "after-tool", payload)
}

#[test]
fn a_file_brings_the_memories_that_mean_it() {
    let files =
        ["src/pay.rs", "src/db/pool.rs", "src/db/mod.rs", "web/pay.rs", "tests/conftest.py"];
    let shop = shop_with_files(&files);
    shop.save("Given", "text", "--files src/pay.rs");
    shop.save("A folder", "more text", "--files src/db");
    shop.save("A name", "The fixtures are in conftest.py, and nothing is in mod.rs.", "");
    shop.run("save Nearby").stdin("It is in pay.rs.").at("shop/web").ok();
    shop.save("Everywhere", "I like src/pay.rs.", "--personal");
    shop.save("Forgotten", "Of src/pay.rs.", "");
    shop.run("forget 6").ok();
    shop.load([json!({ "content": "Imported, and about db/pool.rs." })]);
    let cases: [(_, &[_]); 7] = [
        ("src/pay.rs", &[1]),
        ("src/db/pool.rs", &[7, 2]),
        ("src/db/mod.rs", &[2]),
        ("web/../web/pay.rs", &[4]),
        ("tests/conftest.py", &[3]),
        ("web/other.rs", &[]),
        ("../elsewhere/src/pay.rs", &[]),
    ];
    for (file, ids) in cases {
        assert_eq!(named(&read(&shop, "shop", file)), ids, "{file}");
    }

    shop.0
        .shell("shop", "git mv src/pay.rs src/cents.rs; commit moved; git worktree add -q ../side");
    symlink(shop.0.path("shop"), shop.0.path("link")).unwrap();
    for folder in ["shop", "side", "link"] {
        assert_eq!(named(&read(&shop, folder, "src/cents.rs")), [1], "{folder}");
    }
    let shell = json!({ "tool_name": "Bash", "tool_input": { "command": "cat src/cents.rs" } });
    assert_eq!(hook(&shop, "shop", "shell", "after-tool", shell), "");
}

#[test]
fn a_file_that_many_cite_stays_within_the_size() {
    let shop = shop_with_files(&["a.rs"]);
    let note = |n| json!({ "files": ["a.rs"], "pinned": n == 0, "content": "word ".repeat(500) });
    shop.load((0..40).map(note));
    let block = read(&shop, "shop", "a.rs");
    assert!(block.chars().count() <= 1500 && block.contains("35 more"), "{block}");
    assert_eq!((named(&block), read(&shop, "shop", "a.rs")), (vec![1, 40, 39, 38, 37], "".into()));
}

#[test]
fn a_version_1_store_cites_the_paths_in_its_texts() {
    let shop = shop_with_files(&["src/pay.rs"]);
    let store = shop.database();
    store.execute_batch(include_str!("../../../src/memory/store/migrations/1.sql")).unwrap();
    let rows = "PRAGMA user_version = 1;
        INSERT INTO projects VALUES (1, 'shop', 'shop', 1);
        INSERT INTO origins VALUES (1, 'cli', 'cli', '', '');
        INSERT INTO memories VALUES (1, 'u', 1, 1, 'saved', 'live', NULL, 0, 1, 9, 9, 'd', 'note',
          NULL, '', 'Cents', 'See src/pay.rs.')";
    store.execute_batch(rows).unwrap();
    drop(store);
    assert_eq!(named(&read(&shop, "shop", "src/pay.rs")), [1]);
}
