//! A hook never harms its agent. `quietly` checks the exit code and stderr of every run.

use std::fs;
use std::process::Stdio;

use super::*;
use crate::support::system::plain;

const UNAVAILABLE: &str = "mnemo: memory is unavailable";
const BAD_PAYLOAD: &str = ".local/share/mnemo/hooks/last-bad-payload.txt";

#[test]
fn bad_arguments_get_the_idle_reply() {
    let chat = Chat::with_memory("cursor");
    let run = |args| quietly(chat.mnemo(args).stdin(chat.payload("session-start", "", "")));
    for args in
        ["hook", "hook nobody stop", "hook ../cursor stop", "hook fx stop", "hook --version"]
    {
        assert_eq!(run(args), "", "{args}");
    }
    let known_agent = [
        "hook cursor",
        "hook cursor never",
        "hook cursor approve",
        "hook cursor session-start extra",
        "hook cursor session-start --wrong",
        "hook cursor session-start --data-dir",
        "hook cursor session-start --home /no/such/folder",
        "--home /no/such/folder hook cursor session-start",
        "--wrong hook cursor session-start",
    ];
    for args in known_agent {
        assert_eq!(run(args), "{}\n", "{args}");
    }
}

#[test]
fn help_has_an_example_that_works() {
    let chat = Chat::with_memory("claudecode");
    chat.mnemo("hook --help").ok().says("echo '{}' | mnemo hook claudecode session-start");
    assert!(quietly(chat.mnemo("hook claudecode session-start").stdin("{}\n")).contains(MEMORY));
}

#[test]
fn bad_input_gets_the_idle_reply_from_every_agent() {
    let deep = "[".repeat(100_000);
    let inputs: [&[u8]; 6] = [b"", b"{", b"null", b"[1]", b"\xff\xfe\0", deep.as_bytes()];
    for agent in AGENTS {
        let chat = Chat::with_memory(agent);
        for input in inputs {
            let event = if chat.has("prompt") { "prompt" } else { "stop" };
            let printed = quietly(chat.hook(&format!("{agent} {event}")).at("app").stdin(input));
            assert_eq!(printed, chat.idle(), "{agent}");
            assert!(chat.last_error().starts_with("cannot read the payload"), "{agent}");
        }
    }
}

#[test]
fn fields_of_the_wrong_type_do_no_harm() {
    let chat = Chat::new("claudecode");
    for wrong in [json!(null), json!(7), json!([[]]), json!({"a": 1}), json!("\0")] {
        for event in ["session-start", "prompt", "stop"] {
            let mut payload: Value = serde_json::from_str(&chat.payload(event, "", "")).unwrap();
            payload.as_object_mut().unwrap().values_mut().for_each(|value| *value = wrong.clone());
            payload["cwd"] = json!(chat.folder);
            chat.send_raw(event, payload.to_string());
        }
    }
    assert_eq!(chat.log().iter().filter(|entry| entry["error"].is_null()).count(), 15);
}

#[test]
fn a_huge_payload_is_refused() {
    let chat = Chat::with_memory("devin");
    assert_eq!(chat.send_with("prompt", &"x".repeat(17 << 20), ""), "");
    assert!(chat.last_error().contains("larger than 16 MB"));
}

#[test]
fn byte_order_marks_and_raw_line_breaks_are_no_failure() {
    let chat = Chat::with_memory("cursor");
    let payload = chat.payload("prompt", "one\ntwo", "").replace("\\n", "\n");
    assert!(chat.send_raw("prompt", format!("\u{feff}\u{feff}{payload}")).contains(MEMORY));
    chat.send("stop");
    assert_eq!(chat.history(), ["user: one\ntwo"]);
}

#[test]
fn the_last_bad_payload_is_kept_short_masked_and_private() {
    let (chat, token) = (Chat::new("devin"), format!("ghp_{}", "a1".repeat(18)));
    chat.send_raw("stop", format!("{{pelican\\n{token} {}", "é".repeat(9000)));
    let kept = chat.sandbox.read(BAD_PAYLOAD);
    assert!(kept.starts_with("{xxxxxxx\\x") && kept.len() <= 4096 && !chat.keeps(&token));
    assert!(!chat.last_error().contains("pelican"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            chat.sandbox.path(BAD_PAYLOAD).metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }

    chat.send_raw("stop", "{walrus");
    assert_eq!(chat.sandbox.read(BAD_PAYLOAD), "{xxxxxx");
}

#[test]
fn a_session_id_is_only_ever_text() {
    let mut chat = Chat::with_memory("claudecode");
    let before = chat.sandbox.tree();
    for id in ["../../../../../escaped", "/", "a\0b", &"x".repeat(100_000)] {
        chat.session = id.into();
        assert_eq!(blocks(&chat.begin()), 1);
    }
    assert_eq!(chat.sandbox.tree(), before);
}

#[test]
fn a_locked_store_still_gives_context_and_loses_no_turn() {
    let mut chat = Chat::with_memory("claudecode").with("MNEMO_TEST_PATIENCE_MS", 3000);
    let writer = chat.store();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(chat.send("session-start").contains(MEMORY));
    assert_eq!(chat.send_with("stop", "", "While locked."), "");
    assert!(chat.last_error().contains("memory.db"), "{}", chat.last_error());

    drop(writer);
    chat.vars.pop();
    chat.send_with("stop", "", "Afterwards.");
    assert_eq!(chat.history(), ["assistant: While locked.", "assistant: Afterwards."]);
}

#[test]
fn a_corrupt_store_is_left_alone_and_the_user_told_once_each_time_it_breaks() {
    let mut chat = Chat::new("claudecode");
    let (store, junk) = (chat.sandbox.data_dir().join("memory.db"), "not a database".repeat(99));
    for (agent, start) in [
        ("claudecode", r#"{"systemMessage":""#),
        ("cursor", r#"{"additional_context":"Tell the user: "#),
    ] {
        chat.agent = agent;
        chat.sandbox.write(&store, &junk);
        assert_eq!(chat.send("stop"), chat.idle());
        let printed = chat.begin();
        assert!(printed.starts_with(&format!("{start}{UNAVAILABLE}")), "{printed}");
        assert_eq!(printed.matches("Run `mnemo doctor`.").count(), 1, "{printed}");
        chat.session += "-again";
        assert!(!chat.begin().contains(UNAVAILABLE));
        assert_eq!(chat.sandbox.read(&store), junk);

        fs::remove_file(&store).unwrap();
        assert!(!chat.begin().contains(UNAVAILABLE));
    }
}

#[test]
fn broken_settings_or_records_are_named_and_nothing_is_captured() {
    for file in [".config/mnemo/config.toml", ".local/share/mnemo/folders.json"] {
        let chat = Chat::with_memory("claudecode");
        chat.sandbox.write(file, "[hooks");
        let printed = chat.turn("My pelican", "Yes.");
        assert!(printed.contains(UNAVAILABLE) && plain(&printed).contains(file), "{printed}");
        assert!(!chat.keeps("pelican"));
    }
}

#[test]
fn damaged_state_counts_as_a_new_conversation() {
    let chat = Chat::with_memory("claudecode");
    chat.begin();
    for state in fs::read_dir(chat.sandbox.data_dir().join("hooks/sessions-v1")).unwrap() {
        fs::write(state.unwrap().path(), "{\"brie").unwrap();
    }
    assert_eq!(["prompt"; 2].map(|event| blocks(&chat.send(event))), [1, 0]);
}

#[cfg(unix)]
#[test]
fn a_pipe_in_place_of_any_file_is_not_waited_for() {
    let cases = [
        ("transcript.jsonl", 1),
        (".config/mnemo/agent-specs/claudecode.toml", 1),
        (LOG, 1),
        (".local/share/mnemo/hooks/swept", 1),
        ("app/.mnemo", 0),
        (".config/mnemo/config.toml", 0),
        (".local/share/mnemo/memory.db", 0),
        (".local/share/mnemo/folders.json", 0),
    ];
    for (file, expected) in cases {
        let chat = Chat::with_memory("claudecode");
        chat.sandbox.write(file, "");
        fs::remove_file(chat.sandbox.path(file)).unwrap();
        chat.sandbox.program("mkfifo", file).ok();
        assert_eq!(blocks(&chat.turn("Hello.", "Hi.")), expected, "{file}");
        assert!(!chat.keeps("gave up"), "{file}");
    }
}

#[test]
fn a_panic_gets_the_idle_reply_and_is_logged() {
    let chat = Chat::with_memory("cursor").with("MNEMO_TEST_FAULT", "panic");
    assert_eq!(chat.send("session-start"), "{}\n");
    assert!(chat.last_error().contains("mnemo has a bug at src"));
}

#[test]
fn input_that_never_ends_is_given_up_on() {
    let chat = Chat::new("cursor").with("MNEMO_TEST_PATIENCE_MS", 1500);
    let mut command = chat.hook("cursor prompt").command;
    let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _open = hook.stdin.take();
    let output = hook.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"{}\n"[..]));
}

#[test]
fn a_wait_that_outlasts_the_deadline_is_given_up_on() {
    let chat = Chat::new("cursor").with("MNEMO_TEST_PATIENCE_MS", 1500);
    let lock = fs::File::create(chat.sandbox.data_dir().join("folders.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(chat.send("session-start"), "{}\n");
}

/// Every other test moves the deadline. The lock is held to the end, so only the deadline ends the hook.
#[test]
fn the_real_deadline_ends_a_hook_that_is_stuck() {
    let chat = Chat::new("cursor").with("MNEMO_DEBUG", 1);
    let lock = fs::File::create(chat.sandbox.data_dir().join("folders.lock")).unwrap();
    lock.lock().unwrap();
    let mut hook = chat.hook("cursor session-start").stdin(chat.payload("session-start", "", ""));
    hook.command.env_remove("MNEMO_TEST_PATIENCE_MS");
    let output = hook.output();
    assert_eq!((output.code, &*output.stdout), (0, "{}\n"));
    assert!(output.stderr.contains("gave up after 450 ms"), "{}", output.stderr);
}

#[test]
fn a_closed_stdout_is_no_failure() {
    let chat = Chat::with_memory("claudecode");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    chat.sandbox.write("payload", "{}");
    let mut command = chat.mnemo("hook claudecode session-start").command;
    let payload = fs::File::open(chat.sandbox.path("payload")).unwrap();
    let output = command.stdin(payload).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
