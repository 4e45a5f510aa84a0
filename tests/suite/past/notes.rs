//! Memory files and other Markdown become memories.

use serde_json::json;

use super::slug;
use crate::support::shop::Shop;
use crate::support::system::symlink;

const NOTE: &str = "---\nname: staging-port\ndescription: \"Where staging is\"\nmetadata:\n  type: feedback\n---\n\nStaging listens on 7341.\n";

fn claude_note(shop: &Shop) -> String {
    let file = format!(".claude/projects/{}/memory/port.md", slug(&shop.0.path("shop")));
    shop.0.write(&file, NOTE);
    file
}

#[test]
fn each_agents_memory_files_of_this_project_become_memories() {
    let shop = Shop::new();
    let (root, other) = (shop.0.path("shop"), shop.0.repo("shop-old"));
    let index = "# Memory\n- [Staging port](port.md) — where\n\n## Build\n- Run make first,\n  or it fails.\n- Tags are signed.\n";
    shop.0.write(claude_note(&shop).replace("port.md", "MEMORY.md"), index);
    shop.0.write(format!(".claude/projects/{}/memory/far.md", slug(&other)), "Elsewhere");
    let typed = "---\r\nname: db\r\ndescription: >\r\n  The\r\n  database\r\ntype: reference\r\n---\r\nIt is Postgres.";
    shop.0.write(format!(".qwen/projects/{}/memory/pinned/db.md", slug(&root)), typed);
    for (name, folder, text) in
        [("shop", &root, "- Amounts are cents."), ("shop-1", &other, "- Elsewhere")]
    {
        shop.0.write(format!(".gemini/tmp/{name}/.project_root"), folder.to_str().unwrap());
        shop.0.write(format!(".gemini/tmp/{name}/memory/MEMORY.md"), text);
    }
    let blocks = "# Task Group: Deploys\napplies_to: cwd=~/shop; always\n## Task 1: Ship\n\
        ### keywords\n- ship, deploy\n## Lessons\n- Use the script. [Task 1][Task 2]\n\
        # Task Group: Far\napplies_to: cwd=~/shop-old\nElsewhere\n# Task Group: Any\napplies_to: cwd=any shop\nElsewhere";
    shop.0.write(".codex/memories/MEMORY.md", blocks);
    shop.0.write("shop/.serena/memories/deep/code_style.md", "Tabs.");
    shop.0.write("private.md", "Elsewhere");
    symlink(shop.0.path("private.md"), root.join(".serena/memories/link.md")).unwrap();

    assert_eq!(shop.import_past()["added"], 7);

    assert_eq!(
        shop.memories(),
        [
            "Serena, note, code style: Tabs.",
            "claudecode, note, Build: Run make first, or it fails.: Build: Run make first,\n  or it fails.",
            "claudecode, note, Build: Tags are signed.: Build: Tags are signed.",
            "claudecode, preference, Staging port: Staging listens on 7341.",
            "codex, note, Deploys: Lessons: Use the script.: Deploys: Lessons: Use the script.",
            "gemini, note, Amounts are cents.: Amounts are cents.",
            "qwen, reference, The database: It is Postgres.",
        ]
    );
    let again = shop.import_past();
    assert_eq!([&again["added"], &again["unchanged"]], [0, 7]);
}

#[test]
fn a_setting_moves_the_memory_folder() {
    let shop = Shop::new();
    shop.0.write(".claude/settings.json", r#"{"autoMemoryDirectory": "~/notes"}"#);
    shop.0.write("notes/port.md", NOTE);

    assert_eq!(shop.import_past()["added"], 1);
}

#[test]
fn a_changed_file_updates_its_memory_but_an_erased_one_stays_erased() {
    let shop = Shop::new();
    let file = claude_note(&shop);
    shop.import_past();
    shop.0.write(&file, NOTE.replace("7341", "7342"));

    assert_eq!(shop.import_past()["updated"], 1);
    assert_eq!(
        shop.memories(),
        ["claudecode, preference, Where staging is: Staging listens on 7342."]
    );

    shop.run("forget 1 --hard").ok();
    shop.import_past();
    shop.0.write(&file, NOTE.replace("7341", "7343"));
    shop.import_past();
    assert!(shop.memories().is_empty() && !shop.on_disk("listens"));
}

#[test]
fn an_agent_is_not_given_a_note_while_it_loads_the_file_itself() {
    let shop = Shop::new();
    let file = claude_note(&shop).replace("port.md", "MEMORY.md");
    shop.0.write(&file, format!("- Tags are signed{}- Amounts are cents", "\n".repeat(200)));
    shop.import_past();
    let is_given = |agent: &str, id: &str| {
        let start =
            shop.event(&format!("{agent} session-start"), id, json!({"source": "startup"})).ok();
        // No agent loads a topic file, or what lies past its limit.
        start.says("Staging listens on 7341").says("Amounts are cents");
        start.stdout.contains("Tags are signed")
    };

    assert!(is_given("codex", "a") && !is_given("claudecode", "b"));
    shop.0.write(".claude/settings.json", r#"{"autoMemoryEnabled": false}"#);
    assert!(is_given("claudecode", "c"));
    shop.0.write(".claude/settings.json", "{}");
    std::fs::remove_file(shop.0.path(file)).unwrap();
    assert!(is_given("claudecode", "d"));
}

#[test]
fn a_folder_of_markdown_gives_a_memory_for_each_file_or_long_section() {
    let shop = Shop::new();
    let filler = "word ".repeat(500);
    shop.0.write(
        "notes/long.md",
        format!("# Guide\n## One\n{filler}\n```sh\n# no heading\n```\n## Two\n{filler}"),
    );
    shop.0.write(
        "notes/sub/tagged.MD",
        "---\ntitle: Cents\ntags: [money, 'api']\n---\nAPI_TOKEN=f3a9c1d27be04a6f9e21",
    );
    shop.0.write("notes/latin1.md", b"caf\xe9");
    shop.0.write("notes/empty.md", "");
    shop.0.write("notes/.trash/gone.md", "Hidden");
    shop.0.write("notes/code.rs", "fn main() {}");

    shop.run("import ../notes --dry-run").ok().says("Would import 3 memories");
    assert!(!shop.0.data_dir().join("memory.db").exists());
    shop.run("import ../notes").ok().says("Imported 3 memories").says("latin1.md: it is not UTF-8");

    let titles: Vec<_> =
        shop.memories().iter().map(|it| it.split(": word").next().unwrap().to_owned()).collect();
    let cents = "markdown, note, Cents: API_TOKEN=[redacted]";
    assert_eq!(titles, [cents, "markdown, note, Guide: One", "markdown, note, Guide: Two"]);
    assert_eq!(shop.show(3)["tags"], json!(["api", "money"]));
    shop.run("import ../notes/long.md").ok().says("Imported nothing new");
    shop.run("import ../notes/missing.md").exits(1).says("there is no such file");
    shop.run("import .git").exits(1).says("it holds no Markdown file");
}
