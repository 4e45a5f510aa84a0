//! The note that tells a new session where the last one stopped.

mod account;
mod note;
mod offer;

use anyhow::Result;

use super::sessions::Sessions;
use crate::agent::spec::Registry;
use crate::base::config::Config;
use crate::base::env::{DAY, Env};
use crate::base::text::{self, clip};
use crate::memory::{ProjectMemory, SessionInfo, Time};
use crate::project::{Place, Project};
use account::Account;
use note::Note;
pub use offer::Offer;

/// In bytes: the request in another session's line.
const LINE: usize = 100;
const CHOSEN: &str = "The user has chosen to hand over a session of";
const HOUR: i64 = 3600;
const MOST_LINES: usize = 3;
/// How many of the day's sessions are searched for this checkout's last.
const MOST_SESSIONS: usize = 50;

pub struct Handover {
    pub text: String,
    /// The session that it tells of in full.
    pub from: Option<SessionInfo>,
}

/// Whom a hand-over is for.
pub struct Newcomer<'a> {
    pub project: &'a Project,
    pub agent: &'a str,
    /// `None` for a tool call, which may come from any of the agent's open sessions.
    pub session: Option<&'a str>,
}

impl Newcomer<'_> {
    fn may_be(&self, info: &SessionInfo) -> bool {
        match self.session {
            Some(id) => info.agent == self.agent && info.id == id,
            None => info.agent == self.agent && !info.is_closed,
        }
    }

    /// The session that the user has chosen for it, unless that was deleted since.
    fn take_offer(&self, env: &Env, sessions: &Sessions) -> Result<Option<SessionInfo>> {
        let tree = &self.project.place.tree;
        let Some(offer) = Offer::open_to(env, tree, self.session) else { return Ok(None) };
        let is_offered = |info: &SessionInfo| info.agent == offer.agent && info.id == offer.session;
        let offered =
            sessions.all()?.into_iter().find(|info| is_offered(info) && !self.may_be(info));
        if offered.is_some() {
            // Where nothing can be written, the session after this one is told as well.
            let _ = offer.take(env, tree, self.session);
        }
        Ok(offered)
    }

    /// Whether the checkout's last session is worth more than a line.
    fn may_continue(&self, last: &SessionInfo, now: Time) -> bool {
        let is_fresh = now.0 - last.status.active_at.0 <= HOUR;
        !last.status.finished || (last.agent != self.agent && is_fresh)
    }
}

impl Handover {
    /// `None` if it is switched off, or none is offered and no other said anything within a day.
    pub fn to(
        newcomer: &Newcomer,
        env: &Env,
        config: &Config,
        memory: &ProjectMemory,
    ) -> Result<Option<Handover>> {
        if !config.handover || !config.history_enabled {
            return Ok(None);
        }
        let (now, place) = (memory.store.now(), &newcomer.project.place);
        let sessions = Sessions::read(env, memory)?;
        let mut recent = sessions.with_turns(Time(now.0 - DAY), MOST_SESSIONS)?;
        recent.retain(|info| !newcomer.may_be(info));
        let last = recent.iter().find(|info| info.ran_in(&place.tree));
        let (from, lead) = match newcomer.take_offer(env, &sessions)? {
            Some(offered) => (Some(offered), CHOSEN),
            None => (
                last.filter(|last| newcomer.may_continue(last, now)).cloned(),
                "The last session here was of",
            ),
        };
        recent.retain(|info| {
            from.as_ref().is_none_or(|from| (&from.agent, &from.id) != (&info.agent, &info.id))
        });

        let mut note = Note::new();
        let add_account = |info| account(&mut note, env, &sessions, info, lead, Some(place));
        let account = from.as_ref().map(add_account).transpose()?;
        let mut others = Vec::new();
        for info in recent.iter().take(MOST_LINES) {
            let Some(request) = sessions.first_request(info)? else { continue };
            let elsewhere = info.status.checkout.is_some() && !info.ran_in(&place.tree);
            let place = if elsewhere { ", in another checkout" } else { "" };
            let state = if info.status.finished { "" } else { ", unfinished" };
            let lead = format!("Recent session of {}{place}{state}: ", who_and_when(env, info));
            others.push(note.add(&lead, &request));
        }
        others.into_iter().for_each(|line| note.grant(line, LINE));
        account.into_iter().for_each(|account| account.share_out(&mut note));
        Ok(note.finish().map(|text| Handover { text, from }))
    }

    /// The note on a session that the user has chosen. `place` is any checkout of its project.
    pub fn of(
        env: &Env,
        sessions: &Sessions,
        info: &SessionInfo,
        place: Option<&Place>,
    ) -> Result<String> {
        let mut note = Note::new();
        account(&mut note, env, sessions, info, CHOSEN, place)?.share_out(&mut note);
        Ok(note.finish().unwrap_or_default())
    }
}

fn account(
    note: &mut Note,
    env: &Env,
    sessions: &Sessions,
    info: &SessionInfo,
    lead: &str,
    place: Option<&Place>,
) -> Result<Account> {
    let mut opening = format!("{lead} {}", who_and_when(env, info));
    let mut checkout = place.cloned();
    if let Some(place) = place.filter(|place| !info.ran_in(&place.tree)) {
        checkout = place.checkouts().into_iter().find(|other| info.ran_in(&other.tree));
        opening.extend(
            checkout.iter().map(|other| format!(", in {}", clip(&env.show(&other.tree), 100))),
        );
    }
    Account::add_to(note, sessions, info, &opening, checkout.as_ref())
}

/// `Codex, 5 minutes ago, on branch main`.
fn who_and_when(env: &Env, info: &SessionInfo) -> String {
    let name = clip(&Registry::name_of(env, &info.agent), 30);
    let ago = text::ago(env.now() - info.status.active_at.0);
    match &info.status.branch {
        Some(branch) => format!("{name}, {ago}, on branch {}", clip(branch, 50)),
        None => format!("{name}, {ago}"),
    }
}
