//! The notes that agents keep of a project in files of their own.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::folders::{ProjectFolders, named_above};
use super::markdown::{self, FileNotes, NoteFile};
use super::outline::{entries, passages};
use super::pattern::{self, PathMatch};
use super::unread;
use crate::agent::spec::{Blocks, MemoryFiles, Paths, Registry, files_matching};
use crate::base::env::Env;
use crate::base::fs;
use crate::base::markdown::{Section, sections};
use crate::edit::config_file::value_in;
use crate::project::Period;
use crate::project::vcs::git;

/// Serena is a server that any agent may use, so it has no spec. It loads no note unasked.
const SERENA: (&str, &str) = ("Serena", ".serena/memories");

pub fn find(
    env: &Env,
    registry: &Registry,
    folders: &ProjectFolders,
    problems: &mut Vec<String>,
) -> Vec<FileNotes> {
    let (mut notes, mut indexes) = (Vec::new(), markdown::Indexes::default());
    let mut keep = |file: &Path, read: Result<FileNotes>| match read {
        Ok(read) => notes.push(read),
        Err(error) => problems.push(unread(env, file, &error)),
    };
    for spec in &registry.specs {
        let Some(format) = &spec.memory_files else { continue };
        for file in files(&Paths::new(env, spec), format, folders) {
            let read = match &format.blocks {
                Some(blocks) => read_blocks(&file, &spec.id, blocks, folders),
                None => markdown::read(&file, &spec.id, format.loaded.as_ref(), &mut indexes),
            };
            keep(&file, read);
        }
    }
    let (source, folder) = SERENA;
    for tree in &folders.trees {
        let files = files_matching(&tree.join(folder), "**/*.md").into_iter();
        for file in files.filter(|file| !leads_out(file, folders)) {
            keep(&file, markdown::read(&file, source, None, &mut indexes));
        }
    }
    notes
}

fn files(paths: &Paths, format: &MemoryFiles, folders: &ProjectFolders) -> Vec<PathBuf> {
    let is_ours = |PathMatch { path, slug }: &PathMatch| {
        let checkout = match (&format.folder_file, slug) {
            (Some(name), _) => {
                named_above(path, name).and_then(|named| folders.checkout_of(&named))
            }
            (None, Some(slug)) => folders.checkout_of_slug(slug),
            (None, None) => return true,
        };
        checkout.is_some_and(|checkout| folders.held_it(&checkout, Period::of_file(path)))
    };
    let matches = pattern::expand(paths, &folders.trees, &format.files).into_iter();
    let mut files: Vec<_> = matches.filter(is_ours).map(|file| file.path).collect();
    files.retain(|file| !leads_out(file, folders));
    if let Some((key, tree)) = format.moved_by.as_ref().zip(folders.trees.first()) {
        // A file that git tracks may have come with a clone.
        let mut settings = paths.setting_files(tree).filter(|file| !git::is_tracked(file));
        let moved = settings.find_map(|file| value_in(&file, std::slice::from_ref(key)));
        if let Some(folder) = moved.and_then(|value| paths.resolve(value.as_str()?)) {
            files.extend(files_matching(&folder, "**/*.md"));
        }
    }
    files
}

/// A link that came with a clone must not bring in a file from elsewhere.
fn leads_out(file: &Path, folders: &ProjectFolders) -> bool {
    let is_inside = |file: &Path| folders.trees.iter().any(|tree| file.starts_with(tree));
    is_inside(file) && !is_inside(&fs::real(file))
}

/// The entries of the blocks that name a folder of the project.
fn read_blocks(
    path: &Path,
    source: &str,
    blocks: &Blocks,
    folders: &ProjectFolders,
) -> Result<FileNotes> {
    let (file, period) = (NoteFile::read(path, source)?, Period::of_file(path));
    let mut notes = Vec::new();
    for Section { heading, text } in sections(&file.text, |line| line.strip_prefix(&blocks.heading))
    {
        let Some((title, (_, rest))) = heading.zip(text.split_once(&blocks.folder_after)) else {
            continue;
        };
        let folder = rest.split([';', ',', '\n']).next().unwrap_or_default();
        let checkout = folders.checkout_of(folder.trim().trim_matches(['`', '"']));
        if !checkout.is_some_and(|checkout| folders.held_it(&checkout, period)) {
            continue;
        }
        let is_kept =
            |line: &&str| !blocks.skip.iter().any(|start| line.trim_start().starts_with(start));
        let lines = text.lines().filter(is_kept).map(without_references);
        let text = Vec::from_iter(lines).join("\n");
        for mut passage in
            passages(&text).into_iter().filter(|passage| passage.headings.iter().all(is_kept))
        {
            passage.headings.insert(0, title);
            notes.extend(entries(&passage).iter().map(|entry| file.entry(title, entry)));
        }
    }
    Ok(file.holding(notes))
}

/// A line may end by pointing to other parts of its block, as in `[Task 1][Task 2]`.
fn without_references(mut line: &str) -> &str {
    while let Some((rest, reference)) =
        line.trim_end().strip_suffix(']').and_then(|line| line.rsplit_once('['))
        && reference.starts_with(char::is_uppercase)
        && reference.split_once(' ').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
    {
        line = rest.trim_end();
    }
    line
}
