//! An import takes one repository's past, whatever else has lain at its path.

use std::time::Duration;

use serde_json::json;

use super::{claude_rows, slug};
use crate::support::shop::Shop;

const CLONE: &str = "rm -rf app; git clone -q";

/// Files are dated by a clock that ticks every few milliseconds.
fn tick() {
    std::thread::sleep(Duration::from_millis(30));
}

impl Shop {
    fn shell(&self, script: &str) {
        tick();
        self.0.shell("", script);
        tick();
    }

    fn init(&self, folder: &str) {
        self.0.mnemo("init --yes --agent=claudecode").at(folder).ok();
    }

    /// A session and a memory file in `app` that both have this word.
    fn work(&self, word: &str) {
        let app = self.0.path("app");
        let (folder, now) = (format!(".claude/projects/{}", slug(&app)), jiff::Timestamp::now());
        self.0.write(
            format!("{folder}/{word}.jsonl"),
            claude_rows(word, &app, &now.to_string(), &[word]),
        );
        self.0.write(format!("{folder}/memory/{word}.md"), word);
    }

    /// The words that `app` has after an import, as turns and as memories alike.
    #[track_caller]
    fn imported(&self) -> Vec<&str> {
        self.0.mnemo("import --from-agents").at("app").ok();
        let found = |flag: &str| {
            let finds = |word: &&str| {
                self.0.mnemo(&format!("search --json {flag} {word}")).at("app").ok().json()
                    != json!([])
            };
            Vec::from_iter(["pelican", "otter", "heron"].into_iter().filter(finds))
        };
        assert_eq!(found("--history"), found(""));
        found("")
    }
}

/// `first` and `second` are repositories with long histories, and `app` is a clone of the first.
fn with_a_past() -> Shop {
    let shop = Shop::new();
    shop.0.repo("first");
    shop.0.repo("second");
    shop.shell("git clone -q first app");
    shop.work("pelican");
    shop
}

#[test]
fn a_known_repositorys_past_stays_its_own_however_it_left() {
    let replacements = [
        "rm -rf app; git clone -q second app",
        "mv app elsewhere; git clone -q second app",
        "rm -rf app/.git app/.mnemo; git -C app init -q",
        "rm -rf app; mkdir app",
    ];
    for (replace, is_upgraded) in
        replacements.into_iter().flat_map(|how| [(how, false), (how, true)])
    {
        let shop = with_a_past();
        shop.init("app");
        shop.shell(replace);
        shop.work("otter");
        shop.init("app");
        if is_upgraded {
            std::fs::remove_file(shop.0.data_dir().join("tenants.json")).unwrap();
        }
        assert_eq!(shop.imported(), ["otter"], "{replace}");
    }
}

/// Windows does not say when a folder was moved.
#[cfg(unix)]
#[test]
fn an_older_repository_that_is_moved_in_starts_there_with_its_move() {
    let shop = with_a_past();
    shop.init("app");
    shop.init("second");
    shop.shell("rm -rf app; mv second app");
    shop.work("otter");
    assert_eq!(shop.imported(), ["otter"]);
}

#[test]
fn a_repository_that_comes_back_gets_its_own_past_and_not_that_between() {
    let shop = with_a_past();
    shop.init("app");
    for (repository, word) in [("second", "otter"), ("first", "heron")] {
        shop.shell(&format!("{CLONE} {repository} app"));
        shop.init("app");
        shop.work(word);
    }
    assert_eq!(shop.imported(), ["pelican", "heron"]);
}

#[test]
fn a_first_init_and_a_new_clone_get_the_repositorys_past() {
    for (was_known, is_cloned_again) in [(false, false), (false, true), (true, true)] {
        let shop = with_a_past();
        if was_known {
            shop.init("app");
        }
        if is_cloned_again {
            shop.shell(&format!("{CLONE} first app"));
        }
        shop.init("app");
        assert_eq!(shop.imported(), ["pelican"]);
    }
}

#[test]
fn what_is_older_than_the_repository_and_its_history_is_anothers() {
    let shop = with_a_past();
    shop.shell("rm -rf app; sleep 1; git init -q app; cd app; commit new");
    shop.work("otter");
    shop.init("app");
    assert_eq!(shop.imported(), ["otter"]);
}

#[test]
fn another_tools_rows_go_by_their_time_too() {
    let shop = with_a_past();
    shop.init("app");
    let before = jiff::Timestamp::now().as_second() - 1;
    shop.shell(&format!("{CLONE} second app"));
    shop.init("app");
    let after = jiff::Timestamp::now().as_second();
    let rows = format!(
        "CREATE TABLE observations (id, project, title, narrative, created_at_epoch);
         INSERT INTO observations VALUES (1, 'app', 'A', 'pelican', {before}), (2, 'app', 'B', 'otter', {after});"
    );
    shop.sqlite("claude-mem.db", &rows);
    shop.0.mnemo("import ../claude-mem.db").at("app").ok().says("of other projects");
    let listed = shop.0.mnemo("list --json").at("app").ok().stdout;
    assert!(listed.contains("otter") && !listed.contains("pelican"), "{listed}");
}

#[test]
fn a_session_that_names_its_repository_is_judged_by_that() {
    let shop = with_a_past();
    for (word, repository) in [("otter", "first"), ("heron", "second")] {
        let git =
            json!({"repository_url": shop.0.git(repository, "rev-parse --show-toplevel").trim()});
        let rows = [
            json!({"payload": {"id": word, "cwd": shop.0.path("app"), "git": git}}),
            json!({"payload": {"type": "user_message", "message": word}}),
        ];
        shop.0.write(format!(".codex/sessions/rollout-{word}.jsonl"), super::lines(&rows));
    }
    shop.shell(&format!("{CLONE} first app"));
    shop.init("app");
    shop.0.mnemo("import --from-agents").at("app").ok();
    assert_eq!(shop.turns(), ["claudecode pelican user: pelican", "codex otter user: otter"]);
}

#[test]
fn a_session_outside_git_counts_if_it_led_up_to_the_repository() {
    for is_known in [false, true] {
        let shop = with_a_past();
        if is_known {
            shop.init("app");
        }
        shop.shell("rm -rf app; sleep 1; git init -q app; cd app; commit new");
        shop.init("app");
        let mut sql = String::from(
            "CREATE TABLE session_v2 (id, project_id, parent_id, directory);
             CREATE TABLE session_message (session_id, type, seq, time_created, data);",
        );
        let (app, now) = (shop.0.path("app"), jiff::Timestamp::now().as_millisecond());
        for (word, project, minutes) in
            [("otter", "global", 10), ("heron", "global", 90), ("stork", "4b825dc6", 10)]
        {
            let (app, time) = (app.display(), now - minutes * 60_000);
            sql += &format!(
                r#"INSERT INTO session_v2 VALUES ('{word}', '{project}', NULL, '{app}');
                INSERT INTO session_message VALUES ('{word}', 'user', 0, {time}, '{{"text": "{word}"}}');"#
            );
        }
        std::fs::create_dir_all(shop.0.path(".local/share/opencode")).unwrap();
        shop.sqlite(".local/share/opencode/opencode.db", &sql);
        shop.0.mnemo("import --from-agents").at("app").ok();
        let expected: &[&str] = if is_known { &[] } else { &["opencode otter user: otter"] };
        assert_eq!(shop.turns(), expected);
    }
}
