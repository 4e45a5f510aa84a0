//! Reading what was said out of an agent's transcript: all of it, or on from a bookmark.

mod learnings;
mod message;
mod notices;
mod rows;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agent::payload::{self, PAYLOAD_LIMIT, Payload};
use crate::agent::spec::{Hooks, Tags, Transcript};
use crate::base::env::Env;
use crate::base::text;

pub use message::{Message, MessageKind, fingerprints};
pub use rows::{RowKind, words_in};

/// How many bytes before a bookmark must be as they were. Some agents rewrite the file.
const LANDMARK: u64 = 256;

/// How far a transcript has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bookmark {
    pub path: PathBuf,
    offset: u64,
    landmark: String,
}

impl Bookmark {
    /// Past all that the file holds now. `None` if it is there but cannot be read.
    pub fn at_end(path: &Path) -> Option<Bookmark> {
        if !path.exists() {
            return Some(Bookmark { path: path.into(), ..Bookmark::default() });
        }
        let file = open(path).ok()?;
        let offset = file.metadata().ok()?.len();
        Some(Bookmark { path: path.into(), offset, landmark: landmark(&file, offset).ok()? })
    }

    pub fn is_at_start(&self) -> bool {
        self.offset == 0
    }
}

/// What a transcript has gained.
#[derive(Debug, Default)]
pub struct Delta {
    pub messages: Vec<Message>,
    /// The bookmark no longer fits, so the messages include old ones.
    pub rewritten: bool,
    pub compacted: bool,
    /// The file has been written up to the end of the turn.
    pub caught_up: bool,
    pub bookmark: Bookmark,
}

pub struct Reader<'a> {
    pub env: &'a Env,
    pub format: &'a Transcript,
    pub tags: &'a Tags,
}

impl<'a> Reader<'a> {
    /// `None` for an agent whose hooks have no transcript.
    pub fn of(env: &'a Env, hooks: &'a Hooks) -> Option<Reader<'a>> {
        Some(Reader { env, format: hooks.transcript.as_ref()?, tags: &hooks.tags })
    }

    /// What follows the bookmark, within the newest `window` bytes. A transcript that cannot be
    /// read has gained nothing.
    pub fn read_on(&self, path: &Path, since: &Bookmark, window: u64) -> Delta {
        let unread = || Delta {
            bookmark: Bookmark { path: path.into(), ..since.clone() },
            ..Delta::default()
        };
        self.try_read_on(path, since, window).unwrap_or_else(|_| unread())
    }

    fn try_read_on(&self, path: &Path, since: &Bookmark, window: u64) -> io::Result<Delta> {
        let file = open(path)?;
        let oldest = file.metadata()?.len().saturating_sub(window);
        let is_intact = landmark(&file, since.offset).is_ok_and(|found| found == since.landmark);
        let from = if is_intact { since.offset.max(oldest) } else { oldest };
        let mut delta = Delta { rewritten: !is_intact && since.offset > 0, ..Delta::default() };
        let kinds = RowKind::all_of(self.format);
        let offset = self.stream(&file, from, |row| self.add_row(row, &kinds, &mut delta))?;
        delta.bookmark = Bookmark { path: path.into(), offset, landmark: landmark(&file, offset)? };
        Ok(delta)
    }

    /// Visits each row from this offset on, with one in memory at a time, and returns where to read
    /// on. A line that is no JSON object, or larger than a payload may be, is passed over.
    fn stream(
        &self,
        mut file: &File,
        mut offset: u64,
        mut visit: impl FnMut(&Payload),
    ) -> io::Result<u64> {
        file.seek(SeekFrom::Start(offset))?;
        let (mut lines, mut line) = (BufReader::new(file), Vec::new());
        while lines.by_ref().take(PAYLOAD_LIMIT + 1).read_until(b'\n', &mut line)? > 0 {
            match payload::parse(&line) {
                Ok(row) => visit(&Payload::new(self.env, &row)),
                Err(_) if line.ends_with(b"\n") => {}
                Err(_) if line.len() as u64 > PAYLOAD_LIMIT => {
                    offset += lines.skip_until(b'\n')? as u64;
                }
                // The agent is still writing this line.
                Err(_) => break,
            }
            offset += line.len() as u64;
            line.clear();
        }
        Ok(offset)
    }

    fn add_row(&self, row: &Payload, kinds: &[RowKind], delta: &mut Delta) {
        for (kind, words) in words_in(row, kinds) {
            let message = Message::new(kind.kind, &words, self.tags);
            delta.messages.extend(message.map(|message| message.with_aside(kind.is_aside)));
            // What showed the end of an earlier turn says nothing of this one.
            delta.caught_up = false;
        }
        delta.compacted |= row.shows(&self.format.compacted);
        delta.caught_up |= row.shows(&self.format.caught_up);
    }
}

/// All that was said within a transcript's newest `window` bytes.
pub fn whole(env: &Env, hooks: &Hooks, path: Option<&Path>, window: u64) -> Vec<Message> {
    let Some((reader, path)) = Reader::of(env, hooks).zip(path) else { return Vec::new() };
    reader.read_on(path, &Bookmark::default(), window).messages
}

/// A pipe or a device is an error, not a wait.
pub fn open(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    File::open(path)
}

fn landmark(mut file: &File, offset: u64) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(LANDMARK as usize);
    file.seek(SeekFrom::Start(offset.saturating_sub(LANDMARK)))?;
    file.take(offset.min(LANDMARK)).read_to_end(&mut bytes)?;
    Ok(text::sha256(&bytes))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::agent::payload::tests::seeded;
    use crate::base::env::Os;

    /// What is read as the file takes each of these contents in turn.
    fn read(versions: &[&[u8]], window: u64) -> Vec<String> {
        let home = tempfile::tempdir().unwrap();
        let (env, path) = (Env::bare(Os::Linux, home.path()), home.path().join("transcript"));
        let format = r#"user = { when = { "/t" = { set = true } }, text = "/t" }"#;
        let format = toml_edit::de::from_str(format).unwrap();
        let reader = Reader { env: &env, format: &format, tags: &Tags::default() };
        let (mut bookmark, mut texts) = (Bookmark::default(), Vec::new());
        for version in versions {
            std::fs::write(&path, version).unwrap();
            let delta = reader.read_on(&path, &bookmark, window);
            texts.extend(delta.messages.into_iter().map(|message| message.text));
            bookmark = delta.bookmark;
        }
        texts
    }

    #[test]
    fn a_rewritten_file_is_read_again() {
        let versions: [&[u8]; 3] =
            [b"{\"t\":\"one\"}\n", b"{\"t\":\"uno\"}\n{\"t\":\"dos\"}\n", b"{\"t\":\"1\"}"];
        assert_eq!(read(&versions, 999), ["one", "uno", "dos", "1"]);
    }

    #[test]
    fn nothing_older_than_the_window_is_read() {
        assert_eq!(read(&[b"{\"t\":\"one\"}\n{\"t\":\"two\"}\n"], 16), ["two"]);
    }

    #[test]
    fn a_whole_file_is_read_past_a_row_that_is_too_large() {
        let huge = "x".repeat(PAYLOAD_LIMIT as usize);
        let file = ["one", &huge, "two"].map(|text| format!("{{\"t\":\"{text}\"}}\n")).concat();
        assert_eq!(read(&[file.as_bytes(), file.as_bytes()], u64::MAX), ["one", "two"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_growing_file_gives_each_row_once_among_any_junk(
            rows in prop::collection::vec(("[a-zé]{1,9}", prop::collection::vec(any::<u8>(), 0..40)), 0..8),
            cut in any::<prop::sample::Index>(),
        ) {
            let line = |(text, junk): &(String, Vec<u8>)| [format!("{{\"t\":\"{text}\"}}\n").as_bytes(), junk, b"\n"].concat();
            let file: Vec<u8> = rows.iter().flat_map(line).collect();
            let texts: Vec<_> = rows.into_iter().map(|(text, _)| text).collect();
            prop_assert_eq!(read(&[&file[..cut.index(file.len() + 1)], &file, &file], 999), texts);
        }
    }
}
