//! Recall by meaning. These need the model's files, in the folder that `MNEMO_MODEL_DIR` names.

use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::score::score;
use super::{Conversation, call, count, model_findings, named, shop_with};
use crate::support::shop::Shop;

/// It shares no word with its memory.
const PROMPT: &str = "customers get billed double for one purchase";

fn notes() -> [Value; 3] {
    let notes = [
        ("Duplicate card charges", "A retried checkout takes the payment from the buyer again."),
        ("Pool size", "Postgres allows 32 connections."),
        ("Ошибка сборки", "Перед сборкой нужно обновить зависимости."),
    ];
    notes.map(|(title, content)| json!({ "title": title, "content": content }))
}

fn install(shop: &Shop) {
    let folder = std::env::var_os("MNEMO_MODEL_DIR").expect("run these tests with .ci/model");
    shop.run("model install --from").arg(folder).ok().says("is installed");
}

fn shop_with_model() -> Shop {
    let shop = Shop::new();
    install(&shop);
    shop
}

fn weights(shop: &Shop) -> PathBuf {
    shop.0.data_dir().join("model/model.safetensors")
}

fn vector(shop: &Shop, id: i64) -> Option<Vec<u8>> {
    let sql = "SELECT vector FROM vectors WHERE memory = ?1";
    shop.database().query_row(sql, [id], |row| row.get(0)).ok()
}

#[test]
fn by_meaning() {
    score(shop_with_model).assert_as_published(78.0, 3.0, 82.0);
}

/// The references are ONNX Runtime's, from Hugging Face's tokenizer and the unquantized model.
#[test]
fn vectors_match_the_references() {
    let references = include_str!("reference.jsonl").lines();
    let references: Vec<Value> = references.map(|it| serde_json::from_str(it).unwrap()).collect();
    let shop = shop_with_model();
    shop.load(references.iter().map(|it| json!({"title": it["title"], "content": it["content"]})));
    for (id, reference) in (1..).zip(&references) {
        let (ours, theirs) = (vector(&shop, id).unwrap(), reference["vector"].as_array().unwrap());
        assert_eq!(ours.len(), theirs.len());
        for (&ours, theirs) in ours.iter().zip(theirs) {
            let error = f64::from(ours as i8) / 320.0 - theirs.as_f64().unwrap();
            assert!(error.abs() < 0.002, "{} is off by {error}", reference["title"]);
        }
    }
}

#[test]
fn hooks_and_searches_use_it_until_it_is_removed() {
    let (shop, conversations) = shop_with(2, notes());
    let [first, second] = [0, 1].map(|n| Conversation::resume(&shop, &conversations[n]));
    install(&shop);
    assert_eq!((named(&first.ask(PROMPT)), shop.found(PROMPT)), (vec![1], vec![1]));
    assert!(call(&shop, "mem_search", json!({ "query": PROMPT })).contains("#1 "));
    for idle in ["write a haiku about mondays", "Спасибо, на сегодня всё"] {
        assert_eq!(first.ask(idle), "", "{idle}");
    }
    assert_eq!(model_findings(&shop), ["model.ok"]);

    shop.run("model remove").ok();
    assert_eq!((second.ask(PROMPT), count(&shop, "vectors")), (String::new(), 0));
}

#[test]
fn a_vector_follows_its_text_and_goes_with_its_memory() {
    let shop = shop_with_model();
    shop.save("Pool size", "Postgres allows 32 connections.", "");
    let first = vector(&shop, 1).unwrap();
    // A marked vector shows whether it is made again.
    shop.database().execute("UPDATE vectors SET vector = zeroblob(384)", []).unwrap();
    shop.run("pin 1").ok();
    assert_eq!(vector(&shop, 1).unwrap(), [0; 384]);
    shop.run("edit 1 --title Limits").ok();
    assert!(![first, vec![0; 384]].contains(&vector(&shop, 1).unwrap()));

    call(&shop, "mem_save", json!({ "title": "Port", "content": "Staging is on 7341." }));
    let learning = json!({ "last_assistant_message": "## Key Learnings\n- Dates must be in UTC" });
    Conversation::start(&shop, "s").send("stop", learning);
    assert_eq!(count(&shop, "vectors"), 3);
    shop.run("forget 3").ok();
    shop.run("forget 1 --hard").ok();
    assert_eq!(count(&shop, "vectors"), 1);
}

#[test]
fn vectors_of_another_model_are_ignored_and_caught_up() {
    let (shop, conversations) = shop_with(1, notes());
    install(&shop);
    shop.database().execute("UPDATE vectors SET model = 'another'", []).unwrap();
    assert_eq!((shop.found(PROMPT), shop.found("postgres")), (vec![], vec![2]));
    assert_eq!(model_findings(&shop), ["model.ok", "model.behind"]);
    Conversation::resume(&shop, &conversations[0]).send("stop", json!({}));
    assert_eq!(shop.found(PROMPT), [1]);
}

#[test]
fn a_model_that_is_damaged_missing_or_late_leaves_the_words() {
    let (shop, conversations) = shop_with(2, notes());
    install(&shop);
    let mut file = std::fs::File::options().write(true).open(weights(&shop)).unwrap();
    file.seek(SeekFrom::Start(60_000_000)).unwrap();
    file.write_all(b"damage").unwrap();
    assert_eq!((shop.found(PROMPT), shop.found("postgres")), (vec![], vec![2]));
    assert_eq!(model_findings(&shop), ["model.damaged"]);
    install(&shop);
    assert_eq!(shop.found(PROMPT), [1]);

    let prompt = format!("{PROMPT}. What is the pool size of postgres?");
    let payload = json!({ "session_id": conversations[0], "prompt": prompt }).to_string();
    let hook = shop.run("hook claudecode prompt").env("MNEMO_TEST_FAULT", "late-model");
    let reply = hook.stdin(payload).ok().stdout;
    assert!(reply.contains("#2 ") && !reply.contains("#1 "), "{reply}");
    assert_eq!(model_findings(&shop), ["model.ok", "model.late"]);
    assert_eq!(named(&Conversation::resume(&shop, &conversations[1]).ask(&prompt)), [2, 1]);

    std::fs::remove_dir_all(shop.0.data_dir().join("model")).unwrap();
    assert_eq!(
        (shop.found("postgres"), model_findings(&shop)),
        (vec![2], vec!["model.missing".into()])
    );
}
