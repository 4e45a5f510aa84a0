//! The files that a plain shell command reads or changes. Any other program may touch any file unseen.

use std::path::PathBuf;

use crate::base::shell_line::SimpleCommand;
use crate::base::text::lists;
use crate::base::{patch, wrappers};

const READERS: &str = "cat tac nl head tail less more bat od xxd hexdump strings base64 sort uniq cut paste \
    diff cmp source . tar zip get-content gc";
/// Their first operand is a pattern or a script, unless an option gives that.
const SEARCHERS: &str = "grep egrep fgrep rg ag sed awk jq yq";
const COPIERS: &str = "cp scp rsync install copy-item";
const WRITERS: &str = "tee touch rm rmdir unlink truncate shred mkdir mv set-content add-content out-file remove-item";
/// Of the files that one word with a star stands for.
const MOST_MATCHES: usize = 10_000;

#[derive(Debug, PartialEq)]
pub struct FileAccess {
    /// Absolute, with links and dots as they were given.
    pub file: PathBuf,
    pub is_edit: bool,
}

pub fn accesses(command: &SimpleCommand) -> Vec<FileAccess> {
    let (mut read, mut edited) = named(command);
    read.extend(command.input.clone());
    edited.extend(command.output.clone());
    let mut accesses = Vec::new();
    for (words, is_edit) in [(read, false), (edited, true)] {
        for word in words {
            let mut files = vec![command.folder.join(&word)];
            if word.contains(['*', '?', '[']) {
                let folder =
                    PathBuf::from(glob::Pattern::escape(&command.folder.to_string_lossy()));
                let pattern = folder.join(word.replace("**", "*"));
                // As in a shell, a star passes over hidden files, and a bad pattern is a plain name.
                let is_meant = |file: &PathBuf| is_hidden(&pattern) || !is_hidden(file);
                let matches =
                    glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
                files.extend(matches.take(MOST_MATCHES).filter(is_meant));
            }
            accesses.extend(files.into_iter().map(|file| FileAccess { file, is_edit }));
        }
    }
    accesses
}

fn is_hidden(path: &std::path::Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Those that it reads, and those that it changes.
fn named(command: &SimpleCommand) -> (Vec<String>, Vec<String>) {
    let (program, args) =
        (wrappers::program(&command.words), command.words.get(1..).unwrap_or_default());
    let mut operands = Vec::from_iter(args.iter().filter(|word| !word.starts_with('-')).cloned());
    let has = |is_option: fn(&str) -> bool| args.iter().any(|word| is_option(word));
    match program.as_str() {
        "" => Default::default(),
        "apply_patch" => {
            let text = format!("{}\n{}", args.join("\n"), command.document);
            (Vec::new(), patch::changes(&text).into_iter().map(|change| change.file).collect())
        }
        "dd" => {
            let value = |key| {
                args.iter().filter_map(|word| word.strip_prefix(key)).map(String::from).collect()
            };
            (value("if="), value("of="))
        }
        name if lists(READERS, name) => (operands, Vec::new()),
        name if lists(WRITERS, name) => (Vec::new(), operands),
        name if lists(COPIERS, name) => {
            let last = Vec::from_iter(operands.pop());
            (operands, last)
        }
        name if lists(SEARCHERS, name) => {
            let files =
                operands.split_off(usize::from(!has(|word| word == "-f")).min(operands.len()));
            let is_in_place = name == "sed"
                && has(|word| word.starts_with("-i") || word.starts_with("--in-place"));
            (files.clone(), if is_in_place { files } else { Vec::new() })
        }
        _ => Default::default(),
    }
}
