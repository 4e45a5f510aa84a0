//! Reconciling a text file: sections, ignore lines and whole files.

pub mod section;
pub mod whole_file;

use std::collections::HashSet;
use std::mem::take;

use super::index::Index;
use super::item::Items;
use super::lines::{self, Splice};

use super::undo::Note;
use super::{Condition, Item, Refusal, Result, Spliced, StrayLines, UndoInfo};
use section::Sections;

pub fn reconcile(text: &[u8], exists: bool, items: Items, undo: &mut UndoInfo) -> Result<Spliced> {
    check_encoding(text, items)?;
    let is_settled = |pass: &Spliced, before: &[u8]| {
        pass.text == before && pass.found.iter().all(|found| *found == Condition::Current)
    };
    let first = pass(text, exists, items, undo)?;
    if is_settled(&first, text) {
        return Ok(first);
    }
    match pass(&first.text, exists || !first.text.is_empty(), items, undo) {
        Ok(second) if is_settled(&second, &first.text) => Ok(first),
        _ => Err(Refusal::unsafe_edit()),
    }
}

/// UTF-16 stands in the way only if we have to write into it, or if it may hold something of ours.
fn check_encoding(text: &[u8], items: Items) -> Result<()> {
    let Some(refusal) = Refusal::if_utf16(text) else { return Ok(()) };
    let is_part = |item: &Item| !matches!(item, Item::File { .. });
    let may_be_there = |item: &Item| {
        let wide = item.slot().concat().chars().flat_map(|c| ['\0', c]).skip(1).collect::<String>();
        is_part(item) && lines::find(text, &wide).is_some()
    };
    let in_the_way = items.want.iter().any(is_part) || items.previous.iter().any(may_be_there);
    if in_the_way { Err(refusal) } else { Ok(()) }
}

fn pass(before: &[u8], exists: bool, items: Items, undo: &mut UndoInfo) -> Result<Spliced> {
    let (text, strays) = (&mut before.to_vec(), &mut StrayLines::default());
    let was_blank = lines::is_blank(text);
    let index = Index::of(items);
    let mut sections = Sections::of(text, strays);
    for item in &index.dropped {
        if let Item::Section { name, .. } = item {
            sections.take_out(name, &forms(&index, item))?;
        }
    }
    sections.catch_up();
    for item in &index.dropped {
        match item {
            Item::Section { .. } => {}
            Item::Line { .. } if undo.is_theirs(&item.slot()) => {}
            Item::Line { text: line } => take_out_line(text, line),
            Item::File { .. } if whole_file::is_ours(text, items)? => text.clear(),
            Item::File { .. } => {}
            _ => return Err(Refusal::wrong_format()),
        }
    }
    // A file that held nothing but our parts makes way for a whole one.
    let exists = exists && (was_blank || !lines::is_blank(text));
    let mut found = Vec::new();
    let is_section = |item: &Item| matches!(item, Item::Section { .. });
    let is_line = |item: &Item| matches!(item, Item::Line { .. });
    let are_alike = |one: &Item, next: &Item| {
        (is_section(one) && is_section(next)) || (is_line(one) && is_line(next))
    };
    for run in items.want.chunk_by(are_alike) {
        match run {
            [Item::Line { .. }, ..] => found.extend(put_lines(text, run, undo)),
            [Item::File { text: content, signature }] => {
                found.push(whole_file::put(text, exists, content, signature, items)?);
            }
            _ => {
                let mut sections = Sections::of(text, strays);
                for item in run {
                    let Item::Section { name, text: body } = item else {
                        return Err(Refusal::wrong_format());
                    };
                    found.push(sections.put(name, body, &forms(&index, item))?);
                }
                sections.catch_up();
            }
        }
    }
    Ok(Spliced { text: take(text), found, shifted: false, strays: take(strays) })
}

/// Every text that this section is known to have or to have had.
fn forms<'a>(index: &Index<'a>, section: &'a Item) -> Vec<&'a str> {
    let texts = index.earlier_forms(section).chain([section]).filter_map(|item| match item {
        Item::Section { text, .. } if !text.is_empty() => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

fn put_lines(text: &mut Vec<u8>, items: &[Item], undo: &mut UndoInfo) -> Vec<Condition> {
    let mut present =
        HashSet::<_>::from_iter(lines::each(text).map(|(_, line)| line.trim_ascii_end().to_vec()));
    let mut found = Vec::new();
    for item in items {
        let Item::Line { text: line } = item else { continue };
        if present.contains(line.as_bytes()) || present.contains(format!("/{line}").as_bytes()) {
            undo.note_if_new(&item.slot(), Note::Theirs);
            found.push(Condition::Current);
        } else {
            Splice::insert(text.len(), format!("{line}{}", lines::line_end(text))).apply(text);
            present.insert(line.as_bytes().trim_ascii_end().to_vec());
            undo.note(&item.slot(), Note::Ours);
            found.push(Condition::Missing);
        }
    }
    found
}

fn take_out_line(text: &mut Vec<u8>, line: &str) {
    let others = lines::each(text).filter(|(_, other)| other.trim_ascii_end() != line.as_bytes());
    *text = others.flat_map(|(_, other)| other).copied().collect();
}
