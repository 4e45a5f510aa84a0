//! The lines of a hand-over, and sharing its room out among them.

use crate::base::redact;
use crate::base::text::{self, first_bytes, squeeze};
use crate::memory::defuse;

const FRAME: &str = include_str!("../../../templates/hook/handover.md");
/// In bytes: the whole note, and the shortest start of a text that is worth a line.
const LIMIT: usize = 4000;
const SHORTEST: usize = 80;
const GAP: &str = " … ";
/// In bytes. So much beyond a cut is searched for secrets, so that none is cut in two.
const MARGIN: usize = 1000;

/// Our own words, then someone else's, which may be cut.
struct Line {
    lead: String,
    quoted: String,
    /// How many bytes of those it may show. Without any, the line is left out.
    granted: Option<usize>,
}

pub struct Note {
    lines: Vec<Line>,
    room: usize,
}

impl Note {
    pub fn new() -> Note {
        Note { lines: Vec::new(), room: LIMIT - FRAME.len() }
    }

    /// Returns the line's number. It shows only once it is granted room.
    pub fn add(&mut self, lead: &str, quoted: &str) -> usize {
        self.lines.push(Line { lead: safe(lead), quoted: quoted.into(), granted: None });
        self.lines.len() - 1
    }

    /// Lets a line show up to so many bytes, as far as there is room.
    pub fn grant(&mut self, line: usize, most: usize) {
        let Line { lead, quoted, granted } = &mut self.lines[line];
        let held = granted.map_or(0, |bytes| lead.len() + bytes + 1);
        let Some(room) = (self.room + held).checked_sub(lead.len() + 1) else { return };
        let wanted = most.min(quoted.len());
        let bytes = wanted.min(room);
        if bytes >= wanted.min(SHORTEST) && granted.is_none_or(|before| before < bytes) {
            (*granted, self.room) = (Some(bytes), room - bytes);
        }
    }

    /// `None` without any line.
    pub fn finish(self) -> Option<String> {
        let shown = |line: Line| Some(line.lead + &shortened(&line.quoted, line.granted?));
        let lines = Vec::from_iter(self.lines.into_iter().filter_map(shown));
        if lines.is_empty() { None } else { Some(FRAME.replace("{lines}", &lines.join("\n"))) }
    }
}

/// On one line, so that no quoted text can pass for another line or for the frame.
fn safe(text: &str) -> String {
    defuse(&text::one_line(text))
}

/// Its start and its end, since a long request often closes with what it asks for.
fn shortened(text: &str, bytes: usize) -> String {
    // An earlier release may have stored it, which knew fewer secrets.
    let cleaned = |text: &str| safe(&squeeze(&redact::text(text)));
    let text = if text.len() > 2 * (bytes + MARGIN) {
        cleaned(first_bytes(text, bytes + MARGIN))
            + GAP
            + &cleaned(last_bytes(text, bytes + MARGIN))
    } else {
        cleaned(text)
    };
    if text.len() <= bytes {
        return text;
    }
    let Some(room) = bytes.checked_sub(GAP.len()) else { return first_bytes(&text, bytes).into() };
    let (start, end) = (first_bytes(&text, room - room / 3), last_bytes(&text, room / 3));
    let start =
        start.rsplit_once(' ').filter(|(_, cut)| cut.len() < 16).map_or(start, |(whole, _)| whole);
    let end = end.split_once(' ').filter(|(cut, _)| cut.len() < 16).map_or(end, |(_, whole)| whole);
    [start, GAP, end].concat()
}

fn last_bytes(text: &str, bytes: usize) -> &str {
    (text.len().saturating_sub(bytes)..text.len())
        .find_map(|start| text.get(start..))
        .unwrap_or_default()
}
