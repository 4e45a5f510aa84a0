//! Version 3 of the store with its export, a shared file, a memory whose file went, and an erased one.

use super::{run, with_store};
use crate::support::sandbox::Sandbox;

const EXPORT: &str = include_str!("3/export.jsonl");

fn upgraded() -> Sandbox {
    with_store(include_bytes!("3/memory.db"), include_str!("3/beside-the-store.json"))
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
    run(&sandbox, "list --forgotten").ok().says("Cache time");
    run(&sandbox, "search --history pelican").ok().says("pelican test");
}

#[test]
fn what_was_erased_stays_out_and_a_session_knows_its_learning() {
    let sandbox = upgraded();
    let older = include_str!("3/export-before-erasing.jsonl");
    run(&sandbox, "import -").stdin(older).ok().says("erased here: 1 memory");
    run(&sandbox, "list").ok().says("needs a fixed clock");
    run(&sandbox, "forget --session first --hard").ok();
    assert!(!run(&sandbox, "export").ok().stdout.contains("needs a fixed clock"));
}

#[test]
fn the_export_imports_whole_in_either_format_and_as_powershell_writes_it() {
    let format_2 = include_str!("3/export-format-2.jsonl");
    assert_eq!(super::without_fingerprints(format_2), super::without_fingerprints(EXPORT));
    let utf_16 = format!("\u{feff}{format_2}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for export in [Vec::from(EXPORT), format_2.into(), utf_16] {
        let sandbox = Sandbox::new();
        sandbox.mnemo("import -").stdin(export).ok();
        assert_eq!(sandbox.mnemo("export").ok().stdout, format_2);
    }
}
