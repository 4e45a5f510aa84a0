//! Memory by hand: saving, changing and forgetting.

use serde_json::json;

use crate::support::sandbox::Sandbox;
use crate::support::shop::Shop;

#[test]
fn a_day_by_hand_reads_well() {
    let shop = Shop::new();
    let mut transcript = String::new();
    for args in [
        "save Postgres Start-it-with-make --type Decision --tags db,CI --topic db",
        "save Postgres Start-it-with-make",
        "save Postgres Start-it-with-just --topic db",
        "save Subjects Keep-them-short --personal",
        "pin 2",
        "edit #2 --title Database --tags db",
        "list",
        "search starting",
        "show 2",
        "forget 3",
        "context",
        "projects",
    ] {
        transcript += &format!("$ mnemo {args}\n{}", shop.run(args).ok().stdout);
    }
    let commit = &shop.0.git("shop", "rev-parse HEAD")[..12];
    insta::assert_snapshot!(transcript.replace(commit, "[commit]"));
}

#[test]
fn outside_a_project_nothing_is_read_or_created() {
    let sandbox = Sandbox::new();
    sandbox.repo("plain");
    let before = sandbox.whole_tree();
    for args in [
        "save a b",
        "search a",
        "list",
        "show 1",
        "edit 1 --title a",
        "pin 1",
        "forget 1",
        "context",
        "export --here",
    ] {
        sandbox.mnemo(args).at("plain").exits(1).says("mnemo init");
    }
    assert_eq!(sandbox.whole_tree(), before);
}

#[test]
fn reading_creates_no_store() {
    let shop = Shop::new();
    std::fs::remove_dir(shop.0.data_dir()).unwrap();
    let before = shop.0.whole_tree();
    for args in ["search a", "search --history a", "list", "context", "projects", "export"] {
        shop.run(args).ok();
    }
    shop.run("show 1").exits(1).says("no memory #1");
    assert_eq!(shop.0.whole_tree(), before);
}

#[test]
fn a_mistyped_option_is_not_saved() {
    let shop = Shop::new();
    for args in ["save Title --persnal", "save --pinn text", "save Title --tagz=a"] {
        shop.run(args).stdin("piped").exits(2).says("no such option");
    }
    shop.run("save -- Flag --frozen-lockfile").ok();
    shop.run("save").arg("--force is banned").arg("- always").ok();
    assert_eq!(shop.ids("list"), [2, 1]);
    shop.run("list --type other").ok().says("No memory passes these filters");
}

#[test]
fn a_topic_key_supersedes_and_keeps_the_history() {
    let shop = Shop::new();
    let old = shop.save("Auth", "We use JWT", "--topic auth --pin");
    let new = shop.save("Auth", "We use sessions", "--topic AUTH");
    assert_eq!(shop.ids("list"), [new]);
    assert!(shop.found("JWT").is_empty());
    assert!(!shop.run("context").ok().stdout.contains("JWT"));
    assert_eq!(shop.show(old)["state"], "superseded");
    assert_eq!(shop.show(new)["earlier_versions"], json!([old]));
    assert_eq!(shop.show(new)["pinned"], true);
    shop.run(&format!("show {old}")).ok().says(&format!("superseded by: #{new}"));
    shop.run(&format!("edit {old} --title x")).exits(1).says("is superseded");

    let back = shop.save("Auth", "We use JWT", "--topic auth");
    assert_eq!(shop.ids("list"), [back]);
}

#[test]
fn duplicates_fold_and_pool_their_tags() {
    let shop = Shop::new();
    let first = shop.save("Port", "It is 8080", "--tags a");
    assert_eq!(shop.save("Port", "It  is\n8080\n", "--tags b"), first);
    assert_eq!(shop.show(first)["tags"], json!(["a", "b"]));
    assert_eq!(shop.save("Port", "It is 8080", ""), first);
    let other = shop.save("Proxy port", "It is 8080", "");
    shop.run(&format!("edit {other} --title Port")).exits(1).says("would repeat memory #1");
}

#[test]
fn a_correction_of_white_space_counts_and_each_spelling_is_kept() {
    for flags in ["", "--topic make"] {
        let shop = Shop::new();
        for rule in ["build:\n  cc", "build:\n    cc", "build:\n\tcc"] {
            assert_eq!(shop.show(shop.save("Rule", rule, flags))["content"], rule);
        }
        assert_eq!(shop.ids("list"), [1]);
        assert_eq!(shop.show(1)["earlier_versions"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn saving_what_was_captured_makes_it_deliberate() {
    let shop = Shop::new();
    shop.load([json!({"kind": "captured", "content": "Use the outbox"})]);
    assert_eq!(shop.save("Outbox", "Use the outbox", ""), 1);
    assert_eq!(
        (&shop.show(1)["kind"], &shop.show(1)["title"]),
        (&json!("saved"), &json!("Outbox"))
    );
}

#[test]
fn a_project_sees_its_own_and_personal_memories_only() {
    let shop = Shop::new();
    shop.0.project("trail");
    shop.run("save Maps offline-tiles").at("trail").ok();
    shop.run("save Units metric-tiles --personal").at("").ok();
    assert_eq!(shop.found("tiles"), [2]);
    for args in ["list --personal", "search tiles --personal"] {
        shop.run(args).at("").ok().says("Units");
    }
    for args in ["show 1", "edit 1 --title x", "pin 1", "forget 1 --hard"] {
        shop.run(args).exits(1).says("no memory #1");
    }
    assert_eq!(shop.ids("list --project TRAIL"), [2, 1]);
    shop.run("list --project nope").exits(1).says("`mnemo projects` lists them");
}

#[test]
fn projects_are_renamed_and_merged() {
    let shop = Shop::new();
    shop.0.project("old");
    let kept = shop.save("Port", "8080", "");
    shop.run("save Port 8080").at("old").ok();
    shop.run("save Cache redis").at("old").ok();
    shop.run("projects rename old Legacy").ok();
    shop.run("projects merge shop shop").exits(1).says("same project");
    shop.run("projects merge legacy shop").ok().says("mnemo init --id shop");
    assert_eq!(shop.ids("list"), [3, kept]);
    assert_eq!(shop.found("redis"), [3]);
    assert!(shop.ids("list --project old").is_empty());

    shop.run("projects rename old shop2").ok();
    shop.run("projects rename shop shop2").ok();
    shop.run("list --project shop2").exits(1).says("several projects");
}

#[test]
fn a_hard_forget_leaves_no_trace_even_while_the_store_is_open() {
    let shop = Shop::new();
    shop.save("Other", "stays", "");
    let server = shop.database();
    server.query_row("SELECT count(*) FROM memories", [], |_| Ok(())).unwrap();
    shop.save("Door", "code is qzxfirst", "--topic door");
    let id = shop.save("Door", "code is wvksecond", "--topic door");
    shop.run(&format!("edit {id} --content jjythird")).ok();
    shop.run(&format!("forget {id}")).ok();
    assert_eq!(shop.ids("list"), [1]);
    assert!(shop.on_disk("jjythird"));

    shop.run(&format!("forget {id} --hard")).ok();
    for word in ["qzxfirst", "wvksecond", "jjythird"] {
        assert!(!shop.on_disk(word), "{word}");
    }
    assert_eq!(shop.found("stays"), [1]);
}

#[test]
fn bad_memories_are_refused_with_the_reason() {
    let shop = Shop::new();
    shop.run("save Big").stdin("x".repeat(64 * 1024)).ok();
    shop.run("save Big").stdin("x".repeat(64 * 1024 + 1)).exits(1).says("limit is 64 KB");
    shop.run("save Big").stdin("x".repeat(2 << 20)).exits(1).says("64 KB");
    shop.run("save Blank").stdin(" \n").exits(1).says("content is empty");
    shop.run("save").arg(" ").arg("text").exits(1).says("title is empty");
    shop.run("save Binary").stdin([0xff, 0xff]).exits(1).says("not UTF-8");
    shop.run("edit 1").exits(2).says("say what to change");
    shop.run("show one").exits(2).says("memory's number");
    assert_eq!(shop.ids("list"), [1]);
}

#[test]
fn secrets_never_reach_the_disk() {
    let shop = Shop::new();
    let tail = "Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Zq7Z";
    let key = |edge| format!("-----{edge} RSA PRIVATE KEY-----");
    let prefixes = [
        "sk-",
        "sk-ant-api03-",
        "sk_live_",
        "ghp_",
        "github_pat_",
        "glpat-",
        "npm_",
        "xoxb-1",
        "AIza",
    ];
    let mut cases =
        Vec::from(prefixes.map(|prefix| (format!("a {prefix}{tail} b"), "a [redacted] b")));
    cases.extend([
        (format!("a {}{} b", "AKIA", "ZQ7Z".repeat(4)), "a [redacted] b"),
        (format!("AWS_SECRET_ACCESS_KEY={tail}"), "AWS_SECRET_ACCESS_KEY=[redacted]"),
        (format!("Authorization: Bearer {tail}"), "Authorization: Bearer [redacted]"),
        (format!("a eyJ{tail}.eyJ{tail}.{tail} b"), "a [redacted] b"),
        (format!("a {}\n{tail}\n{} b", key("BEGIN"), key("END")), "a [redacted] b"),
        (format!("a {}\n{tail}\n{tail}", key("BEGIN")), "a [redacted]"),
        ("postgres://app:Zq7Z@ss@db/x".into(), "postgres://app:[redacted]@db/x"),
        (
            "amqp://app:1234@mq amqp://app:1Zq7Z@mq".into(),
            "amqp://app:[redacted]@mq amqp://app:[redacted]@mq",
        ),
        (format!(r#"{{"env": "a\nghp_{tail}"}}"#), r#"{"env": "a\n[redacted]"}"#),
        (format!("\u{1b}[32msk-{tail}"), "\u{1b}[32m[redacted]"),
        (format!("Authorization: Basic\n  {tail}"), "Authorization: Basic\n  [redacted]"),
        ("redis://:Zq7Z@[::1]:6379".into(), "redis://:[redacted]@[::1]:6379"),
        ("a <PRIVATE>Zq7Z <private>x</private>\nZq7Z</private> b".into(), "a [redacted] b"),
        ("a <private>Zq7Z never closed".into(), "a [redacted]"),
    ]);
    for (secret, redacted) in &cases {
        let id = shop.save(&format!("T {secret}"), secret, "");
        assert_eq!(shop.show(id)["content"], *redacted);
    }
    shop.run(&format!("edit 1 --content ghp_{tail} --tags ghp_{tail} --topic ghp_{tail}")).ok();
    shop.run(&format!("edit 1 --type SK-{tail}")).ok();
    assert!(!shop.on_disk("Zq7Z") && !shop.on_disk("zq7z"));

    let harmless = "commit 3f786850e387550fdab836ed7e6dc881de23001b, task-queue-retry-with-backoff-limit, \
        let password = read_password(); http://localhost:8080/a@b git@host:a/b.git \
        postgres://app:${PASSWORD}@db `<private>` fn sk-learn npm_config_cache \
        http://localhost:3000?user=ann@example.com";
    assert_eq!(shop.show(shop.save("Code", harmless, ""))["content"], harmless);
}

#[test]
fn a_memory_cannot_steer_the_terminal() {
    let shop = Shop::new();
    shop.save(
        &format!("\u{1b}]0;x\u{7} {}", "長い題".repeat(40)),
        &"word\u{1b}[2J ".repeat(90),
        "",
    );
    for args in ["list", "search word", "pin 1"] {
        let printed = shop.run(args).env("CLICOLOR_FORCE", "").ok().stdout;
        assert!(printed.contains("\\u{1b}]0;x") && !printed.contains('\u{1b}'), "{printed}");
    }
}

#[cfg(unix)]
#[test]
fn edit_opens_the_editor_on_a_terminal_and_loses_no_typing() {
    let shop = Shop::new();
    shop.save("Old title", "old text", "");
    std::os::unix::fs::symlink(crate::support::sandbox::tools().join("sh"), shop.0.path("my sh"))
        .unwrap();
    let edit = |typed: &str| {
        shop.0.write("editor.sh", format!("[ \"$1|$2\" = '|a b' ] && printf '{typed}' > \"$3\""));
        let command =
            shop.run("edit 1").env("EDITOR", r#"'../my sh' ../editor.sh "" "a b""#).command;
        rexpect::session::spawn_command(command, Some(60_000)).unwrap().exp_eof().unwrap()
    };
    assert!(edit("\u{feff}New title\n\nnew text\n").contains("Updated #1: New title"));
    assert!(edit("\nqzx without a title").contains("kept in"));
    assert!(shop.on_disk("qzx without a title"));
    assert_eq!(shop.show(1)["content"], "new text");
}

#[test]
fn names_with_signs_and_words_with_optional_marks_are_found() {
    let cases = [
        ("The engine is in C++17", "c++"),
        ("The editor is in C#", "C#"),
        ("The driver is in C", "c"),
        ("ο διακομιστής έπεσε", "ΔΙΑΚΟΜΙΣΤΗΣ"),
        ("إعدادات الخادم", "اعدادات"),
        ("يتم التحديث تلقائيًا", "تلقائيا"),
        ("שָׁלוֹם", "שלום"),
        ("ម៉ាស៊ីនមេដំណើរការ", "ដំណើរការ"),
    ];
    let shop = Shop::new();
    shop.load(cases.map(|(content, _)| json!({ "content": content })));
    for (id, (content, query)) in (1..).zip(cases) {
        assert_eq!(shop.found(query), [id], "{query} in {content}");
    }
}

#[test]
fn a_save_prints_its_own_number_and_advises_on_standard_error() {
    let shop = Shop::new();
    shop.save("Backups", "They go to the archive bucket weekly.", "");
    let output = shop.run("save Backups").stdin("They go to the archive bucket daily.").ok();
    assert_eq!(output.says("It is close to #1").stdout, "Saved as #2.\n");
}
