//! Whether a rule is about a command or a file.

use std::path::Path;

use super::{DenyRule, FileAccess};
use crate::base::shell_line::SimpleCommand;
use crate::base::{fs, globs, wrappers};

impl DenyRule {
    /// What it says of the command, if it denies it.
    pub fn denied_command(&self, command: &SimpleCommand, home: &Path) -> Option<String> {
        let home = &home.to_string_lossy();
        if let Some(rule) = self.shell.iter().find(|rule| begins_so(&command.words, rule, home)) {
            return Some(rule.join(" "));
        }
        if self.whole.is_empty() || command.words.is_empty() {
            return None;
        }
        let plain = [&[wrappers::program(&command.words)], &command.words[1..]].concat();
        let lines = [command.words.join(" "), plain.join(" ")];
        let is_meant = |pattern: &&String| {
            let pattern =
                Vec::from_iter(pattern.split(' ').map(|word| with_home(word, home))).join(" ");
            lines.iter().any(|line| fits(line, &pattern))
        };
        self.whole.iter().find(is_meant).cloned()
    }

    /// `roots` are those of the projects in which a pattern may begin.
    pub fn denies_file(&self, access: &FileAccess, roots: &[&Path], home: &Path) -> bool {
        let patterns = if access.is_edit { &self.edit } else { &self.read };
        access.paths.iter().any(|path| {
            let decides = patterns
                .iter()
                .rfind(|pattern| names(pattern.trim_start_matches('!'), path, roots, home));
            decides.is_some_and(|pattern| !pattern.starts_with('!'))
        })
    }
}

fn names(pattern: &str, path: &Path, roots: &[&Path], home: &Path) -> bool {
    let below = |root: &Path, pattern: &str| {
        path.strip_prefix(root).is_ok_and(|rest| globs::matches(&[pattern.into()], rest))
    };
    if let Some(rest) = pattern.strip_prefix('~').filter(|rest| rest.starts_with('/')) {
        return below(home, rest) || below(&fs::real(home), rest);
    }
    // A slash at the start is the project's root in .gitignore, and the disk's everywhere else.
    let counts_from_the_top =
        pattern.starts_with('/') || !roots.iter().any(|root| path.starts_with(root));
    (!pattern.starts_with("//") && roots.iter().any(|root| below(root, pattern)))
        || (counts_from_the_top && path.ancestors().last().is_some_and(|top| below(top, pattern)))
}

/// The rule's other words come first and in order, and its options anywhere.
fn begins_so(words: &[String], rule: &[String], home: &str) -> bool {
    if words.is_empty() || wrappers::program(words) != wrappers::program(rule) {
        return false;
    }
    let is_option = |word: &String| word.len() > 1 && word.starts_with('-');
    let (options, operands): (Vec<_>, Vec<_>) = rule[1..].iter().partition(|word| is_option(word));
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let given = Vec::from_iter(words[1..end].iter().filter(|word| is_option(word)));
    if !options.iter().all(|option| *option == "--" || has_option(&given, option)) {
        return false;
    }
    // How many of the operands may have been met so far. A word after an option may be its value.
    let mut met = vec![0];
    for (at, word) in words.iter().enumerate().skip(1) {
        if at <= end && is_option(word) {
            continue;
        }
        let before = &words[at - 1];
        let may_be_a_value = at < end && is_option(before) && !before.contains('=');
        let mut next = Vec::new();
        for count in met {
            let Some(operand) = operands.get(count) else { return true };
            if is_same_operand(word, &with_home(operand, home)) {
                next.push(count + 1);
            }
            if may_be_a_value {
                next.push(count);
            }
        }
        next.sort_unstable();
        next.dedup();
        met = next;
    }
    met.contains(&operands.len())
}

/// A rule's word as a command has it, once the shell has put in the home folder.
fn with_home(word: &str, home: &str) -> String {
    match ["~", "$HOME", "${HOME}"].iter().find_map(|start| word.strip_prefix(start)) {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '*']) => format!("{home}{rest}"),
        _ => word.into(),
    }
}

/// `./build/` and `build/*` are `build`.
fn is_same_operand(word: &str, operand: &str) -> bool {
    let [word, operand] = [word, operand].map(|text| {
        let text = if text.ends_with("/*") { text.trim_end_matches('*') } else { text };
        Path::new(".").join(text)
    });
    word == operand
}

/// Up to three letters after one dash are as many options, in any order or grouping.
fn has_option(given: &[&String], option: &str) -> bool {
    let letters =
        |word| str::strip_prefix(word, '-').filter(|rest| rest.chars().all(char::is_alphanumeric));
    let has_letter = |letter: char| {
        given.iter().any(|word| letters(word).is_some_and(|its| its.contains(letter)))
    };
    given.iter().any(|word| *word == option || word.split('=').next() == Some(option))
        || letters(option).is_some_and(|wanted| wanted.len() <= 3 && wanted.chars().all(has_letter))
}

/// `*` stands for anything, and a last ` *` also for nothing.
fn fits(line: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return line == pattern };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let within = line.strip_prefix(start).and_then(|line| line.strip_suffix(end));
    within.is_some_and(|within| {
        middle.split('*').try_fold(within, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }) || pattern.strip_suffix(" *").is_some_and(|bare| fits(line, bare))
}
