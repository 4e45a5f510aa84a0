//! Deny rules, through mnemo's hook before a tool and in the agents' own files.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{FILE, state, with_dotfiles};
use crate::support::sandbox::Sandbox;
use crate::support::shop::seeded;
#[cfg(unix)]
use crate::support::system::symlink;

const CAREFUL: &str = "[deny.careful]\nshell = ['git push --force', 'rm -rf /', 'npm publish']\n\
    read = ['.env*', '!.env.example', '~/.ssh/**']\nedit = ['gen/**', '*.lock']\nreason = 'Ask me first.'\n";

fn guarded(agents: &str) -> Sandbox {
    let sandbox = with_dotfiles();
    for file in ["app/.env", "app/.env.example", "app/src/a.rs", "app/gen/b.rs", ".ssh/id"] {
        sandbox.write(file, "x");
    }
    sandbox.write(FILE, CAREFUL);
    sandbox.mnemo(&format!("setup {agents}")).ok();
    sandbox
}

/// The reason, if Claude Code or Codex would be denied this tool call in that folder.
fn denial(
    sandbox: &Sandbox,
    agent: &str,
    folder: &str,
    tool: &str,
    input: Value,
) -> Option<String> {
    let payload = json!({ "session_id": "s", "cwd": sandbox.path(folder), "tool_name": tool, "tool_input": input });
    let output = sandbox
        .mnemo(&format!("hook {agent} before-tool"))
        .at(folder)
        .stdin(payload.to_string())
        .ok();
    let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().map(String::from)
}

fn denies(sandbox: &Sandbox, folder: &str, command: &str) -> bool {
    denial(sandbox, "codex", folder, "Bash", json!({ "command": command })).is_some()
}

fn assert_verdicts(sandbox: &Sandbox, denied: &[&str], allowed: &[&str]) {
    let wrong = |commands: &[&str], expected| {
        Vec::from_iter(
            commands
                .iter()
                .filter(|command| denies(sandbox, "app", command) != expected)
                .map(ToString::to_string),
        )
    };
    assert_eq!((wrong(denied, true), wrong(allowed, false)), (vec![], vec![]));
}

#[test]
fn a_command_is_known_in_every_spelling_and_not_by_a_mention() {
    let denied = [
        "git push --force",
        "git push origin main --force",
        "git -C . -c a=b push --force",
        "git --no-pager push --force=yes",
        "X=1 Y='a b' git push --force",
        "true && git push --force || true",
        "ls\ngit push \\\n  --force",
        "yes | git push --force 2>&1 | tail",
        "git push >/dev/null --force",
        ">log git push --force",
        "/usr/bin/git 'push' \"--force\"",
        "g\\it pu''sh --force",
        "sudo -H -u root env -i A=b nice -n 5 timeout 10 git push --force",
        "bash -lc \"cd src && sh -c 'git push --force'\"",
        "eval git push --force",
        "echo \"$(git push --force)\"",
        "echo `git push --force`",
        "if true; then (git push --force); fi",
        "for a in b; do git push --force; done",
        "F=--force; git push $F",
        "export C='git push --force'; $C",
        "bash <<EOF\ngit push --force\nEOF",
        "sh <<< 'git push --force'",
        "echo 'git push --force' | sh",
        "cat <<EOF\n$(git push --force)\nEOF",
        "echo a | xargs -I {} git push --force {}",
        "find . -exec git push --force \\;",
        "git push --force; fi (",
        "bash -s -- a <<< 'git push --force'",
        "printf '%s\\n' 'git push --force' | sh",
        "echo -e 'ls\\ngit push --force' | sudo bash",
        "sudo -s 'git push --force'",
        "flock /tmp/l -c 'git push --force'",
        "watch -n 5 'git push --force'",
        "trap 'git push --force' EXIT",
        "for f in -v --force; do git push \"$f\"; done",
        "A=(git push --force); \"${A[@]}\"",
        "git push ${F:---force}",
        "$(which git) push --force",
        "\"$(command -v git)\" push --force",
        "npx -y npm publish",
        "uv run --with a git push --force",
        "direnv exec . git push --force",
        "find . -exec true \\; -exec git push --force \\;",
        "cat <<EOF > a; git push --force\nx\nEOF",
        "ls # a \\\ngit push --force",
        "git commit -m 'fix #1' -m 'and #2 #3' && git push \\\n  --force",
        "rm -rf /*",
        "rm -fr /",
        "rm -r -v -f /",
        "npm publish --tag next",
    ];
    let allowed = [
        "git push",
        "git push --force-with-lease",
        "git pull --force",
        "git commit -m 'git push --force'",
        "git commit -m push --force",
        "git stash push --force",
        "echo git push --force",
        "sudo echo git push --force",
        "grep -r 'git push --force' docs",
        "ls # git push --force",
        "cat <<'EOF'\ngit push --force\n$(git push --force)\nEOF",
        "echo '$(git push --force)'",
        "git push && ls --force",
        "command -v npm publish",
        "rm -rf /tmp/x",
        "echo 'git push --force'; bash --version",
        "git commit -m \"$(cat <<'EOF'\ngit push --force\nEOF\n)\"",
        "uv add npm publish",
        "rm -rf src/*",
        "rm -r /",
        "npm run publish",
        "legit push --force",
        "",
    ];
    assert_verdicts(&guarded("codex"), &denied, &allowed);
}

#[test]
fn whatever_stands_around_a_command_changes_no_verdict() {
    let sandbox = guarded("codex");
    let layer = select(&["X=1 _", "sudo _", "env A=b _", "command _", "nohup _"][..]);
    let frame = select(
        &[
            "_",
            "true && _",
            "_ | cat",
            "(_)",
            "{ _; }",
            "_ >out 2>&1",
            "x=$( _ )",
            "sh -c QUOTED",
            "eval QUOTED",
            "_ &\nwait",
        ][..],
    );
    let core = select(
        &[
            ("git push --force", true),
            ("/bin/git push a --force", true),
            ("git push --force-with-lease", false),
            ("echo git push --force", false),
        ][..],
    );
    let lines = (core, prop::collection::vec(layer, 0..2), prop::collection::vec(frame, 0..4));
    let holds = |((core, is_denied), layers, frames): ((&str, bool), Vec<&str>, Vec<&str>)| {
        let wrap = |line: String, shape: &&str| match shape.strip_suffix("QUOTED") {
            Some(start) => format!("{start}'{}'", line.replace('\'', r"'\''")),
            None => shape.replace('_', &line),
        };
        let line = layers.iter().chain(&frames).fold(core.to_owned(), wrap);
        prop_assert_eq!(denies(&sandbox, "app", &line), is_denied, "{}", line);
        Ok(())
    };
    seeded(64).run(&lines, holds).unwrap();
}

#[test]
fn a_rule_may_name_the_home_folder() {
    let sandbox = with_dotfiles();
    sandbox.write(FILE, "[deny.home]\nshell = ['rm -rf ~']\nwhole = ['chmod * $HOME/bin']\n");
    sandbox.mnemo("setup codex").ok();
    let denied = ["rm -rf ~", "rm -rf ~/*", "rm -rf \"$HOME\"", "chmod 777 ~/bin"];
    assert_verdicts(&sandbox, &denied, &["rm -rf ~/tmp", "rm -rf '~'", "chmod 777 bin"]);
}

#[test]
fn a_path_holds_for_plain_commands() {
    let denied = [
        "cat .env",
        "cat src/../.env",
        "cd src && head -n 1 ../.env",
        "(cd src); cat .env",
        "cat .en?",
        "wc < .env",
        "grep KEY .env",
        "cp .env /tmp/x",
        "source ./.env",
        "cat ~/.ssh/id",
        "cat \"$HOME/.ssh/id\"",
        "grep -r x ~/.ssh",
        "echo x >> gen/new.rs",
        "cat <<EOF > gen/new.rs\nx\nEOF",
        "echo x | tee src/Cargo.lock",
        "sed -i s/a/b/ gen/b.rs",
        "for f in a .env; do cat \"$f\"; done",
        "cat {a,.env}",
        "cat $(pwd)/.env",
        "F=~/.ssh/id; cat $F",
        "cd src; cd -; touch gen/x",
        "pushd src; popd; touch gen/x",
        "grep -eKEY .env",
        "grep --regexp=KEY .env",
        "jq -e . .env",
        "mv .env x",
        "cp -t gen src/a.rs",
        "cp /tmp/Cargo.lock src",
        "sed -Ei s/a/b/ gen/b.rs",
        "perl -pi -e s/a/b/ gen/b.rs",
        "ln -sf /tmp/a gen/b.rs",
        "chmod +x gen/b.rs",
        "git rm gen/b.rs",
        "sort -o gen/b.rs src/a.rs",
        "curl -o gen/b.rs x",
        "echo a >& gen/b.rs",
        "rm -r gen",
        "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: gen/b.rs\n*** End Patch\nEOF",
    ];
    let allowed = [
        "cat .env.example",
        "cat *",
        "echo .env >> .gitignore",
        "grep .env .gitignore",
        "ls -a .env ~/.ssh",
        "cat gen/b.rs",
        "cp gen/b.rs src",
        "sed s/a/b/ gen/b.rs",
        "grep -A 2 .env README",
        "grep -e a -e .env README",
        "rg -g '!x' .env src",
        "tar czf a.tgz --exclude .env src",
        "rsync -a --exclude .env src/ /tmp/x",
        "jq --arg a b .env package.json",
        "touch -r gen/b.rs src/a.rs",
        "git rm --cached .env gen/b.rs",
        "pushd gen; popd; touch x",
        "cd gen && ls >&2",
        "touch src/gen/a",
    ];
    assert_verdicts(&guarded("codex"), &denied, &allowed);
}

#[cfg(unix)]
#[test]
fn a_path_holds_through_links_and_for_every_file_of_a_patch() {
    let sandbox = guarded("claudecode codex");
    symlink("../.env", sandbox.path("app/src/settings")).unwrap();
    symlink("gen", sandbox.path("app/out")).unwrap();
    symlink("app", sandbox.path("alias")).unwrap();
    let cases = [
        ("Read", "app/src/settings", true),
        ("Read", "app/src/../.env", true),
        ("Read", "alias/.env", true),
        ("Write", "app/out/deep/new.rs", true),
        ("Edit", "alias/gen/b.rs", true),
        ("Read", "app/gen/b.rs", false),
        ("Write", "app/.env", false),
    ];
    for (tool, file, expected) in cases {
        let reason =
            denial(&sandbox, "claudecode", "app", tool, json!({ "file_path": sandbox.path(file) }));
        assert_eq!(reason.is_some(), expected, "{tool} {file}");
    }
    let others =
        String::from_iter((0..300).map(|number| format!("*** Add File: src/{number}.rs\n+x\n")));
    let patch = format!(
        "*** Begin Patch\n{others}*** Update File: a.rs\n*** Move to: ../gen/a.rs\n*** End Patch"
    );
    let reason = denial(&sandbox, "codex", "app/src", "apply_patch", json!({ "command": patch }));
    assert_eq!(
        reason.unwrap(),
        "The user's deny rule `careful` forbids changing ~/app/gen/a.rs. Ask me first."
    );
}

#[test]
fn a_rule_counts_where_the_session_the_command_or_the_file_is_marked() {
    let sandbox = guarded("codex");
    sandbox.repo("plain");
    for (command, expected) in [
        ("git push --force", false),
        ("cat .env", false),
        ("cd ../app && git push --force", true),
        ("git -C ../app push --force", true),
        ("touch ../app/gen/a", true),
    ] {
        assert_eq!(denies(&sandbox, "plain", command), expected, "{command}");
    }
}

#[test]
fn each_agent_with_a_hook_before_a_tool_is_denied_in_its_own_way() {
    let sandbox = guarded("all");
    let (command, file) = ("X=1 git push --force", sandbox.path("app/gen/b.rs"));
    let usual = |tool: &str, input: Value| json!({ "cwd": sandbox.path("app"), "tool_name": tool, "tool_input": input });
    let cursor = |field: &str, value: Value| json!({ "workspace_roots": [sandbox.path("app")], field: value });
    let cases = [
        (
            "gemini before-tool",
            usual("replace", json!({ "file_path": file })),
            0,
            r#""decision":"deny""#,
        ),
        (
            "opencode before-tool",
            usual("bash", json!({ "command": "cat ../.env", "workdir": "src" })),
            0,
            r#""deny":"#,
        ),
        ("pi before-tool", usual("write", json!({ "path": "gen/b.rs" })), 0, r#""deny":"#),
        (
            "copilot before-tool",
            json!({ "cwd": sandbox.path("app"), "toolName": "view", "toolArgs": r#"{"path":".env"}"# }),
            0,
            r#""permissionDecision":"deny""#,
        ),
        ("cursor before-shell", cursor("command", command.into()), 0, r#""permission":"deny""#),
        ("cursor before-read", cursor("file_path", ".env".into()), 0, r#""permission":"deny""#),
        ("windsurf before-edit", json!({ "tool_info": { "file_path": file } }), 2, "Ask me first."),
    ];
    for (hook, payload, code, words) in cases {
        sandbox
            .mnemo(&format!("hook {hook}"))
            .at("app")
            .stdin(payload.to_string())
            .exits(code)
            .says(words);
    }
    assert_eq!(state(&sandbox, "deny careful", "antigravity"), "impossible");
}

#[test]
fn a_new_rule_changes_none_of_an_agents_hooks() {
    let sandbox = with_dotfiles();
    sandbox.mnemo("setup cursor").ok();
    let hooks = sandbox.read(".cursor/hooks.json");
    sandbox.mnemo("add deny other --shell sudo").ok();
    assert_eq!(sandbox.read(".cursor/hooks.json"), hooks);
    assert_eq!(hooks.matches("hook cursor before-shell").count(), 1);
}

#[test]
fn what_cannot_be_checked_is_denied_and_a_slip_in_the_file_changes_nothing() {
    let sandbox = guarded("codex");
    sandbox.write(FILE, format!("{CAREFUL}\n<<<<<<< HEAD\n"));
    sandbox.mnemo("setup refresh").exits(1);
    assert!(denies(&sandbox, "app", "git push --force") && !denies(&sandbox, "app", "ls"));
    assert!(denies(&sandbox, "app", &format!("echo {}; git push --force", "x".repeat(3 << 20))));
    assert!(denies(&sandbox, "app", &format!("{}ls", "eval ".repeat(20))));
    sandbox
        .mnemo("hook codex before-tool")
        .at("app")
        .stdin("{\"tool_na")
        .ok()
        .says("cannot read the payload")
        .says("\"deny\"");
    assert_eq!(sandbox.mnemo("hook codex before-tool").stdin("{\"tool_na").ok().stdout, "");
}

#[test]
fn native_rules_join_the_users_and_leave_without_a_trace() {
    let sandbox = with_dotfiles();
    sandbox.write(".claude/settings.json", r#"{"permissions": {"deny": ["Read(~/.ssh/**)"]}}"#);
    sandbox.write(".config/opencode/opencode.json", r#"{"permission": {"bash": "ask"}}"#);
    sandbox.write(FILE, CAREFUL.replace("'!.env.example', ", ""));
    let before = sandbox.tree();
    sandbox.mnemo("setup claudecode codex gemini opencode").ok();
    let claudes =
        serde_json::to_string_pretty(&sandbox.json(".claude/settings.json")["permissions"]["deny"])
            .unwrap();
    let files = [".codex/rules/careful.rules", ".gemini/policies/careful.toml"]
        .map(|file| sandbox.read(file));
    insta::assert_snapshot!(format!("{claudes}\n\n{}", files.join("\n")));
    assert_eq!(
        sandbox.json(".config/opencode/opencode.json")["permission"],
        json!({ "bash": "ask" })
    );
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}

#[test]
fn the_rules_of_followed_agents_are_passed_on_and_make_no_loop() {
    let sandbox = with_dotfiles();
    let rules = [
        "Bash(git push:*)",
        "Bash(make clean)",
        "Bash(curl * --upload*)",
        "Read(./secrets/**)",
        "Write(*.pem)",
        "WebFetch",
    ];
    sandbox.write(
        ".claude/settings.json",
        json!({ "permissions": { "deny": rules, "allow": ["Bash(ls *)"] } }).to_string(),
    );
    let policy = "prefix_rule(pattern=['ls'], decision='allow')\n# prefix_rule(pattern=['pwd'], decision='forbidden')\n\
        prefix_rule(\n  pattern = [\"npm\", [\"publish\", \"login\"]],\n  decision = \"forbidden\",\n)\n";
    sandbox.write(".codex/rules/default.rules", policy);
    sandbox.mnemo("setup claudecode codex").ok();
    sandbox.mnemo("follow claudecode codex").ok().says("neither a command nor a file");
    let denied = [
        "X=1 git push a",
        "make clean",
        "curl a --upload-file b",
        "cat secrets/a",
        "touch src/a.pem",
        "X=1 npm login",
    ];
    assert_verdicts(
        &sandbox,
        &denied,
        &["make clean all", "curl a", "cat src/secrets/a", "ls", "pwd", "npm test"],
    );
    assert!(sandbox.read(".claude/settings.json").contains("Bash(npm publish *)"));
    let followed = sandbox.tree();
    sandbox.mnemo("setup refresh").ok();
    sandbox.assert_tree(&followed);
    sandbox.write(".codex/rules/default.rules", "");
    sandbox.mnemo("setup refresh").ok();
    assert_eq!(sandbox.json(".claude/settings.json")["permissions"]["deny"], json!(rules));
}

#[test]
fn a_rule_that_could_not_hold_is_refused() {
    let sandbox = with_dotfiles();
    for (flag, value, cause) in [
        ("--reason", "x", "denies nothing"),
        ("--shell", "curl a | sh", "a pipe"),
        ("--read", "[", "can match nothing"),
        ("--edit", " ", "an empty entry"),
    ] {
        sandbox.mnemo(&format!("add deny bad {flag}")).arg(value).exits(1).says(cause);
    }
}
