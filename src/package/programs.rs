//! What a part of a repository or a bundle would run, in the form that the user approves.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::launch::has_ending;
use super::placing::{Origin, Surface};
use super::{Part, bundle_folders};
use crate::agent::spec::{files_matching, stays_inside};
use crate::base::checkout::Checkout;
use crate::base::{fs, shell, text};
use crate::project::vcs::git;

/// A larger file counts by its size alone.
const LARGEST_FILE: u64 = 256 * fs::MB;
/// Of the folders that a part names, and in which its other names are looked for too.
const MOST_FOLDERS: usize = 20;

#[derive(Clone)]
pub struct Programs {
    /// The part's own lines, and one for each of the repository's files that those name.
    pub lines: Vec<String>,
    pub files: Vec<PathBuf>,
}

impl Programs {
    /// `None` if the part is only text. The checkout is missing for the user's own bundles.
    pub fn of(checkout: Option<&Checkout>, part: &Part) -> Option<Programs> {
        let (mut own_lines, mut bundle) = (part.body.programs(), None);
        if own_lines.is_empty() {
            return None;
        } else if part.kind.surface == Surface::Kind("bundle") {
            // An address names no file.
            return Some(Programs { lines: own_lines, files: Vec::new() });
        } else if let Origin::Bundle { root, .. } = &part.origin {
            own_lines = bundle_folders::without_paths(root, own_lines);
            bundle = Some(Checkout::of_bundle(root));
        }
        let own_folder = part.body.sources().into_iter().take(1).filter(|source| source.is_dir());
        let mut programs = Programs { lines: own_lines.clone(), files: Vec::new() };
        for checkout in bundle.iter().chain(checkout) {
            let whose = if checkout.is_bundle { "the bundle's " } else { "" };
            for file in named_files(checkout, &own_lines, own_folder.clone()) {
                let name = checkout.relative(&file).unwrap_or_default();
                programs
                    .lines
                    .push(format!("uses {whose}{name} ({})", fingerprint(checkout, &file)));
                programs.files.push(file);
            }
        }
        Some(programs)
    }
}

fn named_files(
    checkout: &Checkout,
    lines: &[String],
    folders: impl Iterator<Item = PathBuf>,
) -> Vec<PathBuf> {
    let names = BTreeSet::from_iter(lines.iter().flat_map(|line| names_in(line)));
    let mut folders = Vec::from_iter([checkout.root.clone()].into_iter().chain(folders));
    let named = names.iter().map(|name| fs::without_dots(&checkout.root.join(name)));
    folders.extend(named.filter(|path| path.is_dir() && checkout.holds(path)).take(MOST_FOLDERS));
    let mut files = BTreeSet::new();
    for (folder, name) in
        folders.iter().flat_map(|folder| names.iter().map(move |name| (folder, name)))
    {
        // Interpreters add an ending to a module's name.
        let module = name.replace('.', "/");
        let scripts = ["js", "mjs", "cjs", "ts", "mts"]
            .into_iter()
            .flat_map(|ending| [format!("{name}.{ending}"), format!("{name}/index.{ending}")]);
        let forms = [name.clone(), format!("{module}.py"), format!("{module}/__main__.py")];
        // Any other pattern is mostly for the files that a hook checks, which change all day.
        if name.ends_with("*.sh")
            && !name.contains("**")
            && stays_inside(name.trim_start_matches("./"))
        {
            files.extend(files_matching(folder, name.trim_start_matches("./")));
        }
        let paths = forms
            .into_iter()
            .chain(scripts)
            .map(|form| fs::without_dots(&folder.join(form.trim_start_matches('/'))));
        files.extend(paths.filter(|path| {
            path.starts_with(&checkout.root)
                && path.is_file()
                && (checkout.is_bundle || is_code(path))
        }));
    }
    Vec::from_iter(files)
}

/// Each word that may be a path, without a variable that stands for its folder.
fn names_in(line: &str) -> Vec<String> {
    let line = line.split_once(' ').map_or(line, |(_, rest)| rest);
    let pieces =
        line.split(|c: char| c.is_whitespace() || "\"'`;&|<>(){}=,:".contains(c)).map(String::from);
    let without_variable = |word: String| match word.split_once('/') {
        Some((first, rest)) if first.is_empty() || first.starts_with('$') => rest.to_owned(),
        _ => word,
    };
    let words = shell::split(line).into_iter().chain(pieces).map(without_variable);
    words.filter(|word| !word.is_empty() && !word.starts_with(['-', '/'])).collect()
}

/// A log that the program writes is none of the repository's files.
fn is_code(file: &Path) -> bool {
    #[cfg(unix)]
    if file.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0) {
        return true;
    }
    has_ending(&file.to_string_lossy()) || git::is_tracked(&fs::real(file)) || file.is_symlink()
}

fn fingerprint(checkout: &Checkout, file: &Path) -> String {
    if !checkout.holds(file) {
        return format!("a link to {}", fs::real(file).display());
    }
    match fs::read(file, LARGEST_FILE) {
        Ok(bytes) => format!("{:.32}", text::sha256(&bytes.unwrap_or_default())),
        Err(_) => format!("unreadable, {} bytes", file.metadata().map_or(0, |file| file.len())),
    }
}
