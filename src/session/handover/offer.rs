//! The session that the user has chosen to hand to a checkout's next one. Only its name is kept, so
//! that the note holds nothing that was erased since.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::env::{DAY, Env};
use crate::base::{fs, record, text};
use crate::memory::SessionInfo;

const FOLDER: &str = "handovers";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Offer {
    pub agent: String,
    pub session: String,
    at: i64,
    /// Some agents are briefed more than once before the first prompt.
    taken_by: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    offer: Option<Offer>,
}

impl Offer {
    /// It takes the place of an earlier one.
    pub fn make(env: &Env, checkout: &Path, info: &SessionInfo) -> Result<()> {
        fs::create_private_dir(&env.data_dir.join(FOLDER))?;
        let (agent, session) = (info.agent.clone(), info.id.clone());
        Offer { agent, session, at: env.now(), taken_by: None }.save(env, checkout)
    }

    /// The one of the past day that no other session has taken. One that cannot be read is none.
    pub(super) fn open_to(env: &Env, checkout: &Path, taker: Option<&str>) -> Option<Offer> {
        let offer = record::load::<Stored>(env, &file_name(checkout), VERSION).ok()?.offer?;
        let is_open = offer.taken_by.as_deref().is_none_or(|first| Some(first) == taker);
        if is_open && env.now() - offer.at <= DAY { Some(offer) } else { None }
    }

    pub(super) fn take(self, env: &Env, checkout: &Path, taker: Option<&str>) -> Result<()> {
        Offer { taken_by: Some(taker.unwrap_or_default().into()), ..self }.save(env, checkout)
    }

    fn save(self, env: &Env, checkout: &Path) -> Result<()> {
        record::save(env, &file_name(checkout), VERSION, &Stored { offer: Some(self) })
    }
}

fn file_name(checkout: &Path) -> String {
    format!("{FOLDER}/{}.json", text::sha256(checkout.as_os_str().as_encoded_bytes()))
}
