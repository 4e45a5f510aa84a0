//! The words in mnemo's own instructions and skill. They go into the very texts that are there, so
//! that their arrival proves those.

use std::collections::BTreeMap;
use std::path::Path;

use crate::agent::planted::{self, Channel, PREFIX, Planted};
use crate::base::fs;
use crate::doctor::Inventory;
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{self, Item};
use crate::package::placing::{Content, Piece, Surface};
use crate::wiring::install::Wiring;
use crate::wiring::plan::Plan;

/// It follows the name. A model is shown no more of a skill than those two, and perhaps only their start.
const DESCRIPTION: &str = "\ndescription:";

/// Those that can hold a word.
pub fn pieces(wiring: &Wiring) -> Vec<(Channel, Piece)> {
    let with_channel = |piece: Piece| match (piece.surface, piece.item()?) {
        (Surface::Instructions, Item::Section { .. } | Item::File { .. }) => {
            Some((Channel::Instructions, piece))
        }
        (Surface::Skill, Item::File { .. }) => Some((Channel::Skill, piece)),
        _ => None,
    };
    wiring.pieces().into_iter().filter_map(with_channel).collect()
}

/// Leaves in each text the words of the checks that wait, and no others. A file that cannot be
/// written shows as a missing channel, or else as outdated to doctor.
pub fn settle(inventory: &Inventory) {
    let (checks, mut by_file) = (Planted::all(inventory.env), BTreeMap::new());
    for (channel, piece) in inventory.wirings().flat_map(pieces) {
        let file = fs::real(&piece.path);
        let waiting = checks.iter().filter(|planted| planted.files.contains(&file));
        let words = Vec::from_iter(waiting.clone().map(|planted| planted.word(channel)));
        if (!words.is_empty() || holds(&file, PREFIX)) && piece.is_present() {
            let by_name = waiting.filter(|planted| sees_names_only(inventory, planted));
            let in_name = Vec::from_iter(by_name.map(|planted| planted.word(channel)));
            by_file.insert(file, with_words(piece, &words, &in_name));
        }
    }
    Plan::of_pieces(by_file.into_values().collect()).apply_unrecorded();
}

pub fn holds(file: &Path, word: &str) -> bool {
    String::from_utf8_lossy(&fs::read_or_empty(file, FILE_LIMIT)).contains(word)
}

fn sees_names_only(inventory: &Inventory, planted: &Planted) -> bool {
    let skill = inventory.registry.get(&planted.agent).and_then(|spec| spec.skill.as_ref());
    skill.is_some_and(|skill| skill.names_only)
}

fn with_words(mut piece: Piece, words: &[String], in_name: &[String]) -> Piece {
    let sentence = planted::sentence(words).map_or(String::new(), |text| format!(" {text}"));
    match &mut piece.content {
        // It may hold lines of the user's. A line of its own would be taken for one, and outlast the check.
        Content::Item(_, Item::Section { name, text }) => {
            let body = edit::section(&fs::read_or_empty(&piece.path, FILE_LIMIT), name);
            *text = planted::without_sentence(body.as_ref().unwrap_or(text)) + &sentence;
        }
        Content::Item(_, Item::File { text, .. }) if piece.surface == Surface::Skill => {
            let ending = String::from_iter(in_name.iter().map(|word| format!("-{word}")));
            *text = text.replacen(DESCRIPTION, &format!("{ending}{DESCRIPTION}{sentence}"), 1);
        }
        Content::Item(_, Item::File { text, .. }) => {
            text.insert_str(text.trim_end().len(), &sentence)
        }
        _ => {}
    }
    piece
}
