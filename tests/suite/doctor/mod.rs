//! `mnemo doctor`: a healthy machine gets no warning, and each way of breaking one is named.

#[cfg(unix)]
mod addons;
mod breakages;
mod healthy;
mod live;
mod machine;
mod sessions;
mod silencers;
mod verify;

use crate::support::sandbox::Sandbox;
use std::collections::BTreeSet;
use std::path::Path;

use machine::Machine;

/// What `--fix` does about a fault.
#[derive(Clone, Copy, PartialEq)]
enum Fix {
    Mends,
    Leaves,
}

/// A test for each row: the agent, the faults that doctor must name and no others, what `--fix` does,
/// and how the machine is broken.
macro_rules! table {
    ($($(#[$only:meta])? $name:ident: $agent:literal, $faults:literal, $fix:ident, $damage:expr;)*) => {$(
        $(#[$only])?
        #[test]
        fn $name() {
            super::check($agent, $faults, super::Fix::$fix, $damage);
        }
    )*};
}
use table;

fn check(agent: &str, faults: &str, fix: Fix, damage: fn(&Machine)) {
    let machine = Machine::with(agent);
    damage(&machine);
    let broken = machine.whole_tree();
    assert_eq!(machine.faults("doctor"), faults);
    assert!(machine.whole_tree() == broken, "doctor wrote something");

    let left = machine.faults("doctor --fix");
    if fix == Fix::Mends {
        assert_eq!(left, "");
    } else {
        assert_eq!(left, faults);
        assert!(machine.whole_tree() == broken, "--fix changed what is not its to change");
    }
}

#[test]
fn the_manual_explains_every_finding_and_no_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let ids = |pattern: &str, text: &str| -> BTreeSet<String> {
        let pattern = regex_lite::Regex::new(&pattern.replace("ID", r"([a-z]+\.[a-z-]+)")).unwrap();
        pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
    };
    let folder = |name: &str| -> String {
        let files = root.join(name).read_dir().unwrap().map(|file| file.unwrap().path());
        files.filter(|it| it.is_file()).map(|it| std::fs::read_to_string(it).unwrap()).collect()
    };
    let mut raised = ids("\"ID\"", &folder("src/doctor"));
    raised.extend(ids("\"ID\"", include_str!("../../../src/agent/spec/shorthand.rs")));
    let not_ids = ["memory.db", "verified.json", "hooks.enabled"];
    raised.retain(|id| !not_ids.contains(&id.as_str()));
    raised.extend(ids("(?m)^id = \"ID\"", &folder("agent-specs")));

    let manual = std::fs::read_to_string(root.join("docs/troubleshooting.md")).unwrap();
    let first_cells = manual.lines().filter_map(|row| row.strip_prefix('|')?.split('|').next());
    let explained = ids("`ID`", &first_cells.collect::<String>());
    assert_eq!(Vec::from_iter(raised.symmetric_difference(&explained)), [""; 0]);
}

#[test]
fn a_file_that_setup_cannot_edit_is_an_error_while_it_lacks_the_server() {
    let sandbox = Sandbox::new();
    sandbox.write(".hermes/config.yaml", "mcp_servers: {docs: {command: docs-mcp}}\n");
    sandbox.mnemo("setup hermes").exits(1);
    sandbox.mnemo("doctor").exits(1).says("file.unsupported");
}
