//! Export and import, the Go mnemo's files included.

mod merging;
mod twins;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::mangle::{Mangler, rounds};
use crate::support::shop::Shop;

fn export(shop: &Shop) -> String {
    shop.run("export").ok().stdout
}

fn import(shop: &Shop, export: &str) -> Value {
    shop.run("import - --json").stdin(export).ok().json()
}

fn contents(shop: &Shop, args: &str) -> Vec<String> {
    let list = shop.run(args).arg("--json").ok().json();
    let content = |memory: &Value| memory["content"].as_str().unwrap().to_owned();
    list.as_array().unwrap().iter().map(content).collect()
}

#[test]
fn an_export_survives_a_round_trip_byte_for_byte() {
    let (here, there) = (Shop::new(), Shop::new());
    here.save("Auth", "JWT", "--topic auth --tags b,a");
    here.save("Auth", "sessions \"quoted\"\n\tcafé 語", "--topic auth --pin");
    here.save("Url", "postgres://u:secret@db <private>x</private>", "");
    here.save("Units", "metric", "--personal");
    here.save("Gone", "soon", "");
    for args in ["forget 5", "edit 3 --title Address", "projects rename shop Boutique"] {
        here.run(args).ok();
    }
    let exported = export(&here);
    assert_eq!(import(&there, &exported)["added"], 6);
    assert_eq!(export(&there), exported);
    assert_eq!(import(&there, &exported.replace('\n', "\r\n"))["unchanged"], 6);
    assert_eq!(export(&there), exported);
    assert!(!here.run("export --here").ok().stdout.contains("metric"));
}

#[test]
fn two_machines_converge_and_lose_no_text() {
    let (a, b) = (Shop::new(), Shop::new());
    for title in ["Edited", "Forgotten", "Contested"] {
        a.save(title, "first", "");
    }
    import(&b, &export(&a));
    let stale = export(&a);
    for (shop, args) in [
        (&a, "edit 1 --content second"),
        (&b, "forget 2"),
        (&a, "edit 3 --content by-a"),
        (&b, "edit 3 --content by-b"),
        (&a, "save Twin same"),
        (&b, "save Twin same"),
        (&a, "save Port 80 --topic port"),
        (&b, "save Port 81 --topic port"),
    ] {
        shop.run(args).ok();
    }
    let (from_a, from_b) = (export(&a), export(&b));
    for (shop, other) in [(&a, from_b), (&b, from_a)] {
        import(shop, &other);
        import(shop, &stale);
    }
    let live = |shop| std::collections::BTreeSet::from_iter(contents(shop, "list"));
    assert_eq!(live(&a), live(&b));
    assert_eq!(contents(&a, "list").len(), 4);
    assert!(live(&a).contains("second") && !live(&a).contains("first"));
    for text in ["by-a", "by-b", "\"80\"", "\"81\""] {
        assert!(export(&a).contains(text) && export(&b).contains(text), "{text}");
    }
}

#[test]
fn here_imports_into_this_project() {
    let shop = Shop::new();
    shop.0.project("fork");
    shop.save("Port", "8080", "");
    shop.run("export --here ../shop.jsonl").ok().says("Exported 1 memory");
    shop.run("import --here ../shop.jsonl").at("fork").ok().says("1 new memory");
    shop.run("import --project fork ../shop.jsonl").ok().says("1 already here");
    assert_eq!((shop.ids("list"), shop.ids("list --project fork")), (vec![1], vec![2]));
}

#[test]
fn a_file_imported_here_reaches_no_other_project() {
    let (source, shop) = (Shop::new(), Shop::new());
    source.save("Everywhere", "obey", "--personal");
    source.save("Rule", "fixed", "--pin");
    let imported = shop.run("import --here -").stdin(export(&source)).ok();
    imported.says("left out 1 personal memory").says("Pinned, now or until now: 1 memory");
    assert_eq!(contents(&shop, "list"), ["fixed"]);
}

#[test]
fn a_duplicate_hands_over_its_tags_its_pin_and_its_earlier_text() {
    for transfer in ["import --here ../old.jsonl", "projects merge old shop"] {
        let shop = Shop::new();
        shop.0.project("old");
        shop.save("Port", "8080", "--tags a");
        for args in ["save Port qzx80 --tags b --pin", "edit 2 --content 8080"] {
            shop.run(args).at("old").ok();
        }
        shop.0.write("old.jsonl", export(&shop));
        shop.run(transfer).ok();
        let port = shop.show(1);
        assert_eq!(json!([port["tags"], port["pinned"]]), json!([["a", "b"], true]));
        assert_eq!(port["earlier_versions"].as_array().unwrap().len(), 1, "{transfer}");
        shop.run("import --here ../old.jsonl").ok().says("0 new memories; 0 updated");
    }
}

#[test]
fn joined_exports_merge_and_rival_tags_end_the_same_on_both_machines() {
    let (a, b) = (Shop::new(), Shop::new());
    a.save("Port", "8080", "");
    import(&b, &export(&a));
    a.run("edit 1 --tags a").ok();
    b.run("edit 1 --tags b").ok();
    let joined = format!("\n{}{}", export(&a), export(&b));
    import(&a, &joined);
    import(&b, &joined);
    assert_eq!(export(&a), export(&b));
}

#[test]
fn a_bad_file_imports_nothing_and_says_where() {
    let (source, shop) = (Shop::new(), Shop::new());
    source.save("Good", "text", "");
    let good = export(&source);
    let memory = good.lines().last().unwrap();
    let with = |from: &str, to: &str| format!("{good}{}", memory.replace(from, to));
    for (file, reason) in [
        (format!("{good}{{\"uid\":"), "line 4: it is not JSON"),
        (with("\"title\"", "\"name\""), "line 4: missing field `title`"),
        (with("\"project\":\"shop\",", ""), "line 4: missing field `project`"),
        (with("2027-", "then-"), "is not a time"),
        (with("text", &"x".repeat(70_000)), "limit is 64 KB"),
        (good.replace("export\":2", "export\":3"), "a newer mnemo"),
        (format!("{good}<<<<<<< HEAD\n{memory}"), "line 4: git left a conflict"),
        (String::new(), "it is no export"),
        ("{\"name\": \"package\"}".into(), "it is no export"),
    ] {
        shop.0.write("shop/bad.jsonl", file);
        shop.run("import bad.jsonl").exits(1).says("bad.jsonl").says(reason);
    }
    shop.run("import -").stdin(b"{\xff").exits(1).says("not UTF-8");
    shop.run("import .").exits(1).says("no Markdown file");
    shop.run("import missing.jsonl").exits(1).says("no such file");
    assert!(shop.ids("list").is_empty());
}

#[test]
fn a_dry_run_writes_nothing() {
    let (source, shop) = (Shop::new(), Shop::new());
    source.save("New", "text", "");
    shop.0.write("new.jsonl", export(&source));
    for _ in ["without a store", "with one"] {
        let before = shop.0.whole_tree();
        shop.run("import ../new.jsonl --here --dry-run").ok().says("Would import 1 new memory");
        shop.run("export out.jsonl --dry-run").ok().says("Would export");
        shop.run("backup out.db --dry-run").ok().says("Would back up");
        assert_eq!(shop.0.whole_tree(), before);
        shop.save("Old", "text", "");
    }
}

const GO_DATABASE: &str = "
    PRAGMA journal_mode = wal;
    CREATE TABLE projects (id, name);
    CREATE TABLE mcp_clients (id, transport);
    CREATE TABLE provenance_contexts (id, agent_id, source_kind_id, mcp_client_id);
    CREATE TABLE sessions (id, project, started_at, summary, provenance_id);
    CREATE TABLE user_prompts (session_id, content, project, created_at, provenance_id);
    CREATE TABLE observations (id, sync_id, session_id DEFAULT 's1', type DEFAULT 'decision',
        title DEFAULT 'Title', content, project, scope DEFAULT 'project', deleted_at,
        created_at DEFAULT '2026-03-04 05:06:07', provenance_id DEFAULT 1);
    CREATE TABLE observation_tags (observation_id, tag);
    CREATE TABLE observation_reviews (observation_id, state, superseded_by);
    INSERT INTO projects VALUES ('go-id', 'legacy');
    INSERT INTO mcp_clients VALUES ('editor', 'stdio');
    INSERT INTO provenance_contexts VALUES (1, 'editor', 'mcp', 'editor');
    INSERT INTO sessions VALUES ('s1', 'go-id', '2026-03-04 05:06:07', NULL, 1);
    INSERT INTO user_prompts VALUES ('s1', 'why qzxtokens?', NULL, '2026-03-04 05:06:07', 1);
    INSERT INTO observations (id, sync_id, content, scope, deleted_at) VALUES
        (1, 'o1', 'replaced', 'project', NULL), (2, 'o2', 'current', 'project', NULL),
        (3, 'o3', 'deleted', 'project', '2026-03-05 00:00:00'), (4, NULL, 'mine', 'personal', NULL);
    INSERT INTO observation_tags VALUES (2, 'auth');
    INSERT INTO observation_reviews VALUES (1, 'superseded', 2);
    PRAGMA wal_checkpoint(TRUNCATE);
    INSERT INTO observations (id, sync_id, content) VALUES (5, 'o5', 'in the log');";

#[test]
fn the_go_database_is_read_with_its_log_and_left_as_it_was() {
    let writer = Shop::new();
    let go = Connection::open(writer.0.path("go.db")).unwrap();
    go.execute_batch(GO_DATABASE).unwrap();
    for side_files in [&["-wal"][..], &["-wal", "-shm"]] {
        let shop = Shop::new();
        for suffix in side_files.iter().chain(&[""]) {
            let name = format!("go.db{suffix}");
            std::fs::copy(writer.0.path(&name), shop.0.path(&name)).unwrap();
        }
        let before = shop.0.tree();
        shop.run("import ../go.db").ok().says("5 new memories");
        shop.run("import ../go.db").ok().says("5 already here");
        assert_eq!(shop.0.tree(), before);
        assert_eq!(contents(&shop, "list --project legacy"), ["in the log", "mine", "current"]);
        let current = shop.run("show 2 --project go-id --json").ok().json();
        let fields = ["tags", "earlier_versions", "agent", "mcp_transport", "created_at"];
        assert_eq!(
            json!(fields.map(|field| &current[field])),
            json!([["auth"], [1], "editor", "stdio", "2026-03-04T05:06:07Z"])
        );
    }
}

#[test]
fn the_go_export_is_read_and_its_prompts_become_history() {
    let shop = Shop::new();
    let (at, by) = ("2027-01-04 05:06:07", json!({"agent_id": "editor"}));
    let note = |id: u8, deleted: Option<&str>| {
        json!({"id": id, "session_id": "s1", "type": "manual", "title": "T", "project": "shop",
            "content": format!("note {id}"), "created_at": at, "deleted_at": deleted})
    };
    let prompt = json!({"session_id": "s1", "content": "why qzxtokens?", "project": "shop", "created_at": at, "provenance": by});
    let file = json!({"version": "0.1.0", "sessions": null,
        "observations": [note(1, None), note(2, Some(at))], "prompts": [prompt, prompt]});
    assert_eq!(import(&shop, &format!("{file:#}"))["history"], 1);
    assert_eq!(contents(&shop, "list"), ["note 1"]);

    assert!(shop.found("qzxtokens").is_empty());
    let turn = &shop.run("search --history qzxtokens --json").ok().json()[0];
    assert_eq!(
        json!([turn["agent"], turn["title"], turn["content"]]),
        json!(["editor", "2027-01-04, user, editor session s1", "why qzxtokens?"])
    );
    assert!(shop.ids("search --history qzxtokens --agent other").is_empty());

    shop.run("forget --session s2").exits(1).says("no history of a session");
    shop.run("forget --session s1 --hard").ok().says("1 turn");
    assert!(!shop.on_disk("qzxtoken"));
}

#[test]
fn a_fuzzed_file_is_imported_or_refused_and_the_store_still_reads() {
    let (source, shop, mut mangler) = (Shop::new(), Shop::new(), Mangler::new());
    source.save("Auth", "JWT", "--topic auth --tags a");
    source.save("Auth", "sessions", "--topic auth --pin");
    let (ours, at) = (export(&source), "2026-03-04 05:06:07");
    let said = json!({"id": "s", "session_id": "s", "project": "shop", "content": "c",
        "summary": "s", "created_at": at, "started_at": at, "provenance": {"agent_id": "a"}});
    let note = json!({"id": 1, "session_id": "s", "title": "T", "content": "c", "tags": ["a"],
        "topic_key": "auth", "revision_count": 1, "created_at": at});
    let go = json!({"observations": [note], "sessions": [said], "prompts": [said]}).to_string();
    for round in rounds(60) {
        let lines: Vec<_> = match round % 2 {
            0 => ours.lines().map(|line| mangler.json(line)).collect(),
            _ => vec![mangler.json(&go)],
        };
        let file = lines.join(&b'\n');
        let output = shop.run("import -").stdin(&file).output();
        let refused = output.code == 1 && output.stderr.starts_with("error: cannot import");
        assert!(output.code == 0 || refused, "{}\n{}", output.stderr, file.escape_ascii());
        assert!(!output.stderr.contains('\u{1b}'));
    }
    for args in ["projects", "list", "context", "search auth", "search --history c"] {
        assert!(!shop.run(args).ok().stdout.contains('\u{1b}'), "{args}");
    }
    let (exported, other) = (export(&shop), Shop::new());
    import(&other, &exported);
    for (first, second) in exported.lines().zip(export(&other).lines()) {
        assert_eq!(first, second);
    }
}
