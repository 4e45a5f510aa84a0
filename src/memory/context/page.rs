//! Memories as framed lines within a budget. Each starts as its title, and is opened if there is room.

use std::collections::HashSet;

use crate::base::text::{self, clip};
use crate::memory::{Memory, MemoryId, MemoryKind, defuse};

const FRAME_START: &str = "<mnemo-memory>";
const FRAME_END: &str = "</mnemo-memory>";
/// Kept free for the line that counts what was left out.
const RESERVE: usize = 80;
/// In characters.
const TITLE: usize = 120;
const LABELS: usize = 240;
const SHORTEST_OPENING: usize = 40;
/// What stands for the title of a summary or a captured memory, which have none of their own.
const UNTITLED: usize = 200;
/// An opening that cuts nothing.
pub const FULL: usize = usize::MAX;

/// A block stays within both.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub chars: usize,
    pub bytes: usize,
}

impl Budget {
    pub fn chars(chars: usize) -> Budget {
        Budget { chars, bytes: usize::MAX }
    }

    fn after(self, text: &str) -> Option<Budget> {
        let chars = self.chars.checked_sub(text.chars().count())?;
        Some(Budget { chars, bytes: self.bytes.checked_sub(text.len())? })
    }

    fn before(self, text: &str) -> Budget {
        Budget { chars: self.chars + text.chars().count(), bytes: self.bytes + text.len() }
    }
}

#[derive(Debug, serde::Serialize)]
pub struct Block {
    /// Whole lines, from `FRAME_START` to `FRAME_END`. Empty if even those are over the budget.
    pub text: String,
    /// The memories that it names.
    pub ids: Vec<MemoryId>,
    /// Those of them whose whole text it has.
    #[serde(skip)]
    pub in_full: Vec<MemoryId>,
    pub omitted: usize,
}

pub struct Page {
    introduction: &'static str,
    lines: Vec<Line>,
    ids: HashSet<MemoryId>,
    /// `None` if the frame itself does not fit.
    room: Option<Budget>,
    /// How much of that the team's memories may take.
    team_room: Budget,
}

/// Values for `room` and `team_room`.
type Rooms = (Option<Budget>, Budget);

struct Line {
    memory: Memory,
    text: String,
    /// How many characters of the content it may show.
    opening: usize,
}

impl Page {
    pub fn new(introduction: &'static str, budget: Budget) -> Page {
        let room = budget.after(&framed(&format!("{introduction}\n{:RESERVE$}", "")));
        Page { introduction, lines: Vec::new(), ids: HashSet::new(), room, team_room: budget }
    }

    /// From now on, the team's memories get at most half of the room that is left.
    pub fn halve_for_team(&mut self) {
        let (room, team) = (self.room.unwrap_or(self.team_room), self.team_room);
        self.team_room =
            Budget { chars: team.chars.min(room.chars / 2), bytes: team.bytes.min(room.bytes / 2) };
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn holds(&self, id: MemoryId) -> bool {
        self.ids.contains(&id)
    }

    pub fn memory(&self, line: usize) -> &Memory {
        &self.lines[line].memory
    }

    /// Whether its title fitted.
    pub fn add(&mut self, memory: Memory) -> bool {
        let is_titled = matches!(memory.kind, MemoryKind::Saved | MemoryKind::Shared);
        for opening in shrinking(if is_titled { 0 } else { UNTITLED }) {
            let text = entry(&memory, opening);
            if let Some(rooms) = self.rooms_after(&memory, "", &text) {
                (self.room, self.team_room) = rooms;
                self.ids.insert(memory.id);
                self.lines.push(Line { memory, text, opening });
                return true;
            }
        }
        false
    }

    pub fn fits(&self, line: usize, opening: usize) -> bool {
        self.reworded(line, opening).is_some()
    }

    /// Shows up to so many characters of a line's memory, or fewer if they do not fit.
    pub fn open(&mut self, line: usize, longest: usize) {
        let Line { memory, opening: shown, .. } = &self.lines[line];
        let least = memory.content.chars().take(longest.min(SHORTEST_OPENING)).count();
        let room = if memory.kind == MemoryKind::Shared { Some(self.team_room) } else { self.room };
        if room.into_iter().chain(self.room).any(|room| room.chars < least) {
            return;
        }
        let length = memory.content.chars().take(longest).count();
        // Escapes can make a text longer, so the first try leaves it all the length allowed.
        let openings = std::iter::once(longest).chain(shrinking(length).skip(1));
        let fitting = openings
            .take_while(|opening| opening > shown)
            .find_map(|opening| Some((opening, self.reworded(line, opening)?)));
        if let Some((opening, (text, rooms))) = fitting {
            (self.room, self.team_room) = rooms;
            (self.lines[line].text, self.lines[line].opening) = (text, opening);
        }
    }

    /// The line with this opening, and the room that would be left.
    fn reworded(&self, line: usize, opening: usize) -> Option<(String, Rooms)> {
        let Line { memory, text, .. } = &self.lines[line];
        let longer = entry(memory, opening);
        let rooms = self.rooms_after(memory, text, &longer)?;
        Some((longer, rooms))
    }

    /// What is left once a memory's new line takes the place of its old one, if it fits.
    fn rooms_after(&self, memory: &Memory, old: &str, new: &str) -> Option<Rooms> {
        let after = |room: Budget| room.before(old).after(new);
        let is_shared = memory.kind == MemoryKind::Shared;
        let team_room = if is_shared { after(self.team_room)? } else { self.team_room };
        Some((Some(after(self.room?)?), team_room))
    }

    pub fn sort_from<K: Ord>(&mut self, first: usize, key: impl Fn(&Memory) -> K) {
        self.lines[first..].sort_by_cached_key(|line| key(&line.memory));
    }

    /// `all` is how many memories it could have shown.
    pub fn finish(self, all: usize) -> Block {
        let omitted = all.saturating_sub(self.len());
        let lines: String = self.lines.iter().map(|line| line.text.as_str()).collect();
        let introduction = self.introduction;
        let body = match omitted {
            0 if lines.is_empty() => "Nothing is recorded yet.\n".into(),
            0 => format!("{introduction}\n{lines}"),
            n => format!(
                "{introduction}\n{lines}\
                 {n} more omitted: use mem_search, and mem_get_observation for full text.\n"
            ),
        };
        let text = self.room.map(|_| framed(&body));
        let is_full = |line: &&Line| line.memory.content.chars().nth(line.opening).is_none();
        Block {
            text: text.unwrap_or_default(),
            ids: self.lines.iter().map(|line| line.memory.id).collect(),
            in_full: self.lines.iter().filter(is_full).map(|line| line.memory.id).collect(),
            omitted,
        }
    }
}

fn framed(lines: &str) -> String {
    format!("{FRAME_START}\n{lines}{FRAME_END}\n")
}

fn shrinking(longest: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(longest), |length| {
        Some(length * 3 / 4).filter(|shorter| *shorter >= SHORTEST_OPENING)
    })
}

/// One line, so that no memory can pass for another or for the frame.
fn entry(memory: &Memory, opening: usize) -> String {
    let shown = |text: &str, limit: usize| {
        let start = text::first_bytes(text, limit.saturating_mul(8));
        clip(&memory.inline(start), limit)
    };
    let content = shown(&memory.content, opening);
    let title = shown(&memory.title, TITLE);
    let text = match memory.kind {
        _ if content.is_empty() || title == content => title,
        // Its title is only the start of its content.
        MemoryKind::Captured => content,
        _ => format!("{title}: {content}"),
    };
    let (date, labels) = (memory.updated_at.date(), shown(&memory.labels(), LABELS));
    defuse(&format!("- #{} ({date}, {labels}) {text}\n", memory.id))
}
