//! The files that a plain shell command reads or changes. Any other program may touch any file unseen.

use std::path::{Path, PathBuf};

use crate::base::shell_line::SimpleCommand;
use crate::base::text::lists;
use crate::base::{fs, patch, wrappers};

const READERS: &str = "cat tac nl head tail less more bat od xxd hexdump strings base64 sort uniq cut paste \
    diff cmp source . tar zip get-content gc";
/// Their first operand is a pattern or a script, unless an option gives that.
const SEARCHERS: &str = "grep egrep fgrep rg ag sed awk jq yq";
const COPIERS: &str = "cp scp rsync install copy-item";
const WRITERS: &str = "tee touch rm rmdir unlink truncate shred mkdir chmod chown set-content add-content out-file \
    remove-item";
/// Programs, and those of their options that the next word belongs to.
const WITH_A_VALUE: [(&str, &str); 11] = [
    (
        "grep egrep fgrep rg ag",
        "-e -f -A -B -C -m -g --regexp --file --glob --include --exclude --exclude-dir",
    ),
    ("rg", "-t -T --type"),
    ("sed perl", "-e -f --expression --file"),
    ("awk", "-f -v -F"),
    ("jq", "-f --from-file"),
    ("tar rsync", "--exclude"),
    ("zip diff", "-x --exclude"),
    ("cp mv ln install", "-t --target-directory"),
    ("touch truncate", "-r -d -s --reference"),
    ("sort curl", "-o --output"),
    ("wget", "-O --output-document"),
];
/// Of the files that one word with a star stands for.
const MOST_MATCHES: usize = 10_000;

#[derive(Debug, PartialEq)]
pub struct FileAccess {
    /// Absolute, with links and dots as they were given.
    pub file: PathBuf,
    pub is_edit: bool,
    /// As it is named, in its real folder, and where its link leads.
    pub paths: Vec<PathBuf>,
}

impl FileAccess {
    pub fn new(file: PathBuf, is_edit: bool) -> FileAccess {
        let real = |path: &Path| fs::resolve(path).unwrap_or_else(|_| fs::without_dots(path));
        let in_real_folder =
            real(file.parent().unwrap_or(&file)).join(file.file_name().unwrap_or_default());
        let mut paths = vec![fs::without_dots(&file), in_real_folder, real(&file)];
        paths.dedup();
        if file.is_dir() {
            // It stands for what it holds.
            paths.extend(Vec::from_iter(paths.iter().map(|folder| folder.join("…"))));
        }
        FileAccess { file, is_edit, paths }
    }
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
            accesses.extend(files.into_iter().map(|file| FileAccess::new(file, is_edit)));
        }
    }
    accesses
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A command's arguments, sorted.
#[derive(Default)]
struct Arguments<'a> {
    /// Each with its value, which is empty if it has none.
    options: Vec<(&'a str, &'a str)>,
    operands: Vec<String>,
}

impl<'a> Arguments<'a> {
    fn of(program: &str, args: &'a [String]) -> Arguments<'a> {
        let rows = WITH_A_VALUE.iter().filter(|(programs, _)| lists(programs, program));
        let with_a_value = Vec::from_iter(rows.flat_map(|(_, options)| options.split(' ')));
        let (mut sorted, mut words) = (Arguments::default(), args.iter().map(String::as_str));
        while let Some(word) = words.next() {
            let joined =
                word.split_at_checked(2).filter(|(option, _)| with_a_value.contains(option));
            match word {
                "--" => sorted.operands.extend(words.by_ref().map(String::from)),
                // These take a name and a value.
                "--arg" | "--argjson" => {
                    sorted.options.push((word, words.nth(1).unwrap_or_default()))
                }
                _ if with_a_value.contains(&word) => {
                    sorted.options.push((word, words.next().unwrap_or_default()))
                }
                _ if word.starts_with('-') => {
                    sorted.options.push(joined.or(word.split_once('=')).unwrap_or((word, "")))
                }
                _ => sorted.operands.push(word.into()),
            }
        }
        sorted
    }

    fn values(&self, options: &[&str]) -> Vec<String> {
        let given = self
            .options
            .iter()
            .filter(|(option, value)| options.contains(option) && !value.is_empty());
        given.map(|(_, value)| (*value).into()).collect()
    }

    /// The operands without the pattern or script.
    fn searched(&self) -> Vec<String> {
        let scripts =
            self.values(&["-e", "-f", "--regexp", "--expression", "--file", "--from-file"]);
        self.operands.iter().skip(usize::from(scripts.is_empty())).cloned().collect()
    }

    /// `-i`, also with other letters before it or an ending after it.
    fn is_in_place(&self) -> bool {
        self.options.iter().any(|(option, _)| {
            *option == "--in-place"
                || option[1..]
                    .trim_start_matches(['E', 'r', 'n', 's', 'z', 'p', 'l', '0'])
                    .starts_with('i')
        })
    }

    /// What a copy is made of, and what it makes.
    fn copied(mut self, folder: &Path) -> (Vec<String>, Vec<String>) {
        let to = self.values(&["-t", "--target-directory"]).pop().or_else(|| self.operands.pop());
        let mut made = Vec::from_iter(to.clone());
        if let Some(to) = to.filter(|to| folder.join(to).is_dir()) {
            let names = self.operands.iter().filter_map(|file| Path::new(file).file_name());
            made.extend(names.map(|name| format!("{to}/{}", name.to_string_lossy())));
        }
        (self.operands, made)
    }
}

/// Those that it reads, and those that it changes.
fn named(command: &SimpleCommand) -> (Vec<String>, Vec<String>) {
    let mut words = &command.words[..];
    if wrappers::program(words) == "git"
        && words.get(1).is_some_and(|verb| lists("rm mv", verb))
        && !words.iter().any(|word| word == "--cached")
    {
        words = &words[1..];
    }
    let (program, args) = (wrappers::program(words), words.get(1..).unwrap_or_default());
    let sorted = Arguments::of(&program, args);
    let output = sorted.values(&["-o", "--output", "-O", "--output-document"]);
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
        "curl" | "wget" => (Vec::new(), output),
        "ln" => (Vec::new(), sorted.copied(&command.folder).1),
        "mv" => {
            let (moved, made) = sorted.copied(&command.folder);
            (moved.clone(), [moved, made].concat())
        }
        "sed" | "perl" if sorted.is_in_place() => (sorted.searched(), sorted.searched()),
        name if lists(READERS, name) => (sorted.operands, output),
        name if lists(WRITERS, name) => (Vec::new(), sorted.operands),
        name if lists(COPIERS, name) => sorted.copied(&command.folder),
        name if lists(SEARCHERS, name) => (sorted.searched(), Vec::new()),
        _ => Default::default(),
    }
}
