//! The tests of a file's pieces, as the editors ask for them.

use std::collections::HashMap;

use serde_json::Value;

use crate::agent::command;
use crate::agent::spec::Object;
use crate::edit::{Item, KnownBy, Recogniser, Slot};
use crate::package::placing::{OwnershipTest, names_its_agent};

#[derive(Default)]
pub struct OwnershipTests<'a> {
    by_slot: HashMap<Slot, Vec<&'a OwnershipTest>>,
    by_array: HashMap<&'a [String], Jobs<'a>>,
}

/// The jobs of one array's handlers, by what their tests look for.
#[derive(Default)]
struct Jobs<'a> {
    /// One test for each way in which a command is written there.
    readers: Vec<&'a OwnershipTest>,
    by_args: HashMap<&'a [String], Vec<&'a String>>,
    /// Those whose tests name no arguments.
    others: Vec<&'a String>,
}

impl<'a> OwnershipTests<'a> {
    pub fn of(tested: impl IntoIterator<Item = (&'a Item, &'a OwnershipTest)>) -> Self {
        let mut tests = OwnershipTests::default();
        for (item, test) in tested {
            let known = tests.by_slot.entry(item.place()).or_default();
            if known.contains(&test) {
                continue;
            }
            known.push(test);
            if let Item::Element { path, identity: KnownBy::Job(job), .. } = item {
                tests.by_array.entry(path).or_default().add(job, test);
            }
        }
        tests
    }

    fn in_slot_of(&self, item: &Item) -> impl Iterator<Item = &OwnershipTest> {
        self.by_slot.get(&item.place()).into_iter().flatten().copied()
    }
}

impl<'a> Jobs<'a> {
    fn add(&mut self, job: &'a String, test: &'a OwnershipTest) {
        match test {
            OwnershipTest::Runs { args, keys, .. } if !args.is_empty() => {
                self.by_args.entry(args).or_default().push(job);
                let reads_alike = |other: &&OwnershipTest| matches!(other, OwnershipTest::Runs { keys: its, .. } if its == keys);
                if !self.readers.iter().any(reads_alike) {
                    self.readers.push(test);
                }
            }
            _ => self.others.push(job),
        }
    }
}

impl Recogniser for OwnershipTests<'_> {
    fn knows(&self, item: &Item, value: &Value) -> bool {
        self.in_slot_of(item).any(|test| test.shows_in(value))
    }

    fn likely_jobs(&self, path: &[String], handler: &Value) -> Vec<String> {
        let Some(jobs) = self.by_array.get(path) else { return Vec::new() };
        let mut likely = jobs.others.clone();
        for words in jobs.readers.iter().map(|test| test.words(handler)) {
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
