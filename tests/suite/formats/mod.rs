//! What a release stored opens whole in this one. Each folder here is one version of the formats.
//! Version 1 is a home's text files before and after `init --global`, with the store and its export.

mod breakages_3;
mod folders_3;
#[cfg(unix)]
mod following_3;
#[cfg(unix)]
mod guarding_3;
mod handover_1;
mod sessions_3;
mod store_2;
mod store_3;
mod synced_3;
mod verify_3;
mod version_2;

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;

use crate::support::sandbox::{MNEMO, Run, Sandbox};
use crate::support::system::{exe, link_program};

const STORE: &[u8] = include_bytes!("1/memory.db");
const EXPORT: &str = include_str!("1/export.jsonl");

#[derive(Deserialize)]
struct Home {
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    #[serde(default)]
    links: BTreeMap<String, String>,
}

fn home() -> Home {
    serde_json::from_str(include_str!("1/home.json")).unwrap()
}

fn lay_out(sandbox: &Sandbox, files: &BTreeMap<String, String>) {
    for (path, text) in files {
        sandbox.write(path, sandbox.expand(text));
    }
}

/// A repository `app`, with a stored database and the files that lay beside it.
fn with_store(store: &[u8], beside: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    lay_out(&sandbox, &serde_json::from_str(beside).unwrap());
    sandbox.write(sandbox.data_dir().join("memory.db"), store);
    sandbox
}

/// In `app` at the time of writing, since history expires.
fn run<'a>(sandbox: &'a Sandbox, args: &str) -> Run<'a> {
    sandbox.mnemo(args).at("app").env("MNEMO_TEST_NOW", "1800000000")
}

/// The home as that release left it, with this one in its place.
fn upgrade(sandbox: &Sandbox) {
    lay_out(sandbox, &home().after);
    sandbox.write(sandbox.data_dir().join("memory.db"), STORE);
    link_program(MNEMO, &sandbox.path(exe("bin/mnemo")));
}

/// An export's lines after its header. A fingerprint tells of the repository at hand.
fn without_fingerprints(export: &str) -> Vec<&str> {
    export
        .lines()
        .skip(1)
        .flat_map(|line| line.split(",\"fingerprint\"").next())
        .map(|line| line.trim_end_matches('}'))
        .collect()
}

#[test]
fn the_store_keeps_its_memories_its_index_and_its_history() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    upgrade(&sandbox);
    assert_eq!(
        without_fingerprints(&sandbox.mnemo("export").ok().stdout),
        without_fingerprints(EXPORT)
    );
    sandbox.mnemo("search connection").at("app").ok().says("holds 20");
    sandbox.mnemo("search --history pelican").at("app").ok().says("pelican test");
}

#[test]
fn the_export_imports_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("export.jsonl", EXPORT);
    sandbox.mnemo("import export.jsonl").ok();
    assert_eq!(sandbox.mnemo("export").ok().stdout, EXPORT.replace("export\":1", "export\":2"));
}

#[cfg(unix)]
#[test]
fn the_hook_command_works_with_the_spec_and_the_marker() {
    let sandbox = Sandbox::new();
    let project = sandbox.repo("app");
    upgrade(&sandbox);
    let hooks = sandbox.json(".acme/hooks.json");
    let command = hooks["hooks"]["chatStart"][0]["run"].as_str().unwrap();
    let payload = serde_json::json!({ "chat": { "id": "c2" }, "workspace": project }).to_string();
    sandbox.program("sh", "-c").arg(command).stdin(payload).ok().says("integer cents");
}

#[test]
fn the_folder_record_gives_a_project_its_id_back() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    upgrade(&sandbox);
    fs::remove_file(sandbox.path("app/.mnemo")).unwrap();
    sandbox.mnemo("init --agent cursor").at("app").ok();
    assert_eq!(sandbox.json("app/.mnemo")["id"], "app");
}

#[test]
fn the_install_record_undoes_everything() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    lay_out(&sandbox, &home().before);
    let before = sandbox.tree();
    upgrade(&sandbox);
    sandbox.mnemo("deinit").at("app").ok();
    sandbox.mnemo("setup uninstall").ok();
    fs::remove_dir_all(sandbox.path("bin")).unwrap();
    sandbox.assert_tree(&before);
}
