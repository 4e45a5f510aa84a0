//! `mnemo addons`: the plan for a refresh, by part and agent.

use anstyle::Style;
use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::change::READING;
use crate::cli::mode::Mode;
use crate::cli::ui::{self, BAD, BOLD, DIM, GOOD, WARN, hang, paint};
use crate::cli::{choose, progress};
use crate::package::{Addons, Part};
use crate::project::Project;
use crate::wiring::accounts::{Account, Accounts};
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::{Plan, Record, Scope, State};
use crate::wiring::sync::Repository;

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

/// The parts of one scope, and the plan that would bring them up to date.
struct Sheet {
    scope: &'static str,
    /// The command that applies the plan.
    mend: &'static str,
    addons: Addons,
    plan: Plan,
}

impl Sheet {
    /// Each with its goal.
    fn agents(&self) -> Vec<(usize, &str)> {
        let goals = self.plan.goals.iter().map(|goal| &goal.install).enumerate();
        goals
            .filter(|(_, install)| !install.leaving)
            .filter_map(|(index, install)| Some((index, install.owner.agent.as_deref()?)))
            .collect()
    }

    fn rows(&self, name: &Option<String>) -> Vec<Row<'_>> {
        let (accounts, agents) = (Accounts::of(&self.plan), self.agents());
        let parts = self
            .addons
            .parts
            .iter()
            .filter(|part| name.is_none() || part.is_among(name.as_slice()));
        parts
            .map(|part| (part, agents.iter().map(|(goal, _)| accounts.get(*goal, part)).collect()))
            .collect()
    }

    fn ids(&self) -> Vec<&str> {
        self.agents().into_iter().map(|(_, id)| id).collect()
    }
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let sheets = progress::during(READING, || sheets(env))?;
    let rows = Vec::from_iter(sheets.iter().map(|sheet| (sheet, sheet.rows(&args.name))));
    let all_rows =
        || rows.iter().flat_map(|(sheet, rows)| rows.iter().map(move |row| (*sheet, row)));
    let problems = sheets.iter().flat_map(|sheet| sheet.addons.problems());
    let problems = Vec::from_iter(problems.map(|problem| problem.explain()));
    let counted = Vec::from_iter(sheets.iter().flat_map(|sheet| &sheet.addons.counted));
    if !args.mode.json {
        problems.iter().for_each(|problem| ui::warn(problem));
    }
    if let Some(name) = &args.name {
        ensure!(
            all_rows().next().is_some(),
            Problem::new(format!("you have no add-on named `{name}`"), "`mnemo addons` lists them")
        );
    }
    if args.mode.json {
        let parts = Value::from_iter(all_rows().map(|(sheet, row)| describe(sheet, row)));
        return ui::json(
            &json!({ "addons": parts, "problems": problems, "not_passed_on": counted }),
        );
    }
    if args.name.is_some() {
        say!(
            "{}",
            Vec::from_iter(all_rows().map(|(sheet, row)| explain(env, sheet, row))).join("\n\n")
        );
        return Ok(());
    }
    for (index, (sheet, rows)) in rows.iter().filter(|(_, rows)| !rows.is_empty()).enumerate() {
        if sheet.scope == "project" {
            say!("{}{}", if index > 0 { "\n" } else { "" }, paint(BOLD, "From this repository"));
        }
        print(sheet, rows, args.mode.verbose);
    }
    if all_rows().next().is_none() && problems.is_empty() {
        let advice = "You have no add-ons. `mnemo follow AGENT` passes on what one agent has, and `mnemo add` declares one.";
        say!("{}", hang("", advice));
    }
    counted.iter().for_each(|sentence| say!("{}", hang("", sentence)));
    Ok(())
}

/// The user's, and in a project the repository's.
fn sheets(env: &Env) -> Result<Vec<Sheet>> {
    let (registry, record) = (choose::registry(env), Record::load(env)?);
    let setup = Setup::new(env, &registry, Scope::User, &record);
    let plan = Plan::new(record.clone(), setup.refresh(None, &ChoiceFlags::for_addons())?);
    let mut sheets =
        vec![Sheet { scope: "user", mend: "setup refresh", addons: setup.addons().clone(), plan }];
    if let Ok(project) = Project::peek(env, &env.cwd) {
        let (repository, plan) = Repository::preview(env, &registry, &record, &project)?;
        sheets.push(Sheet { scope: "project", mend: "sync", addons: repository.addons, plan });
    }
    Ok(sheets)
}

fn describe(sheet: &Sheet, (part, accounts): &Row) -> Value {
    let cell = |(agent, account): (&str, &Account)| {
        let reason = if account.reason.is_empty() { None } else { Some(&account.reason) };
        json!({ "agent": agent, "state": account.state.word(), "reason": reason })
    };
    json!({
        "name": part.name,
        "kind": part.kind.noun,
        "scope": sheet.scope,
        "followed": part.origin.agent(),
        "bundle": part.origin.bundle(),
        "per_project": part.is_per_project(),
        "agents": Value::from_iter(sheet.ids().into_iter().zip(accounts).map(cell)),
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
        State::Weakened | State::Untrusted | State::Yours | State::Stale => WARN,
        State::Missing | State::Broken => BAD,
        State::Impossible | State::Excluded => DIM,
    }
}

fn explain(env: &Env, sheet: &Sheet, (part, accounts): &Row) -> String {
    let (agents, mend) = (sheet.ids(), format!("`mnemo {}` mends that", sheet.mend));
    let source = part.origin.show(env).unwrap_or_else(|| "addons.toml".into());
    let width = agents.iter().map(|id| id.len()).max().unwrap_or(0);
    let line = |(agent, account): (&&str, &Account)| {
        let reason = match account.state {
            _ if !account.reason.is_empty() => &account.reason,
            State::Native => "it reads the original",
            State::Excluded if part.origin.is_followed() => "`skip` lists it",
            State::Excluded => "its `agents` leave this one out",
            State::Missing | State::Stale => &mend,
            State::Broken => "`mnemo doctor` says why",
            _ => "",
        };
        let agent = format!("  {agent:<width$}  ");
        let (style, word) = (style_of(account.state), account.state.word());
        if reason.is_empty() {
            return format!("\n{agent}{}", paint(style, word));
        }
        format!("\n{}", hang(&format!("{agent}{}", paint(style, format!("{word:<11}"))), reason))
    };
    format!(
        "{}, from {source}{}",
        paint(BOLD, label(part)),
        String::from_iter(agents.iter().zip(accounts).map(line))
    )
}

/// The states, and then the reasons.
fn print(sheet: &Sheet, rows: &[Row], verbose: bool) {
    let agents = sheet.ids();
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
    let pages = pages(&agents, rows, &words);
    if verbose || pages.len() == 1 {
        say!("{}", pages.join("\n\n"));
    } else {
        print_alike_together(&agents, rows, &words);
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
    if has(&[State::Untrusted]) {
        notes.push(hang("untrusted: ", "it waits for `mnemo trust`"));
    }
    if has(&[State::Yours]) {
        notes.push(hang(
            "yours: ",
            "the agent has one that you wrote or changed, which mnemo leaves alone",
        ));
    }
    if has(&[State::Stale, State::Missing, State::Broken]) {
        notes.push(format!("`mnemo {}` mends the rest; `mnemo doctor` explains it.", sheet.mend));
    }
    if !notes.is_empty() {
        say!("\n{}", notes.join("\n"));
    }
}

/// The grid, with as many agents side by side as fit. `words` has each row's cells in turn.
fn pages(agents: &[&str], rows: &[Row], words: &[String]) -> Vec<String> {
    let first = 2 + rows.iter().map(|(part, _)| label(part).len()).max().unwrap_or(0);
    let lengths = agents.iter().map(|id| id.len()).chain(words.iter().map(String::len));
    let width = 2 + lengths.fold("missing".len(), usize::max);
    let at_once = (ui::width().saturating_sub(first) / width).max(1);
    let cell = |(account, word): (&Account, &String)| {
        paint(style_of(account.state), word) + &" ".repeat(width - word.len())
    };
    let page = |(page, ids): (usize, &[&str])| {
        let heads = String::from_iter(ids.iter().map(|id| format!("{id:<width$}")));
        let mut text = format!("{:first$}{}", "", paint(BOLD, heads.trim_end()));
        for ((part, accounts), words) in rows.iter().zip(words.chunks(agents.len())) {
            let cells = accounts.iter().zip(words).skip(page * at_once).take(at_once).map(cell);
            text += &format!("\n{:<first$}{}", label(part), String::from_iter(cells).trim_end());
        }
        text
    };
    agents.chunks(at_once).enumerate().map(page).collect()
}

/// For a grid that is too wide: the parts that fare alike, and under them the agents in each state.
fn print_alike_together(agents: &[&str], rows: &[Row], words: &[String]) {
    let rows = rows.iter().zip(words.chunks(agents.len()));
    for (words, labels) in text::grouped(rows.map(|((part, _), words)| (words, label(part)))) {
        say!("{}", paint(BOLD, hang("", &labels.join(", "))));
        let states = text::grouped(words.iter().zip(agents.iter().copied()));
        let states = states.iter().map(|(word, agents)| format!("{word}: {}", agents.join(", ")));
        say!("{}", hang("    ", &Vec::from_iter(states).join("; ")));
    }
}
