//! Many paths into one file, sorted so that a question about them needs no look at each.

use std::collections::BTreeSet;
use std::ops::Bound;

#[derive(Clone, Default)]
pub struct PathSet(BTreeSet<Vec<String>>);

impl PathSet {
    pub fn insert(&mut self, path: Vec<String>) {
        self.0.insert(path);
    }

    /// Whether it has this path, or one that leads to it.
    pub fn leads_to(&self, path: &[String]) -> bool {
        (0..=path.len()).any(|length| self.0.contains(&path[..length]))
    }

    /// Whether it has a path that goes on from this one.
    pub fn goes_below(&self, path: &[String]) -> bool {
        let mut later = self.0.range::<[String], _>((Bound::Excluded(path), Bound::Unbounded));
        later.next().is_some_and(|next| next.starts_with(path))
    }

    /// Whether it has this path, or one that goes on from it.
    pub fn reaches(&self, path: &[String]) -> bool {
        self.0.contains(path) || self.goes_below(path)
    }

    pub fn touches(&self, path: &[String]) -> bool {
        self.leads_to(path) || self.goes_below(path)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[String]> {
        self.0.iter().map(Vec::as_slice)
    }

    pub fn routes(&self) -> Routes<'_> {
        Routes(self.iter().collect())
    }
}

impl FromIterator<Vec<String>> for PathSet {
    fn from_iter<I: IntoIterator<Item = Vec<String>>>(paths: I) -> PathSet {
        PathSet(paths.into_iter().collect())
    }
}

/// What remains, in order, of the paths that lead through one node.
#[derive(Clone, Default)]
pub struct Routes<'a>(Vec<&'a [String]>);

impl<'a> Routes<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn end_here(&self) -> bool {
        self.0.first().is_some_and(|path| path.is_empty())
    }

    pub fn next_steps(&self) -> impl Iterator<Item = &'a String> {
        self.0.iter().filter_map(|path| path.first())
    }

    pub fn through(&self, key: &[u8]) -> Routes<'a> {
        let step = |path: &&'a [String]| path.first().map(String::as_bytes);
        let start = self.0.partition_point(|path| step(path) < Some(key));
        let taking_it = self.0[start..].iter().take_while(|path| step(path) == Some(key));
        Routes(taking_it.map(|path| &path[1..]).collect())
    }
}
