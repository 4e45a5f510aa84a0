//! Files that are made from the code and the specs. `UPDATE_DOCS=1 cargo test` writes them anew.

use std::path::Path;

/// Fails unless the file, relative to the repository, holds this text.
#[track_caller]
pub fn assert_current(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap_or_default();
    let line = 1 + found.lines().zip(text.lines()).take_while(|(old, new)| old == new).count();
    assert!(found == text, "{file}:{line} is out of date; run `UPDATE_DOCS=1 cargo test`");
}

/// The same for a page whose prose is written by hand, and which ends in generated tables.
#[track_caller]
pub fn assert_current_ending(file: &str, ending: &str) {
    const START: &str = "<!-- Generated from the specs. -->\n";
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
    let (prose, _) = page.split_once(START).expect("the page says where its generated part starts");
    assert_current(file, &format!("{prose}{START}{ending}"));
}

/// A table's rows, from each agent's name and further cells. Agents with the same cells share one.
pub fn rows(agents: Vec<(String, String)>) -> String {
    let mut rows: Vec<(String, String)> = Vec::new();
    for (name, cells) in agents {
        match rows.iter_mut().find(|(_, known)| *known == cells) {
            Some((names, _)) => *names += &format!(", {name}"),
            None => rows.push((name, cells)),
        }
    }
    rows.iter().map(|(names, cells)| format!("| {names} | {cells} |\n")).collect()
}
