//! The first runs on a store of version 1.

use super::FILE;
use crate::support::shop::Shop;

/// The project `app` as that release left it, with rows whose terms it made differently.
fn old_store() -> Shop {
    let shop = Shop::new();
    shop.0.project("app");
    shop.0.write(FILE, include_bytes!("../formats/1/memory.db"));
    let edits =
        "UPDATE memories SET content = 'The pool is in C++, שָׁלוֹם' WHERE content LIKE '%20%';
                 UPDATE turns SET content = 'ported to C#', at = 1800000000;
                 CREATE TABLE gone AS SELECT printf('%.9000c', 'x') || 'qzxgone'; DROP TABLE gone";
    shop.database().execute_batch(edits).unwrap();
    shop
}

fn version(shop: &Shop) -> i64 {
    shop.database().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

fn start(shop: &Shop) {
    let start = shop.run("hook claudecode session-start").at("app").stdin(r#"{"session_id":"s"}"#);
    start.ok().says("integer cents");
}

fn backup(shop: &Shop) -> std::path::PathBuf {
    shop.0.path(format!("{FILE}.before-upgrade"))
}

#[test]
fn the_first_session_gets_its_memory_and_the_old_store_is_kept() {
    let shop = old_store();
    start(&shop);
    assert_eq!(version(&shop), 3);
    let export = shop.run("export").ok().stdout;

    std::fs::rename(backup(&shop), shop.0.path(FILE)).unwrap();
    assert_eq!(version(&shop), 1);
    assert_eq!(shop.run("export").ok().stdout, export);
}

#[test]
fn hooks_alone_upgrade_a_large_store_and_answer_meanwhile() {
    let shop = old_store();
    shop.database().execute_batch("CREATE TABLE ballast AS SELECT zeroblob(9000000)").unwrap();
    start(&shop);
    for _ in 0..1200 {
        if version(&shop) == 3 {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    assert_eq!(version(&shop), 3);
    assert!(backup(&shop).metadata().unwrap().len() > 9_000_000);
}

#[test]
fn erasing_and_expiry_delete_the_backup() {
    let (now, later) = ("1800000000", "1900000000");
    for (command, time) in
        [("forget 1 --hard", now), ("projects delete app -y", now), ("list", later)]
    {
        let shop = old_store();
        shop.run("forget 1").at("app").env("MNEMO_TEST_NOW", now).ok();
        assert!(backup(&shop).exists());
        shop.run(command).at("app").env("MNEMO_TEST_NOW", time).ok();
        assert!(!backup(&shop).exists(), "{command}");
    }
}

#[test]
fn old_rows_are_found_by_new_terms_and_text_deleted_earlier_is_cleared() {
    let shop = old_store();
    assert!(shop.on_disk("qzxgone"));
    shop.run("search C++").at("app").ok().says("The pool is in");
    shop.run("search שלום").at("app").ok().says("The pool is in");
    shop.run("search --history C#").at("app").ok().says("ported");
    assert!(!shop.on_disk("qzxgone"));
}

#[test]
fn what_only_looks_reads_it_and_leaves_it_as_it_is() {
    let shop = old_store();
    shop.0.write("old.jsonl", include_str!("../formats/1/export.jsonl"));
    let before = shop.0.whole_tree();
    shop.run("context").at("app").ok().says("integer cents");
    shop.run("export out.jsonl --dry-run").ok().says("Would export 6 memories");
    shop.run("import ../old.jsonl --dry-run").ok().says("Would import 0 new memories");
    let doctor = shop.run("doctor --json").at("app").output().stdout;
    assert!(doctor.contains("4 memories"), "{doctor}");
    assert_eq!(shop.0.whole_tree(), before);
}
