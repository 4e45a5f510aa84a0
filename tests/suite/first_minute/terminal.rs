//! Output and questions in a real pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};
use serde_json::json;
use textwrap::core::display_width;

use crate::support::sandbox::MNEMO;
use crate::support::shop::Shop;

const TITLE: &str =
    "Invoices of long-standing customers round each line before the total is summed";

/// `line` is a shell's, in which `mnemo` is the program.
fn terminal(shop: &Shop, columns: usize, line: &str) -> PtySession {
    let script =
        format!("stty rows 90 cols {columns}; mnemo() {{ \"$0\" \"$@\"; }}; cd shop; {line}");
    let mut command = shop.0.command("sh");
    command.args(["-c", &script, MNEMO]).env("TERM", "xterm").env("NO_COLOR", "1");
    spawn_command(command, Some(60_000)).unwrap()
}

/// The terminal's reader takes each byte for a character.
fn printed(shop: &Shop, columns: usize, line: &str) -> String {
    let seen = terminal(shop, columns, line).exp_eof().unwrap();
    let bytes: Result<Vec<u8>, _> = seen.chars().map(u8::try_from).collect();
    bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(seen).replace('\r', "")
}

fn answer(terminal: &mut PtySession, question: &str, keys: &str) -> String {
    let seen = terminal.exp_string(question).unwrap();
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
    seen
}

#[test]
fn memories_fit_any_terminal_with_every_word_whole() {
    let shop = Shop::new();
    let content = format!("{TITLE}, so {TITLE}.\n\n\t- {TITLE}");
    shop.save(TITLE, &content, "--type architecture --pin --tags billing,rounding");
    shop.save(&"請求書の金額は整数で持つ。".repeat(6), &"端数は行ごとに丸める。".repeat(20), "");
    for columns in [30, 59, 80, 200] {
        for (command, count) in [("list", 1), ("show 1", 4), ("show 2", 0)] {
            let text = printed(&shop, columns, &format!("mnemo {command}"));
            assert!(text.lines().all(|line| display_width(line) <= columns), "{columns}:\n{text}");
            let words = Vec::from_iter(text.split_whitespace()).join(" ");
            assert_eq!(words.matches(TITLE).count(), count, "{columns}:\n{text}");
            let joined = words.replace(' ', "");
            assert_eq!(joined.contains(&"請求書の金額は整数で持つ。".repeat(6)), count < 4);
        }
    }
    assert_eq!(printed(&shop, 300, "mnemo list").lines().count(), 2);
    let piped = printed(&shop, 30, "mnemo list | cat; mnemo show 1 | cat");
    assert!(piped.contains(&format!("{TITLE} (architecture, pinned) by cli\n")), "{piped}");
    assert!(piped.contains(&format!("#1 {TITLE}\n")) && piped.contains(&content), "{piped}");
}

#[test]
fn the_demo_and_the_status_fit_a_narrow_terminal() {
    let text = printed(&Shop::new(), 60, "mnemo demo; mnemo status");
    assert!(text.contains("All is well") && text.contains("Add-ons"), "{text}");
    assert_eq!(text.lines().find(|line| display_width(line) > 60), None);
}

#[test]
fn init_names_its_files_and_the_archive_before_it_asks() {
    let shop = Shop::new();
    shop.0.write(".cursor/argv.json", "{}");
    let before = shop.0.tree();
    for (line, picks) in [("mnemo init", true), ("mnemo init cursor", false)] {
        let mut init = terminal(&shop, 80, line);
        if picks {
            answer(&mut init, "(detected)", "\r");
        }
        let seen = answer(&mut init, "Set up now?", "\x1b");
        for part in ["update    .mnemo", "AGENTS.md", ".cursor/rules/mnemo.mdc", "is archived"] {
            assert!(seen.contains(part), "{part} is not in {seen}");
        }
        init.exp_eof().unwrap();
        assert_eq!(shop.0.tree(), before);
    }
}

#[test]
fn unticking_an_agent_drops_it() {
    let shop = Shop::new();
    shop.run("init claude cursor").ok();
    let mut init = terminal(&shop, 80, "mnemo init");
    answer(&mut init, "[x] Cursor", " \r");
    let seen = answer(&mut init, "Apply these changes?", "y");
    assert!(seen.contains("remove    .claude/rules/mnemo.md"), "{seen}");
    init.exp_eof().unwrap();
    assert_eq!(shop.0.json("shop/.mnemo")["agents"], json!(["cursor"]));
}

#[test]
fn the_editor_is_a_line_for_the_shell_or_a_plain_path() {
    let shop = Shop::new();
    shop.save("Old", "text", "");
    let edit = |editor: &str| {
        let command = shop.run("edit 1").env("EDITOR", editor).env("VISUAL", " ").command;
        spawn_command(command, Some(60_000)).unwrap().exp_eof().unwrap()
    };
    assert!(edit(r#"sh -c "printf 'Nested\nquotes' > \"\$1\"" editor"#).contains("#1: Nested"));
    shop.0.write("my editor's", "#!/bin/sh\nprintf 'Plain\\npath' > \"$1\"");
    let path = shop.0.path("my editor's");
    std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    assert!(edit(path.to_str().unwrap()).contains("#1: Plain"));
    assert!(edit("no-such-editor --wait").contains("set EDITOR"));
}

#[test]
fn a_wait_shows_what_it_is_for() {
    let shop = Shop::new();
    let lock = std::fs::File::create(shop.0.data_dir().join("installs.lock")).unwrap();
    lock.lock().unwrap();
    let mut setup = terminal(&shop, 80, "mnemo setup codex");
    setup.exp_string("Waiting for another mnemo").unwrap();
    drop(lock);
    assert!(setup.exp_eof().unwrap().contains("~/.codex/hooks.json"));
}

#[test]
fn the_enter_after_a_letter_does_not_answer_the_next_question() {
    let shop = Shop::new();
    shop.0.write(".cursor/argv.json", "{}");
    let before = shop.0.tree();
    let mut init = terminal(&shop, 80, "mnemo init");
    answer(&mut init, "(detected)", "\r");
    answer(&mut init, "Set up now?", "y\r");
    answer(&mut init, "Apply these changes?", "n");
    assert!(init.exp_eof().unwrap().contains("Cancelled"));
    assert_eq!(shop.0.tree(), before);
}
