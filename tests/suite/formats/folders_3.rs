//! Version 3 of the folder record: `app` chose the add-on `db`, `plain` chose none, and `gone` left.

use serde_json::json;

use crate::support::sandbox::Sandbox;

fn upgraded() -> Sandbox {
    let sandbox = Sandbox::new();
    let record = sandbox.expand(include_str!("3/folders.json"));
    sandbox.write(sandbox.data_dir().join("folders.json"), record);
    sandbox
}

#[test]
fn the_record_and_not_the_marker_says_which_add_ons_run() {
    let sandbox = upgraded();
    for (id, unchosen) in [("app", "other"), ("plain", "db, other")] {
        sandbox.repo(id);
        let marker = json!({ "version": 1, "id": id, "agents": [], "addons": ["db", "other"] });
        sandbox.write(format!("{id}/.mnemo"), marker.to_string());
        let output = sandbox.mnemo("init --agent codex").at(id).ok();
        output.says(&format!("have not chosen here: {unchosen}."));
    }
}

#[test]
fn the_record_gives_a_folder_its_former_id_back() {
    let sandbox = upgraded();
    sandbox.repo("gone");
    sandbox.mnemo("init --agent codex").at("gone").ok();
    assert_eq!(sandbox.json("gone/.mnemo")["id"], "gone");
}
