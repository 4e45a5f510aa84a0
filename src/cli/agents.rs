use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::choose;
use super::ui::{self, BOLD, DIM, GOOD, paint};
use crate::agent::spec::{self, AgentSpec};
use crate::base::env::Env;
use crate::base::text;
use crate::wiring::install::Wiring;
use crate::wiring::plan::Scope;

const EVIDENCE: &str = "\
probed      mnemo reached the model in the real agent
loaded      mnemo was loaded by the real program, but no model was reached
documented  the spec follows the maker's documentation, and was never run";

/// List the agents that mnemo knows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo agents --json")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one agent's spec
    #[command(after_help = "Example:\n  mnemo agents show cursor")]
    Show {
        /// The agent, by id or alias
        id: String,
    },
    /// Validate a spec, and list the files that it would touch
    #[command(after_help = "Example:\n  mnemo agents check myagent.toml")]
    Check {
        /// A spec file, named for its agent's id
        file: PathBuf,
    },
    /// Print the JSON Schema of a spec, for editors
    #[command(
        after_help = "Example:\n  mnemo agents schema > ~/.config/mnemo/agent-specs/schema.json"
    )]
    Schema,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    match args.action {
        None => list(env, args.json),
        Some(Action::Schema) => {
            ui::raw(spec::SCHEMA.as_bytes());
            Ok(())
        }
        Some(Action::Show { id }) => {
            let registry = choose::registry(env);
            let spec = choose::one(&registry, &id)?;
            if args.json {
                let mut described = describe(env, spec);
                let whole = spec::template::fill(&spec.expanded, &[("name", spec::MNEMO)]);
                described["spec"] = serde_json::from_str(&whole)?;
                return ui::json(&described);
            }
            say!("{}", text::printable(spec.source.trim_end()));
            Ok(())
        }
        Some(Action::Check { file }) => {
            let spec = spec::parse_file(env, &file)?;
            if args.json {
                return ui::json(&describe(env, &spec));
            }
            say!("{} is a valid spec. Setup would write to:", env.show(&file));
            files(env, &spec).iter().for_each(|path| say!("  {}", env.show(path)));
            Ok(())
        }
    }
}

fn list(env: &Env, json: bool) -> Result<()> {
    let registry = choose::registry(env);
    if json {
        return ui::json(&Vec::from_iter(registry.specs.iter().map(|spec| describe(env, spec))));
    }
    let widest = |text: fn(&AgentSpec) -> String| {
        registry.specs.iter().map(|spec| text(spec).chars().count()).max().unwrap_or(0)
    };
    let ids = widest(|spec| spec.id.clone());
    let names = widest(|spec| spec.name.clone());
    let surfaces = widest(|spec| spec.surfaces().join(" "));
    let head =
        format!("{:<ids$} {:<names$} Found {:<surfaces$} Evidence", "Id", "Name", "Surfaces");
    say!("{}", paint(BOLD, head));
    for spec in &registry.specs {
        let found = if spec.is_detected(env) { paint(GOOD, "yes  ") } else { paint(DIM, "no   ") };
        let evidence = if spec.user_file.is_some() { "your spec" } else { spec.evidence().level() };
        say!(
            "{:<ids$} {:<names$} {found} {:<surfaces$} {evidence}",
            spec.id,
            text::one_line(&spec.name),
            spec.surfaces().join(" ")
        );
    }
    say!("\n{}", paint(DIM, EVIDENCE));
    Ok(())
}

fn describe(env: &Env, spec: &AgentSpec) -> Value {
    json!({
        "id": spec.id,
        "name": spec.name,
        "aliases": spec.aliases,
        "detected": spec.is_detected(env),
        "surfaces": spec.surfaces(),
        "evidence": spec.evidence().to_string(),
        "evidence_level": spec.evidence().level(),
        "why_not_probed": spec.why_not_probed,
        "user_spec": spec.user_file.as_ref().map(|path| path.to_string_lossy()),
        "files": files(env, spec).iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
    })
}

fn files(env: &Env, spec: &AgentSpec) -> BTreeSet<PathBuf> {
    Wiring::new(env, spec, Scope::User).pieces().into_iter().map(|piece| piece.path).collect()
}
