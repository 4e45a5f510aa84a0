//! `setup print-config`: what setup would write, file by file.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::choose;
use crate::cli::ui::{self, BOLD, Exit, paint};
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::{Plan, Record, Scope, Step};

pub fn run(
    env: &Env,
    scope: Scope,
    names: &[String],
    flags: &ChoiceFlags,
    json: bool,
) -> Result<()> {
    let hint = "name an agent, as in `mnemo setup print-config cursor`";
    ensure!(!names.is_empty(), Exit::Usage(Problem::new("no agent is named", hint)));
    let registry = choose::registry(env);
    let specs = choose::named(&registry, names)?;
    let request = Setup::new(env, &registry, scope, &Record::load(env)?).install(&specs, flags)?;
    let plan =
        Plan::of_pieces(request.goals.into_iter().flat_map(|goal| goal.install.pieces).collect());
    let cause = format!("mnemo knows no such files for {}", names.join(", "));
    ensure!(!plan.steps.is_empty(), Problem::new(cause, "leave out --project"));
    if json {
        let file = |step: &Step| json!({ "path": step.path.to_string_lossy(), "whole": step.is_whole(), "content": step.snippet() });
        return ui::json(&plan.steps.iter().map(file).collect::<Vec<_>>());
    }
    for step in &plan.steps {
        let how = if step.is_whole() { "" } else { " (add to what is there)" };
        say!("{}", paint(BOLD, format!("==> {}{how}", env.show(&step.path))));
        say!("{}", text::printable(&step.snippet()));
    }
    Ok(())
}
