//! The `@path` imports of an instruction file.

use std::path::{Path, PathBuf};

use crate::base::{fs, markdown};

/// Agents follow imports no deeper.
const DEPTH_LIMIT: usize = 5;
const FILE_LIMIT: usize = 100;

/// Whether an agent that reads `file` gets `target` too: by a link, an import, or a chain of imports.
pub fn brings_in(file: &Path, target: &Path) -> bool {
    let Ok(target) = fs::resolve(target) else { return false };
    let mut files = Vec::from_iter(fs::resolve(file));
    for _ in 0..DEPTH_LIMIT {
        if files.contains(&target) {
            return true;
        }
        files = files.iter().flat_map(|file| imported_by(file)).take(FILE_LIMIT).collect();
    }
    files.contains(&target)
}

fn imported_by(file: &Path) -> Vec<PathBuf> {
    let bytes = fs::read_or_empty(file, fs::MB);
    let text = crate::base::text::decode_lossy(&bytes);
    names(&text).iter().filter_map(|name| fs::resolve(&file.with_file_name(name)).ok()).collect()
}

/// An `@` in code or in a comment imports nothing.
fn names(text: &str) -> Vec<&str> {
    let words = markdown::prose(text).into_iter().flat_map(|range| text[range].split_whitespace());
    words.filter_map(|word| word.strip_prefix('@')).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_prose_imports() {
        let text = "@a.md\nSee @./b.md and `@c.md`, or me@d.md\n```\n@e.md\n```\n<!-- @f.md -->\n<!--\n@g.md\n-->\n- @h.md";
        assert_eq!(super::names(text), ["a.md", "./b.md", "h.md"]);
    }
}
