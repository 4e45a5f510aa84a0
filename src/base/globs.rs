//! Patterns of paths within a project, read as in `.gitignore` and with `{a,b}` for a choice.

use std::path::Path;

use glob::{MatchOptions, Pattern};

/// A pattern with more choices than this matches only its first ones.
const MOST_CHOICES: usize = 256;

/// The patterns in a line that has commas between them.
pub fn split(line: &str) -> Vec<String> {
    let mut depth = 0;
    let between = line.split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth <= 0
    });
    let patterns = between.map(|pattern| pattern.trim().trim_matches(['"', '\'']));
    patterns.filter(|pattern| !pattern.is_empty()).map(String::from).collect()
}

/// The same pattern for a reader that starts each one at the project's root.
pub fn from_root(pattern: &str) -> String {
    let folder_end = if pattern.ends_with('/') { "**" } else { "" };
    let start =
        if pattern.trim_end_matches('/').contains('/') || pattern == "**" { "" } else { "**/" };
    // Two stars within a name are one.
    let names = pattern.trim_start_matches("./").trim_start_matches('/').split('/');
    let names = names.map(|name| if name == "**" { name.into() } else { name.replace("**", "*") });
    format!("{start}{}{folder_end}", Vec::from_iter(names).join("/"))
}

/// The last pattern that fits the path or a folder above it decides, and says no if it begins with `!`.
pub fn matches(patterns: &[String], path: &Path) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let fits = |pattern: &&String| {
        let choices = choices(&from_root(pattern.trim_start_matches('!')));
        // As in `.gitignore`, what is no pattern matches nothing.
        let mut globs = choices.iter().filter_map(|choice| Pattern::new(choice).ok());
        globs.any(|glob| path.ancestors().any(|path| glob.matches_path_with(path, options)))
    };
    patterns.iter().rfind(fits).is_some_and(|pattern| !pattern.starts_with('!'))
}

pub fn is_valid(pattern: &str) -> bool {
    choices(&from_root(pattern.trim_start_matches('!')))
        .iter()
        .all(|choice| Pattern::new(choice).is_ok())
}

pub fn choices(pattern: &str) -> Vec<String> {
    let (mut done, mut open) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = open.pop()
        && done.len() < MOST_CHOICES
    {
        let innermost =
            pattern.split_once('}').and_then(|(head, end)| Some((head.rsplit_once('{')?, end)));
        match innermost {
            Some(((start, list), end)) => {
                open.extend(list.rsplit(',').map(|one| format!("{start}{one}{end}")))
            }
            None => done.push(pattern),
        }
    }
    done
}

#[test]
fn a_pattern_means_what_it_does_in_an_ignore_file() {
    for (line, path, expected) in [
        ("*.rs", "src/deep/a.rs", true),
        ("src/*.rs", "src/deep/a.rs", false),
        ("src/**/*.{ts,tsx}, docs", "src/a.tsx", true),
        ("src/**/*.{ts,tsx}, docs", "web/docs/a.md", true),
        ("/docs", "web/docs/a.md", false),
        ("gen/", "gen/a/b.c", true),
        ("./gen/**", "gen/a/b.c", true),
        ("*.rs, !vendor/**", "vendor/a.rs", false),
        ("*.rs", "a.rsx", false),
        ("[", "[", false),
    ] {
        assert_eq!(matches(&split(line), path.as_ref()), expected, "{line} and {path}");
    }
}
