//! Version 2 of the store with its export, a shared file, and a session's state with a turn that waits.

use serde_json::json;

use super::{run, with_store};
use crate::support::sandbox::Sandbox;

const EXPORT: &str = include_str!("2/export.jsonl");

fn upgraded() -> Sandbox {
    with_store(include_bytes!("2/memory.db"), include_str!("2/beside-the-store.json"))
}

#[test]
fn the_store_keeps_its_memories_its_index_and_its_sessions() {
    let sandbox = upgraded();
    assert_eq!(
        super::without_fingerprints(&run(&sandbox, "export").ok().stdout),
        super::without_fingerprints(EXPORT)
    );
    run(&sandbox, "search pool").ok().says("holds 20");
    run(&sandbox, "search queue").ok().says("team");
    run(&sandbox, "search --history pelican").ok().says("pelican test");
    run(&sandbox, "sessions").ok().says("first");
}

#[test]
fn the_export_imports_whole() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("import -").stdin(EXPORT).ok();
    let export = sandbox.mnemo("export").ok().says("99d79f46e0161935d2").stdout.clone();
    assert_eq!(super::without_fingerprints(&export), super::without_fingerprints(EXPORT));
}

#[test]
fn the_turn_that_waited_is_stored() {
    let sandbox = upgraded();
    let payload = json!({ "session_id": "first", "cwd": sandbox.path("app") });
    run(&sandbox, "hook claudecode session-end").stdin(payload.to_string()).ok();
    run(&sandbox, "search --history heron").ok().says("its new name");
}

#[test]
fn the_store_gets_the_tables_columns_and_indexes_of_a_new_one() {
    let (old, new) = (upgraded(), Sandbox::new());
    new.project("app");
    let layout = |sandbox: &Sandbox| -> Vec<(String, Option<String>)> {
        run(sandbox, "save Port 7341").ok();
        let store = rusqlite::Connection::open(sandbox.data_dir().join("memory.db")).unwrap();
        let sql = "SELECT part.name, field.name FROM sqlite_schema part
            LEFT JOIN pragma_table_info(part.name) field ORDER BY 1, 2";
        let mut query = store.prepare(sql).unwrap();
        query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    };
    assert_eq!(layout(&old), layout(&new));
}

#[test]
fn the_upgrade_deletes_a_bad_payload_that_was_kept_with_its_words() {
    let sandbox = upgraded();
    let kept = sandbox.data_dir().join("hooks/last-bad-payload.txt");
    sandbox.write(&kept, "{walrus");
    run(&sandbox, "projects").ok();
    assert!(!kept.exists());
}
