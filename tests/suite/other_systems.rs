//! What differs on Windows and macOS. Where it can, a test plays them on Linux too.

use serde_json::json;

use crate::support::sandbox::{Run, Sandbox};
use crate::support::shop::Shop;

#[cfg(debug_assertions)]
fn on<'a>(system: &str, sandbox: &'a Sandbox, args: &str) -> Run<'a> {
    sandbox.mnemo(args).at("app").env("MNEMO_TEST_OS", system)
}

#[cfg(debug_assertions)]
#[test]
fn a_new_store_goes_where_each_system_keeps_local_data() {
    for (system, variable, folder) in [
        ("linux", "", ".local/share/mnemo"),
        #[cfg(target_os = "linux")]
        ("linux", "XDG_DATA_HOME", "moved/mnemo"),
        ("macos", "", "Library/Application Support/mnemo"),
        ("macos", "XDG_DATA_HOME", "Library/Application Support/mnemo"),
        ("windows", "", "AppData/Local/mnemo/data"),
        ("windows", "APPDATA", "AppData/Local/mnemo/data"),
        ("windows", "LOCALAPPDATA", "moved/mnemo/data"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("app/.mnemo", r#"{"id": "app"}"#);
        let mut save = on(system, &sandbox, "save Port 7341");
        if !variable.is_empty() {
            save = save.env(variable, sandbox.path("moved"));
        }
        save.ok();
        assert!(sandbox.home.join(folder).join("memory.db").is_file(), "{system} {variable}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn only_a_whole_path_in_a_variable_moves_a_folder() {
    for (value, data, config) in [
        ("", ".local/share", ".config"),
        ("relative", ".local/share", ".config"),
        ("~/tilde", ".local/share", ".config"),
        ("$HOME/my files/", "my files", "my files"),
    ] {
        let sandbox = Sandbox::new();
        let value = value.replace("$HOME", sandbox.home.to_str().unwrap());
        let add = sandbox.mnemo("add server db -- db-mcp");
        add.env("XDG_DATA_HOME", &value).env("XDG_CONFIG_HOME", &value).ok();
        assert!(sandbox.home.join(data).join("mnemo/addons.lock").is_file(), "{value}");
        assert!(sandbox.home.join(config).join("mnemo/addons.toml").is_file(), "{value}");
    }
}

#[cfg(debug_assertions)]
#[test]
fn a_store_in_the_roaming_folder_is_used_until_it_is_moved() {
    let sandbox = Sandbox::new();
    sandbox.write("app/.mnemo", r#"{"id": "app"}"#);
    let [roaming, local] =
        ["Roaming", "Local"].map(|it| sandbox.path(format!("AppData/{it}/mnemo")));
    on("windows", &sandbox, "save Port 7341 --data-dir").arg(roaming.join("data")).ok();
    on("windows", &sandbox, "setup cursor").ok();
    on("windows", &sandbox, "search port").ok().says("7341");
    assert!(!local.exists());
    assert_eq!(sandbox.json(".cursor/mcp.json")["mcpServers"]["mnemo"]["args"], json!(["mcp"]));

    std::fs::create_dir_all(&local).unwrap();
    std::fs::rename(roaming.join("data"), local.join("data")).unwrap();
    on("windows", &sandbox, "search port").ok().says("7341");
    on("windows", &sandbox, "setup status --check").ok();
}

#[test]
fn no_path_mixes_its_slashes() {
    let shop = Shop::new();
    let mixed = regex_lite::Regex::new(r"\w\\+[\w.-]+/[\w.]|\w/[\w.-]+\\+[A-Z\\.]").unwrap();
    for args in
        ["setup --agent all", "init --agent all", "doctor", "agents", "deinit", "setup uninstall"]
    {
        for form in ["", "--json"] {
            let run = shop.run(&format!("{args} {form}")).env("CODEX_HOME", "~/work/codex");
            let printed = run.output().stdout;
            assert!(printed.len() > 10, "{args} {form}");
            assert_eq!(mixed.find(&printed).map(|it| it.as_str()), None, "{args} {form}");
            assert!(form == "--json" || !printed.contains('\\'), "{args}: {printed}");
        }
    }
}

/// Where case counts, the clone has no marker at all.
#[test]
fn a_marker_in_capitals_does_not_opt_a_clone_in() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.write("app/.Mnemo", r#"{"id": "theirs"}"#);
    sandbox.git("app", "add .Mnemo");
    let ignores_case = sandbox.path("app/.mnemo").exists();
    let why = if ignores_case { "git tracks it" } else { "in no mnemo project" };
    sandbox.mnemo("list").at("app").exits(1).says(why);
}

/// Each brace may hold a key of many parts, so this is as deep as the TOML reader lets a file be.
#[test]
fn the_deepest_toml_file_fits_the_stack() {
    let level = format!("{}a = {{ ", "a.".repeat(78));
    let deep = format!("{}{}", level.repeat(78), "}".repeat(78));
    for (file, args, code, complaint) in [
        (".codex/config.toml", "setup codex", 1, "nested more than"),
        (".config/mnemo/agent-specs/acme.toml", "doctor", 1, "nested more than"),
        (".config/mnemo/addons.toml", "addons", 0, "`a`"),
        (".config/mnemo/config.toml", "doctor", 0, "`a.a`"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, &deep);
        sandbox.mnemo(args).exits(code).says(file).says(complaint);
    }
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_holds_is_waited_for_and_never_lost() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ: u32 = 1;
    let sandbox = Sandbox::new();
    sandbox.write(".fx/mcp.json", "{}");
    let open = std::fs::File::options()
        .read(true)
        .share_mode(SHARE_READ)
        .open(sandbox.path(".fx/mcp.json"));
    let held = open.unwrap();
    sandbox.mnemo("setup fx").exits(1).says("~/.fx/mcp.json");
    assert_eq!(sandbox.read(".fx/mcp.json"), "{}");

    std::thread::scope(|scope| {
        let setup = scope.spawn(|| sandbox.mnemo("setup fx").ok());
        let files = || sandbox.path(".fx").read_dir().unwrap().flatten();
        let is_staged = || files().any(|it| it.file_name().to_string_lossy().contains("-tmp-"));
        while !is_staged() && !setup.is_finished() {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
        drop(held);
    });
    assert!(sandbox.read(".fx/mcp.json").contains("mnemo"));
}
