use super::conformance::conforms;
use crate::support::sandbox::Sandbox;
use crate::support::system::slashed;

const ACME: &str = r#"id = "acme"
name = "Acme"

[mcp]
file = "~/.acme/mcp.json"
key = ["servers"]
entry = { command = "{bin}", args = ["mcp"] }
"#;

#[test]
fn a_users_spec_adds_an_agent_or_overrides_one() {
    let sandbox = Sandbox::new();
    sandbox.project("app");
    sandbox.write(".config/mnemo/agent-specs/acme.toml", ACME);
    sandbox.write(".config/mnemo/agent-specs/fx.toml", ACME.replace("acme\"", "fx\""));
    sandbox.mnemo("agents").ok().says("acme Acme no mcp your spec");
    conforms(&sandbox, "setup acme", "");
    sandbox.mnemo("setup fx").ok();
    assert!(sandbox.path(".acme/mcp.json").exists() && !sandbox.path(".fx").exists());
}

#[test]
fn the_guides_spec_conforms_and_its_hook_delivers_memory() {
    let guide = include_str!("../../../docs/writing-a-spec.md");
    let example = |language: &str| {
        guide.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
    };
    assert!(example("toml").lines().count() <= 45);
    let sandbox = Sandbox::new();
    let app = sandbox.project("app");
    sandbox.write(".config/mnemo/agent-specs/acme.toml", example("toml"));
    conforms(&sandbox, "setup acme", "");
    conforms(&sandbox, "setup acme", "--project");

    sandbox.mnemo("setup acme").ok();
    sandbox.mnemo("save Staging").arg("It listens on port 7341").at("app").ok();
    let hooks = sandbox.json(".acme/hooks.json");
    let hook =
        sandbox.program("sh", "-c").arg(hooks["hooks"]["chatStart"][0]["run"].as_str().unwrap());
    let payload = example("json").replace("/home/me/app", &slashed(&app));
    let reply = hook.stdin(payload).ok().json();
    assert!(reply["context"].as_str().unwrap().contains("port 7341"), "{reply}");
}

#[test]
fn an_agent_whose_spec_is_gone_can_still_be_uninstalled() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/mnemo/agent-specs/acme.toml", ACME);
    sandbox.mnemo("setup acme").ok();
    std::fs::remove_file(sandbox.path(".config/mnemo/agent-specs/acme.toml")).unwrap();
    sandbox.mnemo("setup uninstall acme").ok();
    assert!(!sandbox.path(".acme").exists());
}

#[test]
fn a_broken_spec_is_reported_with_its_line_and_disables_only_itself() {
    let cases = [
        ("key =", "keys =", ":6: unknown field `keys`"),
        ("[mcp]", "[mcp", ":4:"),
        ("\"acme\"", "\"other\"", ":1: the id is `other`, so name the file other.toml"),
        ("~/.acme", "{dir}", ":5: `{dir}/mcp.json` must start with"),
        ("{bin}", "{program}", ":7: `{program}` means nothing here"),
        ("key =", "project_file = \"../x.json\"\nkey =", ":6: `../x.json` must be a relative path"),
        ("name =", "version = 3\nnews = 1\nname =", ":2: this spec format needs a newer mnemo"),
        (
            "[mcp]",
            "[hooks]\ndialect = 'claude'\nfile = '~/h.json'\non_missing = 'blocks'\nevents.Pre = { means = 'before-shell', deny = 2 }\n[mcp]",
            ":8: the guard for",
        ),
        ("[mcp]", "[folders]\na = [\"{a}\"]\n[mcp]", ":5: `{a}`: a folder cannot build on another"),
    ];
    for (old, new, complaint) in cases {
        let sandbox = Sandbox::new();
        let file = ".config/mnemo/agent-specs/acme.toml";
        sandbox.write(file, ACME.replacen(old, new, 1));
        sandbox
            .mnemo("agents check")
            .arg(sandbox.path(file))
            .exits(1)
            .says(&format!("acme.toml{complaint}"));
        sandbox.mnemo("setup fx").ok().says(&format!("acme.toml{complaint}"));
    }
}

#[test]
fn specs_are_never_read_from_a_project() {
    let sandbox = Sandbox::new();
    sandbox.project("app");
    sandbox.write("app/agent-specs/acme.toml", ACME);
    sandbox.mnemo("setup acme").at("app").exits(2);
}

#[test]
fn a_shown_spec_is_a_valid_one() {
    let sandbox = Sandbox::new();
    sandbox.write("codex.toml", sandbox.mnemo("agents show codex").ok().stdout);
    sandbox.mnemo("agents check codex.toml").ok().says("~/.codex/hooks.json");
}

#[test]
fn a_spec_that_extends_a_built_in_one_says_only_what_differs() {
    let sandbox = Sandbox::new();
    sandbox.project("app");
    let moved = "extends = \"codex\"\n[hooks]\nfile = \"~/.elsewhere/hooks.json\"\n";
    sandbox.write(".config/mnemo/agent-specs/codex.toml", moved);
    let mut expected = Sandbox::new().spec("codex");
    expected["hooks"]["file"] = "~/.elsewhere/hooks.json".into();
    expected["extends"] = "codex".into();
    assert_eq!(sandbox.spec("codex"), expected);

    let fork = "extends = \"qwen\"\nname = \"Fork\"\nfolders.dir = [\"~/.fork\"]\napprove = false\n\
                hooks.events.PreCompact = false\n";
    sandbox.write(".config/mnemo/agent-specs/fork.toml", fork);
    conforms(&sandbox, "setup fork", "");
    sandbox.mnemo("setup fork").ok();
    let settings = sandbox.json(".fork/settings.json");
    assert!(settings["hooks"]["Stop"].to_string().contains("hook fork stop"));
    assert!(settings["hooks"]["PreCompact"].is_null() && settings["permissions"].is_null());
    assert_eq!(sandbox.spec("qwen-code")["id"], "qwen");

    let wrong = [
        ("extends = \"nobody\"", ":1: no built-in agent has the id `nobody`"),
        ("extends = \"qwen\"\n[mcp]\nfiles = 1", ":3: unknown field `files`"),
        ("extends = \"qwen\"\n[hooks]\ndialect = \"x\"", ":3: `x` is no dialect"),
    ];
    for (text, complaint) in wrong {
        sandbox.write("fork.toml", text);
        sandbox.mnemo("agents check fork.toml").exits(1).says(complaint);
    }
}

#[test]
fn a_version_1_spec_may_call_a_folder_name_and_takes_add_ons() {
    let sandbox = Sandbox::new();
    let spec = ACME.replace("~/.acme", "{name}") + "[folders]\nname = [\"~/.acme\"]\n";
    sandbox.write(".config/mnemo/agent-specs/acme.toml", spec);
    sandbox.mnemo("setup acme").ok();
    sandbox.mnemo("add server db -- db-mcp --read-only").ok();
    let servers = &sandbox.json(".acme/mcp.json")["servers"];
    assert_eq!(servers["mnemo"]["args"][0], "mcp");
    assert_eq!(servers["db"]["args"][0], "--read-only");
}

#[cfg(unix)]
#[test]
fn a_folder_of_specs_that_cannot_be_listed_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/mnemo/agent-specs", "no folder");
    sandbox.mnemo("agents").ok().says("cannot read ~/.config/mnemo/agent-specs");
}
