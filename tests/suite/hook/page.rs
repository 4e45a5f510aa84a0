//! The tables at the end of docs/hooks.md, made from the specs.

use serde_json::Value;

use crate::support::generated::{assert_current_ending, rows};
use crate::support::sandbox::Sandbox;

const ABILITIES: &str = "
| Agent | The block comes | Again after compaction | For a prompt | For a file | Subagents | Notices | Size cap |
| --- | --- | --- | --- | --- | --- | --- | --- |
";

const BORROWERS: &str = "
| The hooks of | Are also run by |
| --- | --- |
";

#[test]
fn the_tables_on_the_hooks_page_are_current() {
    let sandbox = Sandbox::new();
    let specs = Vec::from_iter(sandbox.agent_ids().iter().map(|id| sandbox.spec(id)));
    let (mut abilities, mut borrowers) = (Vec::new(), BORROWERS.to_owned());
    for spec in specs.iter().filter(|spec| spec["hooks"].is_object()) {
        let (name, hooks) = (spec["name"].as_str().unwrap(), Hooks(&spec["hooks"]));
        abilities.push((name.to_owned(), hooks.abilities().join(" | ")));
        if let Some(guests) = spec["hooks"]["guests"].as_array() {
            let guests = Vec::from_iter(guests.iter().map(|guest| borrower(guest, &specs)));
            borrowers += &format!("| {name} | {} |\n", guests.join(", "));
        }
    }
    assert_current_ending("docs/hooks.md", &[ABILITIES, &rows(abilities), &borrowers].concat());
}

fn borrower(guest: &Value, specs: &[Value]) -> String {
    let spec = specs.iter().find(|spec| spec["id"] == guest["id"]).unwrap();
    let only = if guest["project_only"] == true { " (only those in a project)" } else { "" };
    format!("{}{only}", spec["name"].as_str().unwrap())
}

struct Hooks<'a>(&'a Value);

impl Hooks<'_> {
    fn abilities(&self) -> [String; 7] {
        let yes_or_no = |is_so| if is_so { "yes" } else { "no" }.to_owned();
        let at_prompt = self.reaches_model("prompt");
        let start = match (self.reaches_model("session-start"), at_prompt) {
            (true, _) => "at the start",
            (false, true) => "at the first prompt",
            (false, false) => "never",
        };
        let sees_compaction = self.event("pre-compact").is_some()
            || self.event("post-compact").is_some()
            || !self.0["transcript"]["compacted"].is_null();
        [
            start.to_owned(),
            yes_or_no(sees_compaction && at_prompt),
            yes_or_no(at_prompt),
            self.files().to_owned(),
            self.subagents().to_owned(),
            yes_or_no(!self.0["notice"].is_null()),
            self.size_cap(),
        ]
    }

    fn files(&self) -> &'static str {
        match (self.reaches_model("after-tool"), self.0["tools"]["read"].is_array()) {
            (true, true) => "read or edited",
            (true, false) => "edited",
            (false, _) => "no",
        }
    }

    fn subagents(&self) -> &'static str {
        let tells_one = |moment| self.event(moment).is_some_and(|it| it["subagent"].is_object());
        let is_briefed = self.reaches_model("subagent-start")
            || tells_one("prompt")
            || tells_one("session-start");
        match (is_briefed, self.event("subagent-stop").is_some()) {
            (true, true) => "block, learnings",
            (true, false) => "block",
            (false, true) => "learnings",
            (false, false) => "no",
        }
    }

    fn size_cap(&self) -> String {
        let limit = self.0["limit"].as_object().and_then(|limit| limit.iter().next());
        limit.map_or("none".to_owned(), |(unit, most)| format!("{most} {unit}"))
    }

    fn reaches_model(&self, moment: &str) -> bool {
        let has_reply = |event: &Value| !event["reply"].is_null() || !self.0["reply"].is_null();
        self.event(moment).is_some_and(|event| event["mute"] != true && has_reply(event))
    }

    fn event(&self, moment: &str) -> Option<&Value> {
        self.0["events"].as_object()?.values().find(|event| event["means"] == moment)
    }
}
