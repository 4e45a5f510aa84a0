//! The items of one run, arranged so that finding one does not take longer when there are many.

use std::collections::{HashMap, HashSet};

use super::item::{Items, Slot};
use super::syntax::paths::PathSet;
use super::{Item, Recogniser};

pub struct Index<'a> {
    pub want: &'a [Item],
    /// Each form of each previous item that is not wanted, once.
    pub dropped: Vec<&'a Item>,
    pub recogniser: &'a dyn Recogniser,
    pub wanted_paths: PathSet,
    pub paths: PathSet,
    earlier: HashMap<Slot, Vec<&'a Item>>,
    /// With whether each is wanted.
    by_path: HashMap<&'a [String], Vec<(&'a Item, bool)>>,
}

impl<'a> Index<'a> {
    pub fn of(items: Items<'a>) -> Index<'a> {
        Index::new(items.want, items.previous.iter(), items.recogniser)
    }

    /// The same items, with none of them wanted.
    pub fn all_dropped(&self) -> Index<'a> {
        let replaced = self.want.iter().flat_map(|item| self.earlier_forms(item));
        let all = self.want.iter().chain(replaced).chain(self.dropped.iter().copied());
        Index::new(&[], all, self.recogniser)
    }

    fn new(
        want: &'a [Item],
        previous: impl Iterator<Item = &'a Item>,
        recogniser: &'a dyn Recogniser,
    ) -> Index<'a> {
        let wanted: HashSet<Slot> = want.iter().map(Item::place).collect();
        let mut earlier: HashMap<Slot, Vec<&Item>> = HashMap::new();
        let mut all = Vec::from_iter(want.iter().map(|item| (item, true)));
        let mut dropped = Vec::new();
        for item in previous {
            let slot = item.place();
            let is_wanted = wanted.contains(&slot);
            let forms = earlier.entry(slot).or_default();
            if !forms.contains(&item) {
                forms.push(item);
                all.push((item, false));
                if !is_wanted {
                    dropped.push(item);
                }
            }
        }
        let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
        for (item, is_wanted) in all {
            if let Some(path) = item.path() {
                by_path.entry(path).or_default().push((item, is_wanted));
            }
        }
        Index {
            want,
            dropped,
            recogniser,
            wanted_paths: want.iter().filter_map(Item::path).map(Vec::from).collect(),
            paths: by_path.keys().map(|path| path.to_vec()).collect(),
            earlier,
            by_path,
        }
    }

    pub fn wanted_and_dropped(&self) -> impl Iterator<Item = &'a Item> {
        self.want.iter().chain(self.dropped.iter().copied())
    }

    pub fn earlier_forms(&self, item: &Item) -> impl Iterator<Item = &'a Item> + use<'a, '_> {
        self.earlier.get(&item.place()).into_iter().flatten().copied()
    }

    /// Every form of every item with this path, and whether that form is the wanted one.
    pub fn at(&self, path: &[String]) -> &[(&'a Item, bool)] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }
}
