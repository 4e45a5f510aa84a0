use anyhow::Result;

use super::project_store::{Common, Intent};
use super::{arguments, display};
use crate::base::env::Env;
use crate::cli::ui::{self, DIM};
use crate::memory::MemoryId;

/// Show one memory in full
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo show 12")]
pub struct Args {
    /// Its number; superseded and forgotten memories can be shown too
    #[arg(value_parser = arguments::id)]
    id: MemoryId,
    #[command(flatten)]
    common: Common,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let project = args.common.open(env, Intent::Read)?;
    let memory = project.get(args.id)?;
    let earlier = project.store.earlier_versions(&memory)?;
    let earlier: Vec<_> = earlier.iter().filter(|old| old.has_text()).map(|old| old.id).collect();
    let successor = project.store.successor(&memory)?.map(|new| new.id);
    if args.common.json {
        let mut json = display::to_json(&memory);
        json["earlier_versions"] = serde_json::json!(earlier);
        json["successor"] = serde_json::json!(successor);
        return ui::json(&json);
    }
    say!("{}", display::heading(&memory));
    let (anchor, standing) = (&memory.anchor, &memory.standing);
    let file = |file: &String| match standing.renamed.iter().find(|(_, new)| new == file) {
        Some((old, _)) => format!("{file} (was {old})"),
        None => file.clone(),
    };
    let facts = [
        ("shared as", standing.team_file.clone().unwrap_or_default()),
        ("tags", memory.tags.join(", ")),
        ("topic", memory.topic_key.clone().unwrap_or_default()),
        ("files", Vec::from_iter(standing.files.iter().map(file)).join(", ")),
        ("gone", standing.gone.join(", ")),
        ("folder", anchor.folder.clone().unwrap_or_default()),
        ("branch", anchor.branch.clone().unwrap_or_default()),
        ("commit", anchor.commit.iter().flat_map(|id| id.chars().take(12)).collect()),
        ("superseded by", successor.map(|id| format!("#{id}")).unwrap_or_default()),
        ("earlier versions", earlier.iter().map(|id| format!("#{id} ")).collect()),
    ];
    for (name, value) in facts.iter().filter(|fact| !fact.1.is_empty()) {
        say!("{}", ui::paint(DIM, display::indented(&format!("{name}: {value}"))));
    }
    say!("\n{}", display::content(&memory.content));
    Ok(())
}
