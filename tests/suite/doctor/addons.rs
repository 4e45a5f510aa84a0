//! Add-ons that work are no error, and those that cannot are not passed.

use super::Machine;

const FILE: &str = ".config/mnemo/addons.toml";

/// Only shell built-ins. `$1` says what is odd about it.
const SERVER: &str = r#"case $1 in
  banner) echo 'Ready on stdio' ;;
  in-repo) [ -e .git ] || { echo 'not in a repository' >&2; exit 1; } ;;
  variable) [ "$SHOP_TOKEN" ] || exit 1 ;;
  garbage) echo 'Usage: server'; exit ;;
esac
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $1$line in
    *notifications/*) continue ;;
    stateless*'"initialize"'* | refuses*) answer='"error":{"code":-32601,"message":"unknown"}' ;;
    *'"initialize"'* | *server/discover*) answer='"result":{"capabilities":{"tools":{}}}' ;;
    stateless*protocolVersion* | *'"cursor"'*) answer='"result":{"tools":[{"name":"last"}]}' ;;
    stateless*) answer='"error":{"code":-32602,"message":"no version"}' ;;
    *) answer='"result":{"tools":[{"name":"first"}],"nextCursor":"2"}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done"#;

#[test]
fn a_server_that_an_agent_could_use_is_no_error() {
    let machine = Machine::with("codex");
    machine.script("bin/server", SERVER);
    for (oddity, faults, said) in [
        ("paged", "", "2 tools: first, last"),
        ("stateless", "", "1 tool: last"),
        ("banner", "warning addon.noisy", "2 tools"),
        ("in-repo", "warning addon.quits", "not in a repository"),
        ("variable", "warning addon.needs-variable", "does not get in Codex"),
        ("refuses", "error addon.fails", "it refused both"),
        ("garbage", "error addon.fails", "other than JSON"),
    ] {
        machine.write(FILE, format!("servers.db = {{ command = 'server', args = ['{oddity}'] }}"));
        machine.ok("setup refresh");
        let doctor = || machine.run("doctor").env("SHOP_TOKEN", "t");
        assert_eq!(super::machine::faults(doctor()), faults, "{oddity}");
        doctor().output().says(said);
    }
}

#[test]
fn a_missing_script_or_interpreter_is_an_error() {
    let machine = Machine::with("claudecode");
    machine.script("bin/python3", "exit 2");
    machine.script("bin/sh", "exit 2");
    machine.write("kept.py", "");
    let lines =
        [("venv", "/no/such/python"), ("env", "/usr/bin/env -S ruby9 -w"), ("dos", "/bin/sh\r")];
    for (name, line) in lines {
        machine.write(format!("bin/{name}"), format!("#!{line}\n"));
        machine.chmod(&format!("bin/{name}"), 0o755);
    }
    for (declaration, said) in [
        (
            "hooks.x = { on = 'stop', command = ['python3', '${HOME}/gone.py'] }",
            "~/gone.py is missing",
        ),
        ("hooks.x = { on = 'stop', command = ['python3', '-u', '~/gone'] }", "~/gone is missing"),
        (
            "hooks.x = { on = 'stop', command = ['sh', '-c', 'python3 ~/gone.py'] }",
            "~/gone.py is missing",
        ),
        ("hooks.x = { on = 'stop', line = '$HOME/gone.sh --all' }", "~/gone.sh is missing"),
        ("servers.x = { command = 'python3', args = ['~/gone.py'] }", "~/gone.py is missing"),
        ("hooks.x = { on = 'stop', command = ['venv'] }", "interpreter /no/such/python"),
        ("servers.x = { command = 'env' }", "interpreter ruby9"),
        ("hooks.x = { on = 'stop', command = ['dos'] }", "a Windows line end"),
        ("hooks.x = { on = 'stop', command = ['python3', '~/kept.py', '~/out.log'] }", ""),
        ("hooks.x = { on = 'stop', line = '[ -x ~/maybe.sh ] && ~/maybe.sh' }", ""),
    ] {
        machine.write(FILE, declaration);
        machine.ok("setup refresh");
        let faults = if said.is_empty() { "" } else { "error addon.no-program" };
        assert_eq!(machine.faults("doctor"), faults, "{declaration}");
        machine.run("doctor").output().says(said);
    }
}

#[test]
fn an_addon_that_no_agent_got_is_a_warning() {
    let machine = Machine::with("claude-desktop");
    machine.write(FILE, "servers.tracker.url = 'https://tracker.example.com/mcp'");
    assert_eq!(machine.faults("doctor"), "warning addon.unused");
    machine.ok("setup cursor");
    assert_eq!(machine.faults("doctor"), "");
    assert_eq!(machine.faults("doctor claude-desktop"), "");
}
