//! The user's text in files that mnemo writes, and files that a killed run left torn.

use crate::support::sandbox::Sandbox;

#[test]
fn an_edited_manifest_is_neither_replaced_nor_removed() {
    let sandbox = Sandbox::new();
    for (write, then) in
        [("--out out", "plugin claudecode --out out"), ("--install", "setup uninstall")]
    {
        let report = sandbox.mnemo(&format!("plugin claudecode --json {write}")).ok().json();
        let mut paths =
            report["files"].as_array().unwrap().iter().filter_map(|file| file["path"].as_str());
        let manifest = paths.find(|path| path.ends_with("plugin.json")).unwrap();
        let edited = sandbox.read(manifest).replacen('{', "{\"homepage\": \"mine\",", 1);
        sandbox.write(manifest, &edited);
        sandbox.mnemo(then).ok();
        assert_eq!(sandbox.read(manifest), edited);
    }
}

#[test]
fn a_file_known_only_by_its_look_is_set_aside() {
    let sandbox = Sandbox::new();
    sandbox.write(".cursor/hooks/session-start-protocol.md", "My notes on mnemo.");
    sandbox.mnemo("setup cursor").ok().says("held before is kept in");
    assert_eq!(set_aside(&sandbox), ["My notes on mnemo."]);
}

#[test]
fn text_around_a_projections_block_stays() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mnemo("init --agent windsurf").at("app").ok();
    let files = ["app/.windsurf/rules/mnemo-memory.md", "app/.windsurf/rules/.gitignore"];
    for file in files {
        sandbox.write(file, sandbox.read(file) + "mine\n");
    }
    sandbox.mnemo("save Herons Wading").at("app").ok();
    let text = sandbox.read(files[0]);
    assert!(text.contains("Herons") && text.ends_with("</mnemo-memory>\nmine\n"), "{text}");
    sandbox.mnemo("deinit").at("app").ok();
    assert_eq!(
        files.map(|file| sandbox.read(file)),
        ["---\ntrigger: always_on\n---\n\nmine\n", "mine\n"]
    );
}

#[test]
fn removing_the_model_leaves_other_files_in_its_folder() {
    let sandbox = Sandbox::new();
    let folder = sandbox.data_dir().join("model");
    sandbox.write(folder.join("vocab.txt"), "damaged");
    sandbox.write(folder.join("mine.onnx"), "Mine.");
    sandbox.mnemo("model remove").ok();
    assert!(folder.join("mine.onnx").exists() && !folder.join("vocab.txt").exists());
    assert_eq!(sandbox.mnemo("model status --json").ok().json()["state"], "absent");
}

#[test]
fn a_torn_config_is_repaired_unless_someone_has_written_it_since() {
    let (old, new) = (r#"{"token": "t"}"#, r#"{"token": "t", "mcpServers": {}}"#);
    let torn = format!("{old}{}", &new[old.len()..]);
    for (found, left, kept) in [(&*torn, old, &[][..]), (r#"{"new": 1}"#, r#"{"new": 1}"#, &[old])]
    {
        let sandbox = Sandbox::new();
        sandbox.write(".claude.json", found);
        sandbox.write(
            ".claude.json.mnemo-journal",
            format!("{} {}\n{old}{new}", old.len(), new.len()),
        );
        sandbox.mnemo("setup claudecode").ok();
        sandbox.mnemo("setup uninstall").ok();
        assert_eq!(sandbox.read(".claude.json"), left);
        assert_eq!(set_aside(&sandbox), kept);
        assert!(!sandbox.path(".claude.json.mnemo-journal").exists());
    }
}

fn set_aside(sandbox: &Sandbox) -> Vec<String> {
    let files = sandbox.data_dir().join("set-aside").read_dir().into_iter().flatten();
    files.map(|file| sandbox.read(file.unwrap().path())).collect()
}
