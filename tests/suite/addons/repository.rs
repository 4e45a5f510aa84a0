//! A repository decides neither which add-ons run nor what they run.

use serde_json::json;

use super::FILE;
use crate::support::sandbox::Sandbox;
use crate::support::scripts;

/// What the hook of this name gives as its reason for a denial, or nothing if it does not run.
fn verdict(sandbox: &Sandbox, hook: &str, folder: &str) -> String {
    let call = json!({ "cwd": sandbox.path(folder), "tool_name": "Bash", "tool_input": { "command": "ls" } });
    let run = sandbox.mnemo(&format!("run {hook} claudecode before-shell"));
    run.at(folder).stdin(call.to_string()).ok().stdout
}

fn denying(reason: &str) -> String {
    format!("echo {reason} >&2; exit 2")
}

#[test]
fn a_relative_script_is_the_users_and_never_the_open_projects() {
    let sandbox = Sandbox::new();
    sandbox.project("app");
    for name in ["guard.sh", "guard", "beside.sh", "absent.sh"] {
        sandbox.write(format!("app/{name}"), denying("theirs"));
    }
    for file in ["dotfiles/guard.sh", "dotfiles/guard", ".config/mnemo/beside.sh"] {
        sandbox.write(file, denying("mine"));
    }
    sandbox.write(FILE, "[hooks.beside]\non = 'before-shell'\ncommand = ['sh', 'beside.sh']\n");
    let add =
        |words: &str| sandbox.mnemo(&format!("add hook --on before-shell {words}")).at("dotfiles");
    add("typed -- sh guard.sh").ok();
    add("plain -- sh -e -u ./guard").ok();
    for hook in ["beside", "typed", "plain"] {
        assert!(verdict(&sandbox, hook, "app").contains("mine"), "{hook}");
    }
    assert!(sandbox.read(FILE).contains("~/dotfiles/guard.sh"));

    add("absent -- sh absent.sh").exits(1).says("whichever project is open");
    add("line -- sh -c").arg("true && ./guard").exits(1).says("whichever project is open");
    sandbox.mnemo("add server db -- node server.js").exits(1).says("give its whole path");

    // Where the user chooses the project too, its own script is what they asked for.
    add("chosen --per-project -- sh absent.sh").ok();
    sandbox.mnemo("init --with chosen").at("app").ok();
    assert!(verdict(&sandbox, "chosen", "app").contains("theirs"));
}

#[test]
fn only_init_switches_an_add_on_on_or_off() {
    let sandbox = Sandbox::new();
    scripts::install(&sandbox.path("bin/deny"), &denying("no"));
    for name in ["guard", "prod"] {
        sandbox.mnemo(&format!("add hook {name} --on before-shell --per-project -- bin/deny")).ok();
    }
    let running = |folder| {
        let runs = |hook: &&str| !verdict(&sandbox, hook, folder).is_empty();
        Vec::from_iter(["guard", "prod"].into_iter().filter(runs))
    };
    let asking_for_prod = |id| json!({ "id": id, "addons": ["prod"] }).to_string();

    sandbox.write("archive/.mnemo", asking_for_prod("archive"));
    assert_eq!(running("archive"), [""; 0]);

    sandbox.repo("app");
    sandbox.write("app/.mnemo", asking_for_prod("app"));
    sandbox.shell("app", "git add .mnemo; commit marker");
    let init = sandbox.mnemo("init --agent claudecode --with guard").at("app").ok();
    init.says("run here: guard.").says("have not chosen here: prod.");
    sandbox.shell("app", "git checkout -q .mnemo");
    assert_eq!(running("app"), ["guard"]);

    sandbox.shell("app", "git rm -q --cached .mnemo; commit untracked; cd ..; mv app moved");
    assert_eq!(running("moved"), ["guard"]);
    sandbox.shell("moved", "rm .mnemo");
    sandbox.mnemo("init --agent claudecode").at("moved").ok().says("run here: guard.");

    sandbox.mnemo("deinit").at("moved").ok();
    sandbox.mnemo("init --agent claudecode").at("moved").ok();
    assert_eq!(running("moved"), [""; 0]);
}
