//! `setup status`: the plan for a refresh, as a grid.

use anyhow::Result;
use serde_json::{Value, json};

use crate::agent::spec::MNEMO;
use crate::base::env::Env;
use crate::cli::change::READING;
use crate::cli::report::wording;
use crate::cli::ui::{self, BOLD, DIM, Exit, paint};
use crate::cli::{choose, progress};
use crate::package::placing::Surface;
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::{Condition, Plan, Record, Scope};

const COLUMNS: [(&str, &[Surface]); 4] = [
    ("mcp", &[Surface::Mcp, Surface::Approval, Surface::Plugin]),
    ("hooks", &[Surface::Hooks]),
    ("instructions", &[Surface::Instructions]),
    ("skill", &[Surface::Skill, Surface::Kind("command"), Surface::Kind("subagent")]),
];

#[derive(Default)]
struct Row {
    agent: String,
    installed: bool,
    plugin: bool,
    cells: [Option<Condition>; 4],
    /// Something of ours is there that should not be.
    extras: bool,
}

impl Row {
    fn drifts(&self) -> bool {
        self.extras || self.cells.iter().flatten().any(|cell| cell.is_drift())
    }
}

pub fn run(env: &Env, scope: Scope, names: &[String], check: bool, json: bool) -> Result<()> {
    let registry = choose::registry(env);
    let only = choose::only(&registry, names)?;
    let refresh =
        if scope == Scope::User { "mnemo setup refresh" } else { "mnemo setup refresh --project" };
    let record = Record::load(env)?;
    let plan = progress::during(READING, || {
        let setup = Setup::new(env, &registry, scope, &record);
        let request = setup.refresh(only.as_deref(), &ChoiceFlags::default())?;
        anyhow::Ok(Plan::new(record, request))
    })?;
    let installed = plan.goals.iter().enumerate().map(|(index, goal)| Row {
        agent: goal.install.owner.agent.clone().unwrap_or_default(),
        installed: true,
        plugin: goal.install.choices.plugin,
        cells: COLUMNS.map(|(_, surfaces)| {
            let of = |is_mnemo| {
                plan.condition(index, |piece| {
                    (piece.name == MNEMO) == is_mnemo && surfaces.contains(&piece.surface)
                })
            };
            // `mnemo addons` tells which add-ons are the user's own.
            of(true).max(of(false).filter(|worst| worst.is_drift()))
        }),
        extras: plan.steps_of(index).any(|step| step.has_only_extras()),
    });
    let mut rows: Vec<Row> = installed.collect();
    for spec in &registry.specs {
        let expected =
            only.as_ref().map_or_else(|| spec.is_detected(env), |ids| ids.contains(&spec.id));
        if expected && !rows.iter().any(|row| row.agent == spec.id) {
            rows.push(Row { agent: spec.id.clone(), ..Row::default() });
        }
    }
    let drift = !plan.problems.is_empty()
        || rows.iter().any(|row| row.drifts() || (only.is_some() && !row.installed));
    for problem in &plan.problems {
        ui::warn(&problem.explain());
    }
    if json {
        ui::json(
            &json!({ "drift": drift, "agents": rows.iter().map(as_json).collect::<Vec<_>>() }),
        )?;
    } else {
        print(&rows, refresh);
    }
    if check && drift { Err(Exit::Reported.into()) } else { Ok(()) }
}

fn as_json(row: &Row) -> Value {
    let mut object = json!({ "agent": row.agent, "installed": row.installed, "plugin": row.plugin, "drift": row.drifts() });
    COLUMNS.iter().zip(row.cells).for_each(|((name, _), cell)| object[name] = json!(cell));
    object
}

fn print(rows: &[Row], refresh: &str) {
    if rows.is_empty() {
        return say!("No agent is set up or detected. Name one: `mnemo setup --agent=cursor`.");
    }
    let ids = rows.iter().map(|row| row.agent.len()).fold(13, usize::max);
    let head = format!("{:<ids$} {:<14}{:<14}{:<14}Skill", "Agent", "MCP", "Hooks", "Instructions");
    say!("{}", paint(BOLD, head));
    for row in rows {
        let remarks = match (row.plugin, row.extras) {
            (true, true) => "plugin, leftovers",
            (true, false) => "plugin",
            (false, true) => "leftovers",
            (false, false) => "",
        };
        let cells = row.cells.map(cell_text).concat();
        let rest = if row.installed { cells + remarks } else { paint(DIM, "not set up") };
        say!("{:<ids$} {}", row.agent, rest.trim_end());
    }
    if rows.iter().any(|row| row.cells.contains(&Some(Condition::Broken))) {
        say!("\n`mnemo doctor` says what is broken; then run `{refresh}`.");
    } else if rows.iter().any(Row::drifts) {
        say!("\n`{refresh}` mends this; `mnemo doctor` explains it.");
    }
}

fn cell_text(cell: Option<Condition>) -> String {
    let (word, style) = cell.map_or(("-", DIM), wording);
    paint(style, word) + &" ".repeat(14 - word.len())
}
