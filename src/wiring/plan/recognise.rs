//! The signs of a file's pieces, as the editors ask for them.

use std::collections::HashMap;

use serde_json::Value;

use super::Piece;
use crate::agent::command;
use crate::agent::spec::Object;
use crate::edit::{Item, KnownBy, Recogniser, Slot};
use crate::package::{Sign, names_its_agent};

#[derive(Default)]
pub(super) struct Signs<'a> {
    by_slot: HashMap<Slot, Vec<&'a Sign>>,
    by_array: HashMap<&'a [String], Jobs<'a>>,
}

/// The jobs of one array's handlers, by what their signs look for.
#[derive(Default)]
struct Jobs<'a> {
    /// One sign for each way in which a command is written there.
    readers: Vec<&'a Sign>,
    by_args: HashMap<&'a [String], Vec<&'a String>>,
    /// Those whose signs name no arguments.
    others: Vec<&'a String>,
}

impl<'a> Signs<'a> {
    pub fn of(pieces: impl IntoIterator<Item = &'a Piece>) -> Signs<'a> {
        let mut signs = Signs::default();
        for (item, sign) in
            pieces.into_iter().filter_map(|piece| piece.item().zip(piece.sign.as_ref()))
        {
            let known = signs.by_slot.entry(item.place()).or_default();
            if known.contains(&sign) {
                continue;
            }
            known.push(sign);
            if let Item::Element { path, identity: KnownBy::Job(job), .. } = item {
                signs.by_array.entry(path).or_default().add(job, sign);
            }
        }
        signs
    }

    fn in_slot_of(&self, item: &Item) -> impl Iterator<Item = &Sign> {
        self.by_slot.get(&item.place()).into_iter().flatten().copied()
    }
}

impl<'a> Jobs<'a> {
    fn add(&mut self, job: &'a String, sign: &'a Sign) {
        match sign {
            Sign::Runs { args, keys, .. } if !args.is_empty() => {
                self.by_args.entry(args).or_default().push(job);
                let reads_alike =
                    |other: &&Sign| matches!(other, Sign::Runs { keys: its, .. } if its == keys);
                if !self.readers.iter().any(reads_alike) {
                    self.readers.push(sign);
                }
            }
            _ => self.others.push(job),
        }
    }
}

impl Recogniser for Signs<'_> {
    fn knows(&self, item: &Item, value: &Value) -> bool {
        self.in_slot_of(item).any(|sign| sign.shows_in(value))
    }

    fn likely_jobs(&self, path: &[String], handler: &Value) -> Vec<String> {
        let Some(jobs) = self.by_array.get(path) else { return Vec::new() };
        let mut likely = jobs.others.clone();
        for words in jobs.readers.iter().map(|sign| sign.words(handler)) {
            let beginnings = (2..=words.len()).map(|end| &words[1..end]);
            likely.extend(beginnings.filter_map(|args| jobs.by_args.get(args)).flatten());
        }
        likely.into_iter().cloned().collect()
    }

    fn is_marked(&self, item: &Item, entry: &Value) -> bool {
        self.in_slot_of(item).next().is_some() && names_its_agent(entry)
    }

    fn rival_fields(&self, handler: &Object, wanted: &Object) -> Object {
        command::rival_fields(handler, wanted)
    }
}
