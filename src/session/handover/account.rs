//! What is told of one session. The user's words get room first, then the plan that they agreed to.

use anyhow::Result;

use super::note::Note;
use crate::base::text::first_bytes;
use crate::memory::{Role, SessionInfo};
use crate::project::{Commits, Place};
use crate::session::sessions::{Sessions, Words};

/// How many of each speaker's last turns are looked at, and how many replies are shown.
const MOST_TURNS: usize = 40;
const MOST_REPLIES: usize = 6;
const MOST_FILES: usize = 50;
/// In bytes, for some 5,000 files. A session's start has no time to look at more.
const LARGEST_INDEX: u64 = 512 * 1024;

/// The numbers of its lines in the note.
pub struct Account {
    /// The first and the latest, and then the others from the newest back.
    requests: Vec<usize>,
    /// From the newest back.
    replies: Vec<usize>,
    /// The replies that most likely hold the plan.
    plans: Vec<usize>,
    summary: Option<usize>,
    files: Vec<usize>,
}

impl Account {
    /// Adds its lines, and grants room to those that must be there. `checkout` is where it ran.
    pub fn add_to(
        note: &mut Note,
        sessions: &Sessions,
        info: &SessionInfo,
        opening: &str,
        checkout: Option<&Place>,
    ) -> Result<Account> {
        let unfinished = "did not finish: it was interrupted, or is still running";
        let state = if info.status.finished { "finished" } else { unfinished };
        let opening = note.add(&format!("{opening}. Its last turn {state}."), "");
        let summary =
            sessions.summary(info)?.map(|summary| note.add("Its summary: ", &summary.content));
        let (requests, replies, plans, files) = Default::default();
        let mut account = Account { requests, replies, plans, summary, files };
        account.add_turns(
            note,
            sessions.first_request(info)?,
            sessions.last_turns(info, MOST_TURNS)?,
        );

        let lists = [
            ("Files edited: ", sessions.edited_files(info)?),
            ("Uncommitted in git now: ", checkout.map(changed_files).unwrap_or_default()),
        ];
        for (lead, files) in lists.into_iter().filter(|(_, files)| !files.is_empty()) {
            let (shown, more) = files.split_at(files.len().min(MOST_FILES));
            let more =
                if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
            account.files.push(note.add(lead, &(shown.join(", ") + &more)));
        }
        let closing =
            note.add("For all its turns, call mem_search with history and session ", &info.id);
        [opening, closing].into_iter().for_each(|line| note.grant(line, usize::MAX));
        Ok(account)
    }

    fn add_turns(&mut self, note: &mut Note, first: Option<String>, mut turns: Vec<Words>) {
        let is_request = |turn: &Words| turn.role == Role::User;
        let opening = turns.iter().position(is_request);
        if let Some(at) = opening.filter(|&at| Some(&turns[at].content) == first.as_ref()) {
            turns.remove(at);
        }
        let first = first.map(|first| note.add("First request: ", &first));
        let mut candidates = Vec::new();
        let last_reply = turns.iter().rposition(|turn| !is_request(turn));
        for (at, turn) in turns.iter().enumerate() {
            if is_request(turn) {
                self.requests.insert(0, note.add("User: ", &turn.content));
                continue;
            }
            let line = note.add(
                if Some(at) == last_reply { "Last reply: " } else { "Reply: " },
                &turn.content,
            );
            self.replies.insert(0, line);
            if Some(at) != last_reply {
                let steps = sets_out_steps(&turn.content);
                let is_answered = turns.get(at + 1).is_some_and(is_request);
                candidates.push((steps, is_answered, turn.content.len(), line));
            }
        }
        self.requests.splice(..0, first);
        let agreed = candidates.iter().rfind(|&&(steps, is_answered, ..)| steps && is_answered);
        // A plan that was approved in a dialog has no turn for an answer.
        let fullest = candidates.iter().max_by_key(|&&(steps, _, bytes, _)| (steps, bytes));
        self.plans.extend(agreed.into_iter().chain(fullest).map(|&(.., line)| line));
    }

    /// The numbers are bytes for each line. What matters most comes first, and is filled out later.
    pub fn share_out(&self, note: &mut Note) {
        let first = |lines: &[usize], count: usize| lines[..lines.len().min(count)].to_vec();
        let summary = Vec::from_iter(self.summary);
        let rounds = [
            (first(&self.requests, 2), 400),
            (first(&self.replies, 1), 300),
            (self.plans.clone(), 400),
            (summary.clone(), 400),
            (self.files.clone(), 200),
            (self.requests.clone(), 300),
            (self.requests.clone(), 700),
            (self.plans.clone(), 1200),
            (summary, 1200),
            (first(&self.replies, MOST_REPLIES), 200),
            (self.requests.clone(), 2000),
            (self.files.clone(), 600),
            (first(&self.replies, MOST_REPLIES), 1200),
        ];
        for (lines, bytes) in rounds {
            lines.into_iter().for_each(|line| note.grant(line, bytes));
        }
    }
}

/// Whether it opens by speaking of a plan, or counts steps.
fn sets_out_steps(reply: &str) -> bool {
    let mut words = first_bytes(reply, 100).split(|c: char| !c.is_alphabetic());
    let has_step = |marks: [&str; 2]| {
        first_bytes(reply, 4000).split_whitespace().any(|word| marks.contains(&word))
    };
    words.any(|word| word.eq_ignore_ascii_case("plan"))
        || (has_step(["1.", "1)"]) && has_step(["2.", "2)"]))
}

fn changed_files(place: &Place) -> Vec<String> {
    let listed = || Commits::of(place)?.changed_files(place.head().commit.as_deref());
    let files = if place.index_size() <= LARGEST_INDEX { listed() } else { None };
    match files {
        None if place.tree.join(".git").exists() => vec!["run `git status` to see".into()],
        files => files.unwrap_or_default(),
    }
}
