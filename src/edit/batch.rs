//! Splices that were all worked out on one text, so that many edits cost one pass over it.

use std::collections::BTreeMap;

use super::lines::{self, Shift, Span};

#[derive(Clone, Default)]
pub struct Batch {
    /// By start and end. No two overlap.
    splices: BTreeMap<(usize, usize), Vec<u8>>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    pub fn overlaps(&self, span: &Span) -> bool {
        let last_before_its_end = self.splices.range(..(span.end, span.end)).next_back();
        last_before_its_end.is_some_and(|((_, end), _)| *end > span.start)
    }

    /// Insertions at one place follow each other in the order in which they are added.
    pub fn add(&mut self, span: Span, text: impl AsRef<[u8]>) {
        self.splices.entry((span.start, span.end)).or_default().extend(text.as_ref());
    }

    /// Empties the batch into the text. The shifts are in the order of the file.
    pub fn apply(&mut self, text: &mut Vec<u8>) -> Vec<Shift> {
        let ends = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
        let growth: usize = self.splices.values().map(Vec::len).sum();
        let (mut spliced, mut shifts) = (Vec::with_capacity(text.len() + growth), Vec::new());
        let (mut at, mut line) = (0, 1);
        for ((start, end), new) in std::mem::take(&mut self.splices) {
            let kept = lines::slice(text, at..start);
            line += ends(kept);
            let (removed, added) = (ends(lines::slice(text, start..end)), ends(&new));
            shifts.push(Shift { line, removed, added });
            line += added;
            spliced.extend(kept);
            spliced.extend(new);
            at = end;
        }
        spliced.extend(lines::after(text, at));
        *text = spliced;
        shifts
    }
}
