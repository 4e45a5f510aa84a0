//! Writing in commits so short, and so far apart, that no hook waits for long.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::memory::Change;

const LONGEST_WRITE: Duration = Duration::from_millis(60);
/// In its first 100 ms, SQLite waits for a lock in naps of up to 25 ms.
const PAUSE: Duration = Duration::from_millis(26);

#[derive(Default)]
pub struct Pace {
    last_commit: Option<Instant>,
}

impl Pace {
    pub fn write_each<'a, T>(
        &mut self,
        change: &Change,
        items: &'a [T],
        mut write: impl FnMut(&'a T) -> Result<()>,
    ) -> Result<()> {
        let mut items = items.iter();
        while items.len() > 0 {
            if let Some(last) = self.last_commit {
                std::thread::sleep(PAUSE.saturating_sub(last.elapsed()));
            }
            change.commit(|| {
                let start = Instant::now();
                for item in items.by_ref() {
                    write(item)?;
                    if start.elapsed() >= LONGEST_WRITE {
                        break;
                    }
                }
                Ok(())
            })?;
            self.last_commit = Some(Instant::now());
        }
        Ok(())
    }
}
