//! What a followed agent has that is no part, such as allow rules and plugins.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::spec::{Counted, files_matching};
use crate::base::{fs, text};
use crate::package::placing::{Piece, Target, texts};

/// A sentence, unless the user has none of these. `ours` is what mnemo put into the agent's files.
pub fn counted(target: &Target, ours: &[Piece]) -> Option<String> {
    let mut counts = Vec::new();
    for Counted { what: [one, many], file, key, lines, except } in &target.spec.counted {
        let is_pattern = file.contains('*');
        let Some(path) = target.path(file).filter(|path| is_pattern || target.env.may_read(path))
        else {
            continue;
        };
        let number = match lines {
            Some(start) => count_rules(target, &path, start, except.as_deref()),
            None if is_pattern => users_files(target, &path).len(),
            None => {
                let ours =
                    ours.iter().filter(|piece| piece.path == path && is_member(piece, key)).count();
                count_members(target, &path, key).saturating_sub(ours)
            }
        };
        if number > 0 {
            counts.push(text::count(number, one, many));
        }
    }
    if counts.is_empty() {
        return None;
    }
    Some(format!("Not passed on from {}: {}.", target.spec.name, counts.join(", ")))
}

/// Those that begin so, in the user's files that match the pattern.
fn count_rules(target: &Target, pattern: &Path, start: &str, except: Option<&str>) -> usize {
    let count = |file: &Path| {
        let bytes = fs::read_or_empty(file, fs::MB);
        let text = format!("\n{}", text::decode_lossy(&bytes));
        let is_a_part = |rule: &str| rule.split(['"', '\'']).any(|word| Some(word) == except);
        text.split(&format!("\n{start}")).skip(1).filter(|rule| !is_a_part(rule)).count()
    };
    users_files(target, pattern).iter().map(|file| count(file)).sum()
}

fn users_files(target: &Target, pattern: &Path) -> Vec<PathBuf> {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let mut files = files_matching(pattern.parent().unwrap_or(pattern), &name);
    files.retain(|file| target.env.may_read(file) && !texts::is_signed(file));
    files
}

fn count_members(target: &Target, file: &Path, key: &[String]) -> usize {
    let (top, rest) = key.split_at(key.len().min(1));
    target.seen.value(file, top).map_or(0, |value| members(&value, rest))
}

fn members(value: &Value, key: &[String]) -> usize {
    let all = match value {
        Value::Array(list) => Vec::from_iter(list),
        Value::Object(table) => Vec::from_iter(table.values()),
        _ => Vec::new(),
    };
    match key.split_first() {
        None => all.len(),
        Some((name, rest)) if name == "*" => all.iter().map(|member| members(member, rest)).sum(),
        Some((name, rest)) => members(&value[name], rest),
    }
}

/// Whether mnemo put the piece among the members at this key.
fn is_member(piece: &Piece, key: &[String]) -> bool {
    let leads_there =
        |path: &[String]| key.iter().zip(path).all(|(name, step)| name == "*" || name == step);
    !piece.inherited && piece.item().and_then(|item| item.path()).is_some_and(leads_there)
}
