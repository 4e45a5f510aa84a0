//! Scores the sets in `sets/` through the hooks, and holds their floors.

use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Conversation, named};
use crate::support::shop::Shop;

const SETS: [&str; 2] = ["flask", "fastify"];
/// What is typed in the middle of any task, and needs no memory.
const FOLLOW_UPS: &str = include_str!("sets/follow-ups.txt");
const DAY: i64 = 24 * 60 * 60;
/// Two weeks before the shop's clock.
const FIRST_DAY: i64 = 1_800_000_000 - 14 * DAY;

#[derive(Deserialize)]
struct Note {
    key: String,
    title: String,
    content: String,
    #[serde(rename = "type")]
    category: String,
    topic_key: Option<String>,
    #[serde(default)]
    day: i64,
}

#[derive(Deserialize)]
struct Prompt {
    prompt: String,
    kind: String,
    #[serde(default)]
    wanted: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Share {
    part: usize,
    whole: usize,
}

impl Share {
    fn count(&mut self, is_part: bool) {
        self.part += usize::from(is_part);
        self.whole += 1;
    }

    /// Rounded, as the manual gives it.
    fn percent(self) -> f64 {
        (100.0 * self.part as f64 / self.whole as f64).round()
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.0}% ({} of {})", self.percent(), self.part, self.whole)
    }
}

#[derive(Default)]
pub struct Score {
    /// Tasks for which the prompt hook named a wanted memory, or the start block had its text.
    pub delivered: Share,
    /// Prompts that need no memory, and got some.
    pub noise: Share,
    /// Tasks for which `search` has a wanted memory among its first five.
    pub searched: Share,
}

impl Score {
    /// The figures are those of docs/recall.md, in percent. Change them together.
    pub fn assert_as_published(&self, delivered: f64, noise: f64, searched: f64) {
        assert!(self.delivered.percent() >= delivered, "delivered: {}", self.delivered);
        assert!(self.noise.percent() <= noise, "noise: {}", self.noise);
        assert!(self.searched.percent() >= searched, "searched: {}", self.searched);
    }
}

fn lines<T: DeserializeOwned>(set: &str, file: &str) -> Vec<T> {
    let path = format!("{}/tests/suite/recall/sets/{set}/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Saves a set's memories in their order. Gives each one's number and text by its key.
fn save_all(shop: &Shop, set: &str) -> HashMap<String, (i64, String)> {
    let mut saved = HashMap::new();
    for (minute, note) in (0..).zip(lines::<Note>(set, "memories.jsonl")) {
        let topic = note.topic_key.map(|key| format!("--topic {key}")).unwrap_or_default();
        let save = shop.run(&format!("save --json --type {} {topic} --", note.category));
        let now = FIRST_DAY + note.day * DAY + minute * 60;
        let save = save.arg(&note.title).arg(&note.content).env("MNEMO_TEST_NOW", now.to_string());
        saved.insert(note.key, (save.ok().json()["id"].as_i64().unwrap(), note.content));
    }
    saved
}

/// Each prompt opens a conversation of its own. Prints a table, and gives the sets' joint score.
pub fn score(new_shop: impl Fn() -> Shop) -> Score {
    let mut total = Score::default();
    let row = |name: &str, Score { delivered, noise, searched }: &Score| {
        println!("| {name} | {delivered} | {noise} | {searched} |");
    };
    println!("\n| Set | Delivered | Noise | In the first five of `search` |");
    for set in SETS {
        let (shop, mut score) = (new_shop(), Score::default());
        let saved = save_all(&shop, set);
        let idle =
            |line: &str| Prompt { prompt: line.into(), kind: "nothing".into(), wanted: vec![] };
        let prompts = lines(set, "prompts.jsonl").into_iter().chain(FOLLOW_UPS.lines().map(idle));
        for (n, Prompt { ref prompt, kind, wanted }) in prompts.enumerate() {
            let conversation = Conversation::start(&shop, n);
            let block = conversation.ask(prompt);
            let recalled = named(&block);
            assert!(recalled.len() <= 5 && block.chars().count() <= 1500, "{prompt}:\n{block}");
            if kind == "nothing" {
                score.noise.count(!block.is_empty());
                total.noise.count(!block.is_empty());
            } else if kind == "task" {
                let wanted = || wanted.iter().map(|key| &saved[key]);
                let delivered = wanted().any(|(id, text)| {
                    recalled.contains(id) || conversation.briefing.contains(text)
                });
                let found = shop.found(prompt);
                let searched = wanted().any(|(id, _)| found.iter().take(5).any(|it| it == id));
                for score in [&mut score, &mut total] {
                    score.delivered.count(delivered);
                    score.searched.count(searched);
                }
            }
        }
        row(set, &score);
    }
    row("Both", &total);
    total
}

#[test]
fn by_words() {
    score(Shop::new).assert_as_published(75.0, 3.0, 78.0);
}
