//! What hooks know of a conversation that an import finds in the agent's files.

use std::time::Duration;

use super::state_file;
use crate::base::env::Env;
use crate::memory::Session;

/// An open turn that has been quiet for longer will get no more events.
const LONGEST_TURN: Duration = Duration::from_secs(3600);

pub fn is_in_a_turn(env: &Env, session: &Session) -> bool {
    let path = state_file::path(env, session);
    let age = path.metadata().and_then(|file| file.modified()).map(|time| time.elapsed());
    age.is_ok_and(|age| age.unwrap_or_default() < LONGEST_TURN)
        && state_file::peek(&path).is_some_and(|state| state.capture.turn.open)
}
