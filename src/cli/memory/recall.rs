//! `mnemo context --prompt`: what a prompt would bring, and why.

use anyhow::Result;
use serde_json::json;

use super::display;
use crate::base::redact;
use crate::cli::ui;
use crate::memory::{Block, Budget, Candidate, ProjectMemory, RECALL_BUDGET, Verdict};

/// How many of the memories that would not come are explained.
const OTHERS: usize = 5;

pub fn explain(project: &ProjectMemory, prompt: &str, chars: usize, as_json: bool) -> Result<()> {
    let mut nearest = project.explain_recall(&redact::text(prompt))?;
    let mut block = Block::recalled(&nearest, Budget::chars(chars.min(RECALL_BUDGET)));
    if block.ids.is_empty() {
        block.text.clear();
    }
    for near in &mut nearest {
        if near.verdict.comes() && !block.ids.contains(&near.ranked.found.id) {
            near.verdict = Verdict::NoRoom;
        }
    }
    nearest.sort_by_key(|near| !near.verdict.comes());
    nearest.truncate(block.ids.len() + OTHERS);
    if as_json {
        let mut report = json!(block);
        report["nearest"] = nearest.iter().map(to_json).collect();
        return ui::json(&report);
    }
    if block.ids.is_empty() {
        let why = if nearest.is_empty() { ", since no memory is near it" } else { "" };
        say!("This prompt would bring nothing{why}.");
    }
    ui::raw(block.text.as_bytes());
    for near in &nearest {
        let memory = &near.ranked.found;
        let title = display::fit(&format!("#{} {}", memory.id, memory.title), ui::width());
        let why = format!("{} {}", reason(near.verdict), evidence(near));
        say!("\n{}\n{}", ui::paint(ui::BOLD, title), display::indented(&why));
    }
    Ok(())
}

fn to_json(Candidate { ranked, fit, verdict }: &Candidate) -> serde_json::Value {
    json!({
        "id": ranked.found.id,
        "title": ranked.found.title,
        "verdict": verdict,
        "fit": fit,
        "cosine": ranked.cosine,
        "topics": ranked.topics,
    })
}

fn reason(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Text => "Comes.",
        Verdict::Title => "Comes as a title, since the match is doubtful.",
        Verdict::AlreadyGiven => "Does not come: the model has it already.",
        Verdict::NoTopic => "Does not come: it shares no topic with the prompt.",
        Verdict::TooWeak => "Does not come: the match is too weak.",
        Verdict::FarBehind => "Does not come: another matches far better.",
        Verdict::NoRoom => "Does not come: better ones take up the room.",
    }
}

fn evidence(Candidate { ranked, fit, .. }: &Candidate) -> String {
    let mut facts = vec![format!("Fit {fit:.2}")];
    facts.extend(ranked.cosine.map(|cosine| format!("cosine {cosine:.2}")));
    if !ranked.topics.is_empty() {
        facts.push(format!("topics: {}", ranked.topics.join(", ")));
    }
    facts.join("; ") + "."
}
