//! `mnemo addons`: the plan for a refresh, by part and agent.

use anstyle::Style;
use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::choose;
use crate::cli::mode::Mode;
use crate::cli::ui::{self, BAD, BOLD, DIM, GOOD, WARN, hang, paint};
use crate::package::Part;
use crate::wiring::accounts::{Account, Accounts};
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::{Plan, Record, Scope, State};

/// Show which agent has which of your add-ons, and why one cannot
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mnemo addons\n  mnemo addons command:ship")]
pub struct Args {
    /// Explain this one, as NAME or KIND:NAME
    name: Option<String>,
    #[command(flatten)]
    mode: Mode,
}

type Row<'a> = (&'a Part, Vec<Account<'a>>);

pub fn run(env: &Env, args: Args) -> Result<()> {
    let (registry, record) = (choose::registry(env), Record::load(env)?);
    let setup = Setup::new(env, &registry, Scope::User, &record);
    let (request, addons) = (setup.refresh(None, &ChoiceFlags::for_addons())?, setup.addons());
    let plan = Plan::new(record.clone(), request);
    let agents =
        Vec::from_iter(plan.goals.iter().filter_map(|goal| goal.install.owner.agent.as_deref()));
    let accounts = Accounts::of(&plan);
    let parts = addons
        .parts
        .iter()
        .filter(|part| args.name.is_none() || part.is_among(args.name.as_slice()));
    let rows = Vec::from_iter(
        parts.map(|part| (part, (0..agents.len()).map(|goal| accounts.get(goal, part)).collect())),
    );
    let problems = Vec::from_iter(addons.problems().iter().map(Problem::explain));
    if !args.mode.json {
        problems.iter().for_each(|problem| ui::warn(problem));
    }
    if let Some(name) = &args.name {
        ensure!(
            !rows.is_empty(),
            Problem::new(format!("you have no add-on named `{name}`"), "`mnemo addons` lists them")
        );
    }
    if args.mode.json {
        let parts = Value::from_iter(rows.iter().map(|row| describe(&agents, row)));
        return ui::json(
            &json!({ "addons": parts, "problems": problems, "not_passed_on": addons.counted }),
        );
    }
    if args.name.is_some() {
        say!("{}", Vec::from_iter(rows.iter().map(|row| explain(env, &agents, row))).join("\n\n"));
        return Ok(());
    }
    if !rows.is_empty() {
        print(&agents, &rows);
    } else if problems.is_empty() {
        let advice = "You have no add-ons. `mnemo follow AGENT` passes on what one agent has, and `mnemo add` declares one.";
        say!("{}", hang("", advice));
    }
    addons.counted.iter().for_each(|sentence| say!("{}", hang("", sentence)));
    Ok(())
}

fn describe(agents: &[&str], (part, accounts): &Row) -> Value {
    let cell = |account: &Account| {
        let reason = if account.reason.is_empty() { None } else { Some(&account.reason) };
        json!({ "agent": agents[account.goal], "state": account.state.word(), "reason": reason })
    };
    json!({
        "name": part.name,
        "kind": part.kind.noun,
        "scope": "user",
        "followed": part.origin.agent(),
        "per_project": part.is_per_project(),
        "agents": Value::from_iter(accounts.iter().map(cell)),
    })
}

fn label(part: &Part) -> String {
    format!(
        "{} ({}{})",
        part.name,
        part.kind.noun,
        if part.is_per_project() { ", per project" } else { "" }
    )
}

fn style_of(state: State) -> Style {
    match state {
        State::Wired | State::Native => GOOD,
        State::Weakened | State::Yours | State::Stale => WARN,
        State::Missing | State::Broken => BAD,
        State::Impossible | State::Excluded => DIM,
    }
}

fn explain(env: &Env, agents: &[&str], (part, accounts): &Row) -> String {
    let source = part.origin.place().map_or("addons.toml".into(), |place| env.show(&place));
    let width = agents.iter().map(|id| id.len()).max().unwrap_or(0);
    let line = |account: &Account| {
        let reason = match account.state {
            _ if !account.reason.is_empty() => &account.reason,
            State::Native => "it reads the original",
            State::Excluded if part.origin.is_followed() => "`skip` lists it",
            State::Excluded => "its `agents` leave this one out",
            State::Missing | State::Stale => "`mnemo setup refresh` mends that",
            State::Broken => "`mnemo doctor` says why",
            _ => "",
        };
        let agent = format!("  {:<width$}  ", agents[account.goal]);
        let (style, word) = (style_of(account.state), account.state.word());
        if reason.is_empty() {
            return format!("\n{agent}{}", paint(style, word));
        }
        format!("\n{}", hang(&format!("{agent}{}", paint(style, format!("{word:<11}"))), reason))
    };
    format!(
        "{}, from {source}{}",
        paint(BOLD, label(part)),
        String::from_iter(accounts.iter().map(line))
    )
}

/// As many agents side by side as fit, and then the reasons.
fn print(agents: &[&str], rows: &[Row]) {
    if agents.is_empty() {
        rows.iter().for_each(|(part, _)| say!("{}", label(part)));
        return say!("\nNo agent is set up. `mnemo setup` wires them, add-ons included.");
    }
    let mut reasons: Vec<&String> = Vec::new();
    let mut words = Vec::new();
    for account in rows.iter().flat_map(|(_, accounts)| accounts) {
        let mut number = || {
            if !reasons.contains(&&account.reason) {
                reasons.push(&account.reason);
            }
            1 + reasons.iter().take_while(|reason| ***reason != account.reason).count()
        };
        words.push(match account.state {
            State::Impossible => format!("no ({})", number()),
            State::Weakened => format!("weakened ({})", number()),
            State::Excluded => "-".into(),
            state => state.word(),
        });
    }
    let first = 2 + rows.iter().map(|(part, _)| label(part).len()).max().unwrap_or(0);
    let lengths = agents.iter().map(|id| id.len()).chain(words.iter().map(String::len));
    let width = 2 + lengths.fold("missing".len(), usize::max);
    let at_once = (ui::width().saturating_sub(first) / width).max(1);
    for (page, ids) in agents.chunks(at_once).enumerate() {
        let heads: String = ids.iter().map(|id| format!("{id:<width$}")).collect();
        say!("{}{:first$}{}", if page > 0 { "\n" } else { "" }, "", paint(BOLD, heads.trim_end()));
        for ((part, accounts), words) in rows.iter().zip(words.chunks(agents.len())) {
            let cell = |(account, word): (&Account, &String)| {
                paint(style_of(account.state), word) + &" ".repeat(width - word.len())
            };
            let cells = String::from_iter(
                accounts.iter().zip(words).skip(page * at_once).take(at_once).map(cell),
            );
            say!("{:<first$}{}", label(part), cells.trim_end());
        }
    }
    let has = |states: &[State]| {
        rows.iter()
            .flat_map(|(_, accounts)| accounts)
            .any(|account| states.contains(&account.state))
    };
    let numbered = |(index, reason): (usize, &&String)| {
        hang(&format!("({}) ", index + 1), &text::one_line(reason))
    };
    let mut notes = Vec::from_iter(reasons.iter().enumerate().map(numbered));
    if has(&[State::Native]) {
        notes.push(hang("native: ", "the agent reads the original, so nothing is written"));
    }
    if has(&[State::Yours]) {
        notes.push(hang(
            "yours: ",
            "the agent has one that you wrote or changed, which mnemo leaves alone",
        ));
    }
    if has(&[State::Stale, State::Missing, State::Broken]) {
        notes.push("`mnemo setup refresh` mends the rest; `mnemo doctor` explains it.".into());
    }
    if !notes.is_empty() {
        say!("\n{}", notes.join("\n"));
    }
}
