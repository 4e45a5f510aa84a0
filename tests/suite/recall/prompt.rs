//! What a prompt recalls by its words.

use serde_json::{Value, json};

use super::{Conversation, chores, named, shop_with};
use crate::support::shop::Shop;

const WEBHOOKS: i64 = 1;
const POOL: i64 = 2;
const CONTEXT: i64 = 3;
const MONEY: i64 = 4;
const COMMITS: i64 = 5;

fn notes() -> Vec<Value> {
    let notes = [
        ("Webhooks arrive twice", "The payment provider retries, so the handler checks ids."),
        ("Pool size", "Postgres allows 32 connections for the order service."),
        ("Generators lose the request", "RuntimeError: Working outside of request context."),
        ("Amounts are integer cents", "Only src/money.rs rounds, and only in to_be_paid."),
        ("Commit subjects are imperative", "They take no prefix and no full stop."),
    ];
    notes.map(|(title, content)| json!({ "title": title, "content": content })).into()
}

#[test]
fn a_store_of_any_size_recalls_what_fits_and_nothing_else() {
    let cases: [(_, &[_]); 12] = [
        ("why does the payment handler run twice?", &[WEBHOOKS]),
        ("how many Postgres connections can we have", &[POOL]),
        ("RuntimeError: Working outside of request context", &[CONTEXT]),
        (
            "the nightly export died with RuntimeError: Working outside of request context",
            &[CONTEXT],
        ),
        ("have a quick look at /home/me/shop/src/money.rs:12 and simplify it", &[MONEY]),
        ("who calls to_be_paid", &[MONEY]),
        ("commit this", &[COMMITS]),
        ("yes, go on", &[]),
        ("continue", &[]),
        ("what size of tent should I take camping?", &[]),
        ("write a haiku about working on mondays", &[]),
        ("", &[]),
    ];
    for size in [5, 50, 5000] {
        let (shop, conversations) =
            shop_with(cases.len(), notes().into_iter().chain(chores(size - 5)));
        for (id, (prompt, expected)) in conversations.iter().zip(cases) {
            let recalled = named(&Conversation::resume(&shop, id).ask(prompt));
            assert_eq!(recalled, expected, "{prompt} among {size}");
        }
    }
}

#[test]
fn a_long_prompt_recalls_what_its_key_sentence_does() {
    let key = "Why do webhooks arrive twice?";
    let chatter = "My train was late and the office is cold. Nobody has watered the plants. ";
    let log: String = (0..20_000).map(|n| format!("12:00:{n} worker{n} heartbeat\n")).collect();
    let prompts = [
        key.to_owned(),
        format!("{chatter}{key} {chatter}"),
        format!("{} {key}", "and then some more rambling that simply never ends ".repeat(90)),
        format!("{key}\n{log}"),
        format!("{log}{key}"),
    ];
    let (shop, conversations) = shop_with(prompts.len(), notes().into_iter().chain(chores(45)));
    for (n, (id, prompt)) in conversations.iter().zip(&prompts).enumerate() {
        assert_eq!(named(&Conversation::resume(&shop, id).ask(prompt)), [WEBHOOKS], "case {n}");
    }
}

#[test]
fn a_long_conversation_keeps_recalling_and_gives_each_memory_once() {
    let note = |n| json!({ "title": format!("Tenant{n} quota{n}"), "content": "text ".repeat(70) });
    let (shop, conversations) = shop_with(1, (1..=30).map(note));
    let conversation = Conversation::resume(&shop, &conversations[0]);
    for n in 1..=30 {
        assert_eq!(named(&conversation.ask(&format!("raise quota{n} of tenant{n}"))), [n]);
    }
    assert_eq!(conversation.ask("raise quota7 of tenant7"), "");
}

#[test]
fn five_long_memories_fit_and_show_their_best_passage() {
    let content = format!("{} The importer wants dates in UTC. {0}", "Padding. ".repeat(300));
    let note = |n| json!({ "title": format!("{n} {}", "heading ".repeat(30)), "content": content });
    let (shop, conversations) = shop_with(1, (1..=8).map(note));
    let block = Conversation::resume(&shop, &conversations[0]).ask("fix the importer dates");
    assert!(named(&block).len() == 5 && block.chars().count() <= 1500, "{block}");
    assert!(block.contains("The importer wants dates in UTC."), "{block}");
}

#[test]
fn words_that_suit_any_project_recall_nothing() {
    let titles = [
        "Implement the second option for uploads",
        "The same error comes again after a restart",
        "Review of phase 2 found failing tests",
        "Undo reverts the last change to a file",
    ];
    let notes =
        titles.map(|title| json!({ "title": title, "content": title, "type": "discovery" }));
    let prompts = [
        "implement it",
        "Go with the second option.",
        "same error again",
        "Great. Now review phase 2, the tests are failing",
        "please revert your last changes",
    ];
    let (shop, conversations) = shop_with(1, notes.into_iter().chain(chores(100)));
    let conversation = Conversation::resume(&shop, &conversations[0]);
    for prompt in prompts {
        assert_eq!(conversation.ask(prompt), "", "{prompt}");
    }
    assert_eq!(named(&conversation.ask("implement the uploads")), [1]);
}

fn shop_with_refunds() -> (Shop, Vec<String>) {
    let notes = [
        ("Refund webhooks need the ledger lock", "Two workers booked one twice."),
        ("Refund webhooks are signed", "The key rotates monthly."),
        ("Nightly backups", "They cover the ledger."),
        ("Avatars are cached", "For an hour."),
    ];
    let notes = notes.map(|(title, content)| json!({ "title": title, "content": content }));
    shop_with(2, notes.into_iter().chain(chores(60)))
}

const REFUNDS: &str = "why do refund webhooks wait for the ledger lock under load";

#[test]
fn a_doubtful_match_is_a_title_until_a_prompt_asks_for_it() {
    let (shop, conversations) = shop_with_refunds();
    let conversation = Conversation::resume(&shop, &conversations[0]);
    let block = conversation.ask(REFUNDS);
    assert_eq!(named(&block), [1, 2]);
    assert!(block.contains("Two workers") && !block.contains("rotates"), "{block}");
    assert_eq!(conversation.ask(REFUNDS), "");
    assert!(conversation.ask("how are webhooks signed?").contains("rotates"));
}

#[test]
fn each_sentence_brings_its_best_answer() {
    let (shop, conversations) = shop_with_refunds();
    let prompt = "Do refund webhooks need the ledger lock? And the avatars?";
    let block = Conversation::resume(&shop, &conversations[0]).ask(prompt);
    assert!(block.contains("Two workers") && block.contains("For an hour."), "{block}");
}

#[test]
fn context_explains_what_the_hook_would_give() {
    let (shop, conversations) = shop_with_refunds();
    let explain = |flags: &str, prompt| shop.run(&format!("context {flags} --prompt")).arg(prompt);
    let given = Conversation::resume(&shop, &conversations[0]).ask(REFUNDS);
    let report = explain("--json", REFUNDS).ok().json();
    assert_eq!(report["text"].as_str().unwrap().trim_end(), given);
    let nearest = report["nearest"].as_array().unwrap();
    let verdicts = Vec::from_iter(nearest.iter().map(|near| near["verdict"].clone()));
    assert_eq!(verdicts, ["text", "title", "too_weak"]);

    let printed =
        [REFUNDS, "ok, we need to do that", "--"].map(|prompt| explain("", prompt).ok().stdout);
    let date = regex_lite::Regex::new(r"\d{4}-\d\d-\d\d").unwrap();
    insta::assert_snapshot!(date.replace_all(&printed.join("\n-----\n"), "DATE"));
}

#[test]
fn a_file_brings_the_memories_of_the_task_before_the_newest() {
    let cite = |mut note: Value| {
        note["files"] = json!(["pay.rs"]);
        note
    };
    let (shop, conversations) = shop_with(1, notes().into_iter().chain(chores(45)).map(cite));
    shop.0.write("shop/pay.rs", "");
    let conversation = Conversation::resume(&shop, &conversations[0]);
    let read = |subagent: Option<&str>| {
        let input = json!({ "file_path": shop.0.path("shop/pay.rs") });
        let payload = json!({ "tool_name": "Read", "tool_input": input, "agent_id": subagent });
        named(&conversation.send("after-tool", payload))
    };
    // It is too weak a match for the prompt to bring it, and the aside does not displace it.
    for prompt in ["is postgres a sensible pick for storing telemetry from drones", "ok, go on"] {
        assert_eq!(conversation.ask(prompt), "");
    }
    assert_eq!(read(None), [POOL, 50, 49, 48, 47]);
    assert_eq!(read(Some("helper")), [POOL, 50, 49, 48, 47]);
    assert!(read(None).is_empty());

    conversation.ask("why do webhooks arrive twice?");
    assert_eq!(read(None), [WEBHOOKS]);
}
