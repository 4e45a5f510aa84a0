//! The databases of other memory tools.

use crate::support::shop::Shop;

#[test]
fn claude_mem_gives_this_projects_rows_as_captured() {
    let shop = Shop::new();
    let sql = r#"
        CREATE TABLE sdk_sessions (id, content_session_id, memory_session_id, project);
        CREATE TABLE observations (id, memory_session_id, project, type, title, narrative, facts, concepts, created_at);
        CREATE TABLE session_summaries (id, memory_session_id, project, request, next_steps, created_at);
        CREATE TABLE user_prompts (id, content_session_id, prompt_text, created_at);
        INSERT INTO sdk_sessions VALUES (1, 's', 'm', 'shop');
        INSERT INTO observations VALUES
          (1, 'm', 'shop', 'bugfix', 'Cents', 'Floats lost one.', '["Use i64"]', '["money"]', '2026-05-01T00:00:00.000Z'),
          (2, 'm', 'shop/feature', 'decision', 'Tabs', NULL, NULL, 'no list', '2026-05-01T00:00:00.000Z'),
          (3, 'm', 'shop', 'sensitive', 'Zebra', 'Zebra', NULL, NULL, '2026-05-01T00:00:00.000Z'),
          (4, 'n', 'shop-old', 'change', 'Far', NULL, NULL, NULL, '2026-05-01T00:00:00.000Z');
        INSERT INTO session_summaries VALUES (1, 'm', 'shop', 'Fix it', 'Ship', '2026-05-01T00:00:00.000Z');
        INSERT INTO user_prompts VALUES (1, 's', 'Ask', '2027-01-10T08:00:00.000Z');"#;
    drop(shop.sqlite("claude-mem.db", sql));
    let before = shop.0.tree();

    shop.run("import ../claude-mem.db").ok().says("of other projects (--here takes them): 1 row");

    assert_eq!(
        shop.memories(),
        [
            "claude-mem, bugfix, Cents: Cents\n\nFloats lost one.\n\n- Use i64",
            "claude-mem, decision, Tabs: Tabs",
            "claude-mem, session_summary, Session summary: request: Fix it\n\nnext steps: Ship",
        ]
    );
    let first = shop.show(1);
    assert_eq!([&first["kind"], &first["created_at"]], ["captured", "2026-05-01T00:00:00Z"]);
    assert!(shop.0.tree() == before);
    shop.run("import ../claude-mem.db").ok().says("Imported nothing new");
    shop.run("import ../claude-mem.db --here").ok().says("Imported 1 memory.");
    shop.claude_session("s", "shop", &["Ask", "Answer"]);
    shop.import_past();
    assert_eq!(shop.turns(), ["claude-mem s user: Ask", "claudecode s assistant: Answer"]);
}

#[test]
fn engram_goes_by_its_own_name_for_the_project_and_else_by_the_folder() {
    let shop = Shop::new();
    let sql = "
        CREATE TABLE sessions (id, project, directory, summary);
        CREATE TABLE observations (id, session_id, type, title, content, project, topic_key,
          created_at DEFAULT '2026-05-01 10:00:00', deleted_at);
        CREATE TABLE user_prompts (session_id, content, created_at);
        INSERT INTO sessions VALUES
          ('a', '', '$HOME/shop/src', NULL), ('b', 'shop', '$HOME/shop', NULL), ('c', 'store', '$HOME', NULL);
        INSERT INTO observations (id, session_id, type, title, content, project, topic_key, deleted_at) VALUES
          (1, 'a', 'decision', 'Cents', 'Use i64', NULL, 'money', NULL),
          (2, 'a', 'decision', 'Gone', 'Zebra', 'store', NULL, '2026-06-01 10:00:00'),
          (3, 'b', 'decision', 'Far', 'Zebra', 'shop', NULL, NULL),
          (4, 'c', 'manual', 'Tabs', 'Not spaces', 'store', NULL, NULL);
        INSERT INTO user_prompts VALUES ('a', 'Ask', '2027-01-10 08:00:00'), ('b', 'Zebra', '2027-01-10 08:00:00');";
    drop(shop.sqlite("engram.db", sql));

    shop.0.git("shop", "remote add origin git@example.com:acme/Store.git");
    shop.run("import ../engram.db").ok().says("2 rows, of shop.");

    assert_eq!(
        shop.memories(),
        ["engram, decision, Cents: Use i64", "engram, manual, Tabs: Not spaces"]
    );
    assert_eq!(
        [&shop.show(1)["topic_key"], &shop.show(1)["created_at"]],
        ["money", "2026-05-01T10:00:00Z"]
    );
    assert_eq!(shop.turns(), ["engram a user: Ask"]);
    shop.0.write("shop/.engram/config.json", r#"{"project_name": "Shop"}"#);
    shop.run("import ../engram.db").ok().says("Imported 1 memory").says("rows, of store.");
}
