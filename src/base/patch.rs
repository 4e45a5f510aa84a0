//! The patches with which some agents edit, whose lines such as `*** Update File: a.rs` name the files.

const ADDED: &str = "*** Add File: ";
const HEADINGS: [&str; 4] = [ADDED, "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Debug, Default, PartialEq)]
pub struct Change {
    pub file: String,
    pub is_new: bool,
    /// The lines that go.
    pub old: String,
    /// The lines that come.
    pub new: String,
}

pub fn changes(patch: &str) -> Vec<Change> {
    let mut changes = Vec::<Change>::new();
    for line in patch.lines() {
        let heading = line.trim();
        if let Some(file) = HEADINGS.iter().find_map(|start| heading.strip_prefix(start)) {
            changes.push(Change {
                file: file.trim().into(),
                is_new: heading.starts_with(ADDED),
                ..Change::default()
            });
        } else if let Some(change) = changes.last_mut() {
            match line.split_at_checked(1) {
                Some(("+", text)) => change.new.extend([text, "\n"]),
                Some(("-", text)) => change.old.extend([text, "\n"]),
                _ => {}
            }
        }
    }
    changes
}
