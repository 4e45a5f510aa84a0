use std::io::IsTerminal;

use anyhow::Result;
use serde_json::{Value, json};

use super::project_store::{Common, Intent, change};
use super::{arguments, display, edit, share};
use crate::base::env::Env;
use crate::base::problem;
use crate::base::text::{self, clip, squeeze};
use crate::cli::change::Consent;
use crate::cli::prompt;
use crate::cli::ui::{self, Exit, WARN};
use crate::memory::{Doubt, Memory, MemoryId, Origin, ProjectMemory};

/// How many characters of a memory are shown.
const OPENING: usize = 600;

/// Go through the stale, alike and captured memories
#[derive(clap::Args)]
#[command(
    after_help = "On a terminal, one key settles each. Elsewhere, or with --yes, it lists them.

Example:
  mnemo review"
)]
pub struct Args {
    /// Keep these memories as they are, and ask nothing
    #[arg(long, value_name = "ID", num_args = 1.., value_parser = arguments::id)]
    keep: Vec<MemoryId>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(env: &Env, Args { keep, common, consent }: Args) -> Result<()> {
    let has_terminal = ui::is_interactive() && std::io::stdout().is_terminal();
    let asks = has_terminal && !common.json && !consent.yes;
    let intent = if asks || !keep.is_empty() { Intent::Change } else { Intent::Read };
    let project = common.open(env, intent)?;
    let review = Review { env, project: &project };
    if !keep.is_empty() {
        return review.keep_all(&keep, &common);
    }
    let doubts = project.doubts()?;
    if common.json {
        return ui::json(&doubts.iter().map(to_json).collect::<Vec<_>>());
    }
    if doubts.is_empty() {
        say!("Nothing needs a review.");
    } else if asks {
        review.walk(&doubts)?;
    } else {
        for (memory, doubt) in &doubts {
            say_doubt(memory, doubt);
            say!();
        }
        remark!("Settle each with `mnemo review --keep`, `edit`, `pin`, `share` or `forget`.");
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Review<'a> {
    env: &'a Env,
    project: &'a ProjectMemory,
}

impl Review<'_> {
    fn keep_all(&self, ids: &[MemoryId], common: &Common) -> Result<()> {
        for &id in ids {
            self.project.get_live(id)?;
        }
        let kept = ids.iter().map(|&id| self.keep(id)).collect::<Result<Vec<_>>>()?;
        if common.json {
            return display::say_json(&kept);
        }
        kept.iter().try_for_each(|memory| display::report(common, "Kept", memory))
    }

    /// Each answer is stored at once, so quitting loses nothing.
    fn walk(&self, doubts: &[(Memory, Doubt)]) -> Result<()> {
        let mut left = doubts.len();
        for (number, (memory, doubt)) in (1..).zip(doubts) {
            let other = match doubt {
                // To forget one of the team's would delete its file.
                Doubt::Alike(other) if other.standing.team_file.is_none() => Some(other.id),
                _ => None,
            };
            // An earlier answer may have retired one of them.
            let is_live = |id| self.project.get_live(id).is_ok();
            if !is_live(memory.id) || !other.is_none_or(is_live) {
                left -= 1;
                continue;
            }
            say_doubt(memory, doubt);
            match self.settle(memory, other, &format!("{number}/{}", doubts.len())) {
                Ok(is_settled) => left -= usize::from(is_settled),
                Err(error) if matches!(error.downcast_ref(), Some(Exit::Cancelled)) => break,
                Err(error) => return Err(error),
            }
        }
        say!("{} left to review.", text::count(left, "memory is", "memories are"));
        Ok(())
    }

    /// Returns false if it is skipped.
    fn settle(&self, memory: &Memory, other: Option<MemoryId>, progress: &str) -> Result<bool> {
        let (Review { env, project }, id) = (*self, memory.id);
        let forget = |id| change(project, |change| change.forget(id, false, &Origin::person()));
        let (choice, keys) = match other {
            Some(other) => (format!("forget [o]lder #{other}, "), "skepfqto"),
            None => (String::new(), "skepfqt"),
        };
        let question = format!(
            "{progress} [k]eep, [e]dit, [p]in, [f]orget, share with [t]eam, {choice}[s]kip, [q]uit"
        );
        match (prompt::key_for(&question, keys)?, other) {
            ('k', _) => {}
            ('e', _) => {
                let new = edit::in_editor(env, project, memory)?;
                if (new.id, new.revision) == (id, memory.revision) {
                    return Ok(false);
                }
                return self.keep(new.id).map(|_| true);
            }
            ('p', _) => {
                change(project, |change| change.pin(id, true))?;
            }
            ('o', Some(other)) => {
                forget(other)?;
            }
            ('t', _) => {
                let shared = share::share_one(project, id);
                let shared = shared.inspect_err(|error| ui::warn(&problem::explain(error)));
                return Ok(shared.inspect(share::say_shared).is_ok());
            }
            ('f', _) => return forget(id).map(|_| true),
            ('q', _) => return Err(Exit::Cancelled.into()),
            _ => return Ok(false),
        }
        self.keep(id).map(|_| true)
    }

    fn keep(&self, id: MemoryId) -> Result<Memory> {
        change(self.project, |change| change.keep(id))
    }
}

fn say_doubt(memory: &Memory, doubt: &Doubt) {
    let say_memory = |memory: &Memory| {
        say!("{}", display::heading(memory));
        say!("{}", display::indented(&clip(&squeeze(&memory.content), OPENING)));
    };
    say_memory(memory);
    say!("{}", ui::paint(WARN, display::indented(&reason(memory, doubt))));
    if let Doubt::Alike(other) | Doubt::Correction(other) = doubt {
        say_memory(other);
    }
}

fn reason(memory: &Memory, doubt: &Doubt) -> String {
    match doubt {
        Doubt::Correction(other) => format!("Sharing it would put it in place of #{}:", other.id),
        Doubt::GoneFile => format!("It cites what is gone: {}.", memory.standing.gone.join(", ")),
        Doubt::IdleBranch => "Its branch is not known to be merged. Keep it if it was.".into(),
        Doubt::Alike(other) => format!("It is close to #{}:", other.id),
        Doubt::Captured => "A hook captured it from a reply.".into(),
    }
}

fn to_json((memory, doubt): &(Memory, Doubt)) -> Value {
    let mut json = display::to_json(memory);
    json["reason"] = doubt.name().into();
    if let Doubt::Alike(other) = doubt {
        json["alike"] = json!([{ "id": other.id, "title": other.title }]);
    }
    json
}
