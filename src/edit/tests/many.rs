//! Many items in one file, whose edits wait for one another.

use super::generate::{Dice, document};
use super::*;
use crate::edit::document::PARSES;

/// Of every kind that an add-on brings, taking turns.
fn many(format: Format, program: &str, count: usize) -> Vec<Item> {
    let hook = |at: &str, name: &str, group: Option<Group>| Item::Element {
        path: path(at),
        value: json!({"command": format!("{program} run {name}")}),
        identity: KnownBy::Job(format!("run.{name}")),
        group,
    };
    let group = Group { key: "hooks".into(), fields: Object::new() };
    let items_of = |name: String| match format {
        Format::Text => vec![part(&format!("{name}:"), &format!("Run {program}.\n\nThen stop."))],
        _ => vec![
            entry(&format!("s.{name}"), server_fields(program)),
            entry(&format!("named.[name={name}]"), json!({"command": program})),
            entry(
                &format!("growing.{name}"),
                if program == "/bin/mnemo" {
                    json!({"command": program})
                } else {
                    json!({"command": program, "args": ["mcp"], "env": {"A": "b"}})
                },
            ),
            equal("allow", &name),
            match format {
                Format::Toml => hook("start", &name, None),
                _ => hook("hooks.stop", &name, Some(group.clone())),
            },
            match format {
                Format::Json => hook(&format!("{name}.stop"), &name, None),
                _ => equal("deny", &name),
            },
        ],
    };
    (0..count).flat_map(|number| items_of(format!("own{number}"))).collect()
}

#[test]
fn together_they_give_the_bytes_that_they_give_one_by_one() {
    for format in FORMATS {
        for seed in 0..12 {
            let mut dice = Dice(seed);
            let mut together = File { bytes: document(format, &mut dice), ..File::missing(format) };
            let (original, mut singly) = (together.bytes.clone(), together.clone());
            let all = many(format, "/bin/mnemo", 4);
            together.want(&all);
            for count in 1..=all.len() {
                singly.want(&all[..count]);
            }
            assert_eq!(together.text(), singly.text());

            let moved = many(format, "/moved/mnemo", 4);
            together.want(&dice.some(&moved));
            assert!(!together.text().contains("/bin/mnemo run"), "{}", together.text());
            together.want(&moved);
            together.uninstall();
            assert!(together.bytes == original, "{format:?} {seed}: {}", together.text());
        }
    }
}

#[test]
fn more_of_them_take_no_more_parses() {
    for format in [Format::Json, Format::Toml, Format::Yaml] {
        let parses = |count: usize| {
            let mut file = File::missing(format);
            let (first, moved) =
                (many(format, "/bin/mnemo", count), many(format, "/moved/mnemo", count));
            [&first[..], &first, &moved, &[]].map(|want| {
                PARSES.set(0);
                file.attempt(want).unwrap();
                let parses = PARSES.get();
                file.want(want);
                parses
            })
        };
        let few = parses(6);
        assert_eq!(few, parses(20), "{format:?}");
        assert_eq!(few[1], 1, "{format:?} with nothing to change");
    }
}
