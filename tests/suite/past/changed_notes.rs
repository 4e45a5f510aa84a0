//! Notes keep their headings, and follow their files.

use serde_json::Value;

use crate::support::shop::Shop;

impl Shop {
    fn import_note(&self, name: &str, text: &str) -> Value {
        self.0.write(format!("notes/{name}"), text);
        self.run("import ../notes --json").ok().json()
    }

    /// Of each live memory, the title and the first line.
    fn openings(&self) -> Vec<String> {
        let opening =
            |memory: &String| memory.lines().next().unwrap().replace("markdown, note, ", "");
        self.memories().iter().map(opening).collect()
    }

    fn titles(&self) -> Vec<String> {
        let list = self.run("list --json").ok().json();
        let mut titles = Vec::from_iter(
            list.as_array()
                .unwrap()
                .iter()
                .map(|memory| memory["title"].as_str().unwrap().to_owned()),
        );
        titles.sort();
        titles
    }
}

fn long(start: &str) -> String {
    format!("{start}\n\n## Rest\nMore.\n{}", "Filler.\n".repeat(600))
}

#[test]
fn an_item_begins_with_whatever_gives_it_its_sense() {
    for (text, expected) in [
        ("# Project memory\n## Never\n- Push", &["Never: Push"][..]),
        ("# Never\n## Git\n- Push\n# Always\n- Push", &["Always: Push", "Never: Git: Push"]),
        ("Never\n-----\n- Push\n\nPull", &["Never: Pull", "Never: Push"]),
        ("Never do these:\n- Push\n\nPull", &["Never do these: Push", "Pull"]),
        (
            "**Never**\n\n- Push\n\n**Sign tags.**\n\n- Pull",
            &["Never: **Sign tags.**", "Never: Pull", "Never: Push"],
        ),
    ] {
        let shop = Shop::new();
        shop.import_note("MEMORY.md", text);
        assert_eq!(shop.titles(), expected, "{text}");
        assert!(
            shop.openings()
                .iter()
                .zip(expected)
                .all(|(shown, both)| *shown == format!("{both}: {both}"))
        );
    }
    let shop = Shop::new();
    shop.import_note("rules.md", &long("# Rules\n## Never\n### Git\nPush."));
    assert_eq!(shop.titles(), ["Rules: Never: Git", "Rules: Rest"]);
}

#[test]
fn a_changed_item_takes_the_old_ones_place_and_one_that_went_can_come_back() {
    let shop = Shop::new();
    let first = "- Staging is on 7341\n- Tags are signed";
    shop.import_note("MEMORY.md", first);
    let report = shop.import_note("MEMORY.md", "- Use cents\n- Staging is on 9000");
    assert_eq!([&report["added"], &report["updated"], &report["dropped"]], [1, 1, 1]);
    assert_eq!(shop.titles(), ["Staging is on 9000", "Use cents"]);
    assert_eq!(shop.show(1)["content"], "Staging is on 9000");

    shop.import_note("MEMORY.md", first);
    assert_eq!(shop.titles(), ["Staging is on 7341", "Tags are signed"]);
    shop.run("pin 1").ok();
    shop.import_note("MEMORY.md", "");
    assert_eq!(shop.titles(), ["Staging is on 7341"]);
    shop.import_note("tags.md", "Tags are signed");
    assert_eq!(shop.titles(), ["Staging is on 7341", "tags"]);
}

#[test]
fn a_file_that_is_split_anew_leaves_no_old_text() {
    let shop = Shop::new();
    for (text, expected) in [
        ("# Pool\n## Size\nIt has 16.".into(), &["Pool: # Pool"][..]),
        (long("# Pool\n## Size\nIt has 32."), &["Pool: Rest: More.", "Pool: Size: It has 32."]),
        (long("# Pool\n## Never\nIt has 32."), &["Pool: Never: It has 32.", "Pool: Rest: More."]),
        (long("# Pool\n## Limit\nAt most 64."), &["Pool: Limit: At most 64.", "Pool: Rest: More."]),
        ("# Pool\n## Size\nIt has 16.".into(), &["Pool: # Pool"]),
    ] {
        shop.import_note("pool.md", &text);
        assert_eq!(shop.openings(), expected);
    }
}

#[test]
fn erased_words_do_not_come_back_in_other_pieces() {
    let short = "# Pool\n## Size\nThe zebra has 16.";
    for (before, after) in [
        (short.into(), long(short)),
        (long(short), short.into()),
        (long(short), long(&short.replace("Size", "Limit"))),
    ] {
        let shop = Shop::new();
        shop.import_note("pool.md", &before);
        shop.run("forget 1 --hard").ok();
        for _ in 0..2 {
            shop.import_note("pool.md", &after);
            assert!(!shop.on_disk("zebra"), "{after}");
        }
    }
}
