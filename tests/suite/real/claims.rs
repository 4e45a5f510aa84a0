//! What the specs and the docs say of the real agents is what these tests check.

use std::fs;

use super::more;
use crate::support::generated::assert_current;
use crate::support::sandbox::Sandbox;

#[test]
fn exactly_the_installed_agents_claim_to_have_run() {
    let rows = include_str!("../../../.ci/agents.txt")
        .lines()
        .map(|row| Vec::from_iter(row.split_whitespace()));
    let rows = rows.filter(|row| matches!(row[..], [_, "core" | "more", ..]));
    let mut installed = Vec::from_iter(rows.map(|row| row[0].trim_end_matches(char::is_numeric)));
    installed.sort_unstable();
    installed.dedup();

    let agents = Sandbox::new().mnemo("agents --json").ok().json();
    let have_run =
        agents.as_array().unwrap().iter().filter(|it| it["evidence_level"] != "documented");
    let mut claimed = Vec::from_iter(have_run.map(|it| it["id"].as_str().unwrap()));
    claimed.sort_unstable();

    assert_eq!(claimed, installed);
}

#[test]
fn the_table_of_what_is_missing_is_current() {
    const HEAD: &str = "| Agent | Does not get |\n| --- | --- |\n";
    let sandbox = Sandbox::new();
    let mut table = String::new();
    for row in more::ALL {
        let name = sandbox.spec(row.agent.id)["name"].take();
        let lacks = Vec::from_iter(row.lacks.iter().map(|feature| feature.words())).join(", ");
        let lacks = if lacks.is_empty() { "It gets everything" } else { &lacks };
        table += &format!("| {} | {lacks} |\n", name.as_str().unwrap());
    }
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/testing.md")).unwrap();
    let (before, rest) = page.split_once(HEAD).unwrap();
    let (_, after) = rest.split_once("\n\n").unwrap();
    assert_current("docs/testing.md", &format!("{before}{HEAD}{table}\n{after}"));
}
