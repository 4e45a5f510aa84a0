use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::arguments::agent_names;
use super::display::fit;
use super::project_store::{Common, Intent};
use super::session_report::SessionReport;
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::ui::{self, ACCENT, DIM, paint};
use crate::memory::{SessionInfo, Time};
use crate::session::{Handover, Offer, Sessions};

/// List the agents' sessions, show what mnemo did in one, or hand one over
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = "Examples:\n  mnemo sessions --agent codex\n  mnemo sessions show")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Action>,
    /// Only this agent's, by id or alias
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Show at most this many
    #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show what was said in a session, what mnemo gave it and why, and what it saved
    #[command(after_help = "Example:\n  mnemo sessions show 01a2ab27")]
    Show {
        /// The session's id, or its start [default: the last session]
        id: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Print a session's hand-over, and give it to the next session in this checkout
    #[command(after_help = "Example:\n  mnemo sessions handover 01a2ab27")]
    Handover {
        /// The session's id, or its start [default: this checkout's last session with any words]
        id: Option<String>,
        #[command(flatten)]
        common: Common,
    },
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    match &args.command {
        Some(Action::Show { id, common }) => show(env, id.as_deref(), common),
        Some(Action::Handover { id, common }) => hand_over(env, id.as_deref(), common),
        None => list(env, &args),
    }
}

fn show(env: &Env, id: Option<&str>, common: &Common) -> Result<()> {
    let project = common.open(env, Intent::Read)?;
    let sessions = Sessions::read(env, &project)?;
    let info = match id {
        Some(id) => sessions.find(id)?,
        None => sessions.all()?.into_iter().next().with_context(|| {
            Problem::new("this project has had no session yet", "start an agent here")
        })?,
    };
    let report = SessionReport::of(&sessions, &project, info)?;
    if common.json {
        return ui::json(&report);
    }
    report.say(env);
    Ok(())
}

fn hand_over(env: &Env, id: Option<&str>, common: &Common) -> Result<()> {
    let project = common.open(env, Intent::Read)?;
    let sessions = Sessions::read(env, &project)?;
    let spoken = sessions.with_turns(Time(project.store.history_cutoff()?), usize::MAX)?;
    let chosen = match id.map(|id| sessions.find(id)).transpose()? {
        Some(named) => spoken.iter().find(|info| info.id == named.id),
        None => project
            .tree()
            .and_then(|tree| spoken.iter().find(|info| info.ran_in(tree)))
            .or(spoken.first()),
    };
    let info = chosen.with_context(|| {
        Problem::new(
            "there are no words to hand over",
            "find a session with turns with `mnemo sessions`",
        )
    })?;
    let (text, config) = (Handover::of(env, &sessions, info, project.place())?, Config::load(env)?);
    let is_on = config.handover && config.history_enabled;
    let checkout = if is_on { project.tree() } else { None };
    checkout.map_or(Ok(()), |checkout| Offer::make(env, checkout, info))?;
    if common.json {
        return ui::json(
            &json!({"agent": info.agent, "id": info.id, "text": text, "given_in": checkout}),
        );
    }
    say!("{}", text.trim_end());
    match checkout {
        Some(checkout) => remark!(
            "The next session that starts in {} within a day gets this.",
            env.show(checkout)
        ),
        None if is_on => remark!("No checkout of this project is known, so no session gets this."),
        None => {
            remark!("No session gets this while `context.handover` or `history.enabled` is false.")
        }
    }
    Ok(())
}

fn list(env: &Env, args: &Args) -> Result<()> {
    let project = args.common.open(env, Intent::Read)?;
    let sessions = Sessions::read(env, &project)?;
    let mut all = sessions.all()?;
    if let Some((id, _)) = args.agent.clone().map(|name| agent_names(env, name)) {
        all.retain(|info| info.agent == id);
    }
    let mut rows = Vec::new();
    for info in all.iter().take(args.limit) {
        rows.push((info, sessions.turns(info)?.len(), sessions.first_request(info)?));
    }
    if args.common.json {
        return ui::json(&Vec::from_iter(rows.iter().map(|row| to_json(row.0, row.1, &row.2))));
    }
    for (info, turns, request) in rows {
        let SessionInfo { agent, id, status, .. } = info;
        let lead = format!("{agent}, {}", text::ago(env.now() - status.active_at.0));
        let facts = info.describe(lead, Some(text::count(turns, "turn", "turns")));
        say!("{}", paint(ACCENT, text::one_line(id)));
        say!("    {}", paint(DIM, fit(&facts, ui::width() - 4)));
        if let Some(request) = request {
            say!("    {}", fit(&text::squeeze(&request), ui::width() - 4));
        }
    }
    if all.len() > args.limit {
        remark!("There are more; raise --limit to see them.");
    } else if all.is_empty() {
        remark!("No sessions to list. If an agent has worked here, `mnemo doctor` says why.");
    }
    Ok(())
}

fn to_json(info: &SessionInfo, turns: usize, first_request: &Option<String>) -> Value {
    let mut fields = json!(info);
    fields["turns"] = json!(turns);
    fields["first_request"] = json!(first_request);
    fields
}
