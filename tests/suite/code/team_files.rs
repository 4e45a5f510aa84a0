//! The team's files as people write them, and local memories that meet them.

use serde_json::json;

use super::{shop_with_files, start_block};
use crate::mcp::Client;
use crate::support::shop::Shop;

const FILE: &str = "shop/.agents/memory/the note.md";

#[test]
fn each_way_to_write_a_note_is_read() {
    let shop = Shop::new();
    for (file, expected) in [
        ("Ports\n=====\n\nIt is 80.", ["Ports", "note", "It is 80."]),
        ("## In C# ##\rIt is\r80.", ["In C#", "note", "It is\n80."]),
        ("~~~sh\n# no title\n~~~", ["the note", "note", "~~~sh\n# no title\n~~~"]),
        ("\n---\ntitle: Ports\ntype: decision # for now\n---\n80.", ["Ports", "decision", "80."]),
        ("---\ndescription: It is 80.\n---\n", ["the note", "note", "It is 80."]),
        ("---\n\nNever.\n\n---\n\nAsk.", ["the note", "note", "---\n\nNever.\n\n---\n\nAsk."]),
        (
            "<!-- a -->\n# Ports\n80<!-- b -->. `<!-- c -->`\n\n[//]: # (d)",
            ["Ports", "note", "80. `<!-- c -->`"],
        ),
        ("See [a].\n\n[a]: b\n[c]: d", ["the note", "note", "See [a].\n\n[a]: b"]),
        ("---\ntitle: \"A # b\" #c\ntype: null\n---\n80.", ["A # b", "note", "80."]),
        (
            "---\nsource:\n  title: Blog\nmetadata:\n  type: bug\n---\n# Ports\n80.",
            ["Ports", "bug", "80."],
        ),
        ("é\u{fe0f}\u{fe0e}\u{fe0f}\u{180b}!", ["the note", "note", "é\u{fe0f}!"]),
    ] {
        shop.0.write(FILE, file);
        let memory = shop.show(1);
        assert_eq!(["title", "type", "content"].map(|it| memory[it].clone()), expected, "{file}");
    }
}

#[test]
fn a_long_type_does_not_hide_whose_it_is() {
    let shop = Shop::new();
    shop.0.write(FILE, format!("---\ntype: {}\n---\nIt is 80.", "a".repeat(300)));
    assert!(start_block(&shop, "shop").contains(", team) the note"));
}

#[test]
fn a_secret_behind_a_hidden_character_is_not_shared() {
    let shop = Shop::new();
    let id = shop.save("Deploys", &format!("gh\u{200b}p_{}", "a1B2c3D4e5F6".repeat(3)), "");
    shop.run(&format!("share {id}")).exits(1).says("secret");
}

#[test]
fn corrections_add_up_and_no_change_makes_none() {
    let shop = Shop::new();
    shop.0.write("shop/.agents/memory/Two  Spaces.md", "# Port\nIt is 80.");
    let mut client = Client::start(shop.run("mcp --tools all"));
    client.call("mem_update", json!({ "id": 1, "title": "Port" })).unwrap();
    assert_eq!(shop.ids("list"), [1]);

    client.call("mem_update", json!({ "id": 1, "content": "It is 81." })).unwrap();
    client.call("mem_update", json!({ "id": 1, "type": "decision" })).unwrap();
    let review = shop.run("review --json").ok().json();
    let fields = ["corrects", "content", "type"].map(|name| review[0][name].clone());
    assert_eq!(fields, [json!(1), json!("It is 81."), json!("decision")]);
}

#[test]
fn a_local_copy_is_reviewed_and_joins_the_file() {
    let shop = Shop::new();
    let copy = shop.save("Staging port", "Staging listens on 8080.", "--pin");
    shop.0.write(FILE, "# Staging port\nStaging listens on 8080.");
    let review = shop.run("review --json").ok().json();
    assert_eq!([&review[0]["id"], &review[0]["alike"][0]["id"]], [copy, 2]);

    shop.run(&format!("share {copy}")).ok().says("the note.md");
    assert_eq!(shop.ids("list"), [2]);
    assert_eq!(shop.show(2)["pinned"], true);
}

#[test]
fn a_file_is_cited_however_it_is_spelt() {
    let shop = shop_with_files(&["src/a.rs", "src/b, c.rs"]);
    for (files, cited) in [
        ("[src/a.rs:12, 'src/b, c.rs#L3']", json!(["src/a.rs", "src/b, c.rs"])),
        ("\n  - src/*.rs\n\n  - src/{a,a}.rs\n  - '*.md'", json!(["src", "src/a.rs"])),
    ] {
        shop.0.write(FILE, format!("---\nfiles: {files}\n---\nIt is 80."));
        assert_eq!(shop.show(1)["files"], cited);
        assert!(!start_block(&shop, "shop").contains("stale:"));
    }
}

#[test]
fn an_edit_keeps_the_files_comments() {
    let shop = Shop::new();
    shop.0.write(FILE, "# Ports\n<!-- Ask first. -->\nIt is 80.");
    shop.run("list").ok();
    shop.run("edit 1 --title Port").ok();
    assert!(shop.0.read(FILE).ends_with("It is 80.\n\n<!-- Ask first. -->\n"));
}

#[test]
fn it_has_the_date_and_the_author_of_its_commit() {
    let shop = shop_with_files(&["a.rs"]);
    let signature = || ["agent", "updated_at"].map(|field| shop.show(1)[field].clone());
    shop.0.write(FILE, "It is 80.");
    assert_eq!(signature()[0], "team");
    shop.0.shell(
        "shop",
        "git switch -qc side; git add -A; commit note --author 'Ana <a@example.com>' --date 2021-03-04T05:06:07Z
         echo Other > .agents/memory/z.md; git add -A; commit more
         git switch -q main; commit other; git merge -q --no-edit side",
    );
    assert_eq!(signature(), ["Ana", "2021-03-04T05:06:07Z"]);
    shop.0.write(FILE, "It is 81.");
    assert_eq!(signature()[0], "team");
}
