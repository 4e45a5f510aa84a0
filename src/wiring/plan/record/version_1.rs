//! Version 1 of the record, rewritten as version 2. Whatever is not as expected stays wrong, and is
//! refused when the result is read.

use serde_json::{Value, json};

use crate::agent::spec::{MNEMO, Object};
use crate::package::placing::OwnershipTest;

/// It kept no text of a section, which was one of these two. As digests of their lines.
const SECTIONS: [&str; 2] = [
    "sha256:8336d11ae0db72d0\nsha256:c1a91864581993e8\nsha256:7cbd5d2ba94289b2",
    "sha256:de40234cf6fca5c6",
];

pub fn upgrade(file: &mut Value) {
    let installs = file["installs"].as_array().map(|all| Vec::from_iter(all.iter().map(install)));
    *file = json!({
        "home": file["home"], "installs": installs, "undo": file["traces"], "folders": file["folders"],
    });
}

fn install(old: &Value) -> Object {
    let (owner, scope) = (&old["owner"], &old["owner"]["scope"]);
    let program = old["choices"]["program"].as_str().unwrap_or(MNEMO);
    let pieces =
        old["pieces"].as_array().into_iter().flatten().flat_map(|piece| pieces(piece, program));
    let mut new = object(old);
    new.extend(object(owner));
    new.extend(object(&old["choices"]));
    new.extend(object(&scope["rules"]));
    new.extend(scope.get("project").map(|tree| ("tree".into(), tree.clone())));
    new.insert("pieces".into(), pieces.collect());
    if owner["agent"] == "" {
        new.remove("agent");
    }
    new
}

fn pieces(old: &Value, program: &str) -> Vec<Value> {
    let item = &old["content"]["item"][1];
    let mut new = Value::from(object(old));
    new["package"] = MNEMO.into();
    new["content"] = match old["content"].get("link") {
        Some(target) => json!({ "kind": "link", "target": target }),
        None => object(item).into(),
    };
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (runs, script) = (&item["identity"]["runs"], &item["identity"]["mentions"]);
    if let Some(args) = runs["args"].as_array() {
        let args = Vec::from_iter(args.iter().map(text));
        new["content"]["job"] = args.join(" ").into();
        new["sign"] =
            json!(OwnershipTest::runs(&item["value"], &text(&runs["program"]), "hook", args));
    } else if script.is_string() {
        new["content"]["job"] = script.clone();
        new["sign"] = json!(OwnershipTest::Script(text(script)));
    } else if item["kind"] == "entry" && old["surface"] != "approval" {
        new["sign"] = json!(OwnershipTest::runs(&item["fields"], program, "mcp", Vec::new()));
    } else if let Some(open) = item["signature"]["checksum"].get("open") {
        new["content"]["signature"]["checksum"]["open"] =
            format!("{} mnemo:checksum", text(open)).into();
    } else if item["kind"] == "section" {
        let with_text = |digests| {
            let mut piece = new.clone();
            piece["content"]["text"] = json!(digests);
            piece
        };
        return SECTIONS.map(with_text).into();
    }
    vec![new]
}

fn object(value: &Value) -> Object {
    value.as_object().cloned().unwrap_or_default()
}
