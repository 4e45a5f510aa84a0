//! Which project a folder is in, on real git repositories of every format.

use std::fs;

use crate::support::sandbox::Sandbox;
use crate::support::system::symlink;

impl Sandbox {
    /// Marks the folder and saves a memory named for it.
    pub fn mark(&self, folder: &str) {
        self.mnemo("init --no-project-rules").at(folder).ok();
        self.mnemo("save").arg(folder).arg("here").at(folder).ok();
    }

    /// The first folder whose memory is seen from this one.
    pub fn project_of(&self, folder: &str) -> Option<String> {
        let output = self.mnemo("list --json").at(folder).output();
        (output.code == 0).then(|| {
            output
                .json()
                .as_array()
                .unwrap()
                .last()
                .map_or("new".into(), |it| it["title"].as_str().unwrap().into())
        })
    }

    #[track_caller]
    pub fn assert_in(&self, folder: &str, project: &str) {
        assert_eq!(self.project_of(folder).as_deref(), Some(project), "{folder}");
    }
}

/// With a repository `app`, in each format that git has.
pub fn in_every_format(test: impl Fn(&Sandbox)) {
    let formats = [
        "",
        "--object-format=sha256",
        #[cfg(feature = "reftable")]
        "--ref-format=reftable",
    ];
    for format in formats {
        let sandbox = Sandbox::new();
        sandbox.git("", &format!("init -q -b main {format} app"));
        sandbox.git("app", "commit -q --allow-empty -m first");
        fs::create_dir_all(sandbox.path("app/src/deep")).unwrap();
        test(&sandbox);
    }
}

#[test]
fn any_folder_of_a_marked_repository_also_through_a_link() {
    in_every_format(|sandbox| {
        assert_eq!(sandbox.project_of("app"), None);
        sandbox.mark("app/src");
        symlink("app/src/deep", sandbox.path("link")).unwrap();
        for folder in ["app", "app/src/deep", "link", "app/.git"] {
            sandbox.assert_in(folder, "app/src");
        }
    });
}

#[test]
fn a_linked_worktree_is_its_main_checkout() {
    in_every_format(|sandbox| {
        sandbox.git("app", "worktree add -q ../feature");
        sandbox.mnemo("init --agent cursor").at("feature").ok();
        sandbox.mnemo("save feature here").at("feature").ok();
        sandbox.assert_in("app", "feature");
        let exists = ["app/.mnemo", "feature/.mnemo", "app/AGENTS.md", "feature/AGENTS.md"]
            .map(|it| sandbox.path(it).exists());
        assert_eq!(exists, [true, false, false, true]);
        sandbox.mnemo("deinit").at("app").ok();
        assert!(!sandbox.path("feature/AGENTS.md").exists());
    });
}

#[test]
fn worktrees_of_a_bare_repository_share_its_marker() {
    in_every_format(|sandbox| {
        for bare in ["bare.git", "nest/.git"] {
            sandbox.git("", &format!("clone -q --bare app {bare}"));
            sandbox.git(bare, "worktree add -q ../one");
            sandbox.git(bare, "worktree add -q ../two");
            let beside =
                bare.strip_suffix("/.git").map_or(String::new(), |folder| format!("{folder}/"));
            sandbox.mark(&format!("{beside}one"));
            sandbox.assert_in(&format!("{beside}two"), &format!("{beside}one"));
            assert!(sandbox.path(bare).join(".mnemo").exists());
        }
    });
}

#[test]
fn a_copied_worktree_pointer_opens_nothing() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mark("app");
    sandbox.git("app", "worktree add -q ../feature");
    sandbox.write("archive/.git", sandbox.read("feature/.git"));
    assert_eq!(sandbox.project_of("archive"), None);
}

#[test]
fn a_submodule_has_its_own_marker_or_the_superprojects_and_a_stranger_none() {
    in_every_format(|sandbox| {
        sandbox.git("", "clone -q app library");
        sandbox.git("app", "submodule add -q ../library vendor/library");
        sandbox.repo("app/stranger");
        sandbox.mark("app");
        sandbox.assert_in("app/vendor/library", "app");
        assert_eq!(sandbox.project_of("app/stranger"), None);
        sandbox.mark("app/vendor/library");
        sandbox.assert_in("app/vendor/library", "app/vendor/library");
        sandbox.git("app/vendor/library", "worktree add -q ../../../side");
        sandbox.assert_in("side", "app/vendor/library");
    });
}

#[test]
fn outside_git_and_under_a_home_repository_the_nearest_marked_folder_counts() {
    for home_is_repository in [false, true] {
        let sandbox = Sandbox::new();
        if home_is_repository {
            sandbox.git("", "init -q");
        }
        sandbox.write(".mnemo/memory.db", "");
        fs::create_dir_all(sandbox.path("notes/inner/deep")).unwrap();
        sandbox.mnemo("list").at("notes").exits(1).says("in no mnemo project");
        sandbox.mnemo("init").exits(1).says("~ is no project");
        sandbox.mark("notes");
        sandbox.assert_in("notes/inner/deep", "notes");
        sandbox.mark("notes/inner");
        sandbox.assert_in("notes/inner/deep", "notes/inner");
        assert!(!sandbox.path(".gitignore").exists());
    }
}

#[test]
fn a_moved_project_keeps_its_memories_and_a_newcomer_gets_its_own() {
    for used_since in [true, false] {
        in_every_format(|sandbox| {
            sandbox.mark("app");
            fs::rename(sandbox.path("app"), sandbox.path("moved")).unwrap();
            if used_since {
                sandbox.assert_in("moved", "app");
            }
            sandbox.repo("app");
            sandbox.mnemo("init").at("app").ok();
            sandbox.assert_in("app", "new");
            sandbox.assert_in("moved", "app");
        });
    }
}

#[test]
fn a_copy_is_no_project_until_init_which_takes_the_id_only_when_told() {
    in_every_format(|sandbox| {
        sandbox.mark("app");
        sandbox.shell("", "cp -a app copy");
        sandbox.mnemo("list").at("copy").exits(1).says("~/app holds the same id");
        sandbox.mnemo("init").at("copy").ok();
        sandbox.assert_in("copy", "new");
        let id = sandbox.json("app/.mnemo")["id"].clone();
        sandbox.mnemo("init --id").arg(id.as_str().unwrap()).at("copy").ok();
        sandbox.assert_in("copy", "app");
        sandbox.assert_in("app", "app");
    });
}

#[test]
fn a_marker_that_came_with_a_clone_waits_for_init() {
    in_every_format(|sandbox| {
        sandbox.write("app/.mnemo", r#"{"version": 1, "id": "theirs"}"#);
        sandbox.git("app", "add .mnemo");
        sandbox.mnemo("list").at("app").exits(1).says("git tracks it");
        sandbox.mnemo("init").at("app").ok().says("the id theirs");
        sandbox.assert_in("app", "new");
    });
}

#[test]
fn a_marker_not_seen_before_is_adopted_and_init_restores_one_after_git_clean() {
    in_every_format(|sandbox| {
        fs::create_dir_all(sandbox.data_dir()).unwrap();
        sandbox.write("app/.mnemo", r#"{"version": 1, "id": "by-hand"}"#);
        sandbox.mnemo("save app here").at("app").ok();
        sandbox.git("app", "clean -qfdx");
        assert_eq!(sandbox.project_of("app"), None);
        sandbox.mnemo("init").at("app").ok();
        sandbox.assert_in("app", "app");
    });
}

#[test]
fn a_bad_marker_is_no_project() {
    let sandbox = Sandbox::new();
    sandbox.project("good");
    let marker = sandbox.repo("app").join(".mnemo");
    let oversized = format!(r#"{{"id": "x", "pad": "{}"}}"#, " ".repeat(70_000));
    for text in [
        "",
        "{",
        "[]",
        r#"{"version": 1}"#,
        r#"{"id": 7}"#,
        r#"{"id": "../x"}"#,
        r#"{"version": 2, "id": "x"}"#,
        &oversized,
    ] {
        sandbox.write(&marker, text);
        sandbox.mnemo("list").at("app").exits(1).says("~/app/.mnemo does not count");
    }
    let ways = ["mkfifo .mnemo", "ln -s ../good/.mnemo", "mkdir .mnemo"];
    for make in ways.into_iter().filter(|make| cfg!(unix) || make.starts_with("mkdir")) {
        fs::remove_file(&marker).unwrap();
        sandbox.program("sh", "-c").arg(make).at("app").ok();
        sandbox.mnemo("list").at("app").exits(1).says("not a plain file");
    }
}

#[test]
fn a_bare_layout_is_named_after_its_project() {
    for (git_folder, has_pointer) in [
        ("shop/.bare", true),
        ("shop/.git", false),
        ("shop/.git-bare", true),
        ("shop/.repo", false),
        ("shop/repo.git", true),
        ("shop.git", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.repo("source");
        sandbox.git("", &format!("clone -q --bare source {git_folder}"));
        if has_pointer {
            sandbox.write("shop/.git", format!("gitdir: ../{git_folder}"));
        }
        sandbox.git(
            "",
            &format!("-C {git_folder} worktree add -q {}", sandbox.path("main").display()),
        );
        sandbox.mnemo("init --agent cursor").at("main").ok().says("shop is opted in");
    }
}
