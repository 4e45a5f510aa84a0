//! `mnemo addons`: the plan for a refresh, by add-on and agent.

use anstyle::Style;
use anyhow::Result;
use serde_json::{Value, json};

use crate::base::env::Env;
use crate::cli::choose;
use crate::cli::mode::Mode;
use crate::cli::report::wording;
use crate::cli::ui::{self, BOLD, DIM, GOOD, hang, paint};
use crate::package::{Addons, Part};
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::{Condition, Goal, Plan, Record, Scope};

/// Show which agent has which of your add-ons, and why one cannot
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo addons --json")]
pub struct Args {
    #[command(flatten)]
    mode: Mode,
}

struct Cell {
    state: &'static str,
    style: Style,
    reason: Option<String>,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let (registry, record) = (choose::registry(env), Record::load(env)?);
    let addons = Addons::load(env, &registry);
    let setup = Setup::new(env, &registry, Scope::User, &record).with_addons(addons.clone());
    let request = setup.refresh(None, &ChoiceFlags::default())?;
    let plan = Plan::new(record, request);
    let agents =
        Vec::from_iter(plan.goals.iter().filter_map(|goal| goal.install.owner.agent.as_deref()));
    let conditions = plan.conditions();
    let row = |addon: &Part| {
        let cell = |(goal, id): (usize, &&str)| {
            let condition = conditions.get(&(goal, addon.name.as_str(), addon.kind.surface));
            cell(&plan.goals[goal], condition.copied(), id, addon)
        };
        Vec::from_iter(agents.iter().enumerate().map(cell))
    };
    let rows = Vec::from_iter(addons.parts.iter().map(|addon| (addon, row(addon))));
    let problems = Vec::from_iter(addons.problems().iter().map(|problem| problem.explain()));
    if args.mode.json {
        let describe = |(addon, cells): &(&Part, Vec<Cell>)| {
            let cell = |(id, cell): (_, &Cell)| json!({ "agent": id, "state": cell.state, "reason": cell.reason });
            let cells = agents.iter().zip(cells).map(cell);
            let per_project = addon.is_per_project();
            json!({ "name": addon.name.as_str(), "kind": addon.kind.noun, "per_project": per_project, "agents": Value::from_iter(cells) })
        };
        return ui::json(
            &json!({ "addons": Value::from_iter(rows.iter().map(describe)), "problems": problems }),
        );
    }
    if rows.is_empty() && problems.is_empty() {
        let advice = "You have no add-ons. `mnemo add` declares one, and `mnemo adopt` offers what your agents have already.";
        say!("{}", hang("", advice));
    } else if !rows.is_empty() {
        print(&agents, &rows);
    }
    problems.iter().for_each(|problem| ui::warn(problem));
    Ok(())
}

fn cell(goal: &Goal, condition: Option<Condition>, agent: &str, addon: &Part) -> Cell {
    let surface = addon.kind.surface;
    let mut gaps = goal.gaps.iter().filter(|gap| gap.name == addon.name.as_str());
    if let Some(gap) = gaps.find(|gap| gap.surface == surface) {
        return Cell { state: "impossible", style: DIM, reason: Some(gap.problem.explain()) };
    }
    // With no piece, the agent reads the user's own file.
    let (state, style) = match condition.unwrap_or(Condition::Yours) {
        _ if !addon.is_for(agent) => ("excluded", DIM),
        Condition::Current => ("wired", GOOD),
        Condition::Doubled => wording(Condition::Stale),
        other => wording(other),
    };
    Cell { state, style, reason: None }
}

/// As many agents side by side as fit, and then the reasons.
fn print(agents: &[&str], rows: &[(&Part, Vec<Cell>)]) {
    let label = |addon: &Part| {
        let only = if addon.is_per_project() { ", per project" } else { "" };
        format!("{} ({}{only})", addon.name.as_str(), addon.kind.noun)
    };
    if agents.is_empty() {
        rows.iter().for_each(|(addon, _)| say!("{}", label(addon)));
        return say!("\nNo agent is set up. `mnemo setup` wires them, add-ons included.");
    }
    let first = 2 + rows.iter().map(|(addon, _)| label(addon).len()).max().unwrap_or(0);
    let width = 2 + agents.iter().map(|id| id.len()).fold("missing".len(), usize::max);
    let at_once = (ui::width().saturating_sub(first) / width).max(1);
    let mut reasons: Vec<&String> = Vec::new();
    for (page, ids) in agents.chunks(at_once).enumerate() {
        let heads: String = ids.iter().map(|id| format!("{id:<width$}")).collect();
        say!("{}{:first$}{}", if page > 0 { "\n" } else { "" }, "", paint(BOLD, heads.trim_end()));
        for (addon, cells) in rows {
            let mut line = format!("{:<first$}", label(addon));
            for cell in cells.iter().skip(page * at_once).take(at_once) {
                reasons.extend(cell.reason.as_ref().filter(|reason| !reasons.contains(reason)));
                let number =
                    reasons.iter().position(|reason| Some(*reason) == cell.reason.as_ref());
                let word = match (cell.state, number) {
                    (_, Some(index)) => format!("no ({})", index + 1),
                    ("excluded", _) => "-".into(),
                    (word, _) => word.into(),
                };
                line += &(paint(cell.style, &word) + &" ".repeat(width.saturating_sub(word.len())));
            }
            say!("{}", line.trim_end());
        }
    }
    let has = |states: &[&str]| {
        rows.iter().flat_map(|(_, cells)| cells).any(|cell| states.contains(&cell.state))
    };
    let mut notes = Vec::from_iter(
        reasons
            .iter()
            .enumerate()
            .map(|(index, reason)| hang(&format!("({}) ", index + 1), reason)),
    );
    if has(&["yours"]) {
        notes.push(hang(
            "yours: ",
            "the agent has one that you wrote or changed, which mnemo leaves alone",
        ));
    }
    if has(&["stale", "missing", "broken"]) {
        notes.push("`mnemo setup refresh` mends the rest; `mnemo doctor` explains it.".into());
    }
    if !notes.is_empty() {
        say!("\n{}", notes.join("\n"));
    }
}
