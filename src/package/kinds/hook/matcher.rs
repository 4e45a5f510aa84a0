//! A hook's matcher, read as Claude Code reads it.

use regex_lite::Regex;

use crate::agent::spec::ToolKind;

/// Claude Code's tools that have a counterpart in other agents.
pub const TOOLS: [(&str, ToolKind); 4] = [
    ("Bash", ToolKind::Shell),
    ("Read", ToolKind::Read),
    ("Write", ToolKind::Edit),
    ("Edit", ToolKind::Edit),
];
/// Other agents do the work of these with the tools above.
const VARIANTS: [&str; 3] = ["MultiEdit", "NotebookEdit", "PowerShell"];

pub fn is_for_all(matcher: &str) -> bool {
    ["", "*", ".*"].contains(&matcher)
}

pub fn is_valid(matcher: &str) -> bool {
    is_for_all(matcher) || Regex::new(matcher).is_ok()
}

/// Plain names count whole, and anything else is a regular expression.
pub fn fits(matcher: &str, name: &str) -> bool {
    let is_a_list = matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c));
    match (is_for_all(matcher), is_a_list) {
        (true, _) => true,
        (_, true) => matcher.split(['|', ',']).any(|listed| listed.trim() == name),
        _ => Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(name)),
    }
}

/// Whether it may also be about tools that have no counterpart.
pub fn names_others(matcher: &str) -> bool {
    let is_known =
        |name: &str| VARIANTS.contains(&name) || TOOLS.iter().any(|(tool, _)| *tool == name);
    !matcher.trim_matches(['^', '$', '(', ')']).split(['|', ',']).all(|name| is_known(name.trim()))
}
