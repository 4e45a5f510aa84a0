//! A folder gets the right project's memory, and only with consent.

use std::fs;

use crate::marker::in_every_format;
use crate::support::sandbox::Sandbox;
use crate::support::system::symlink;

#[test]
fn a_known_path_gives_its_memory_only_to_the_same_repository() {
    let clone = "git clone -q up app";
    let shallow = "git clone -q --depth 1 file://$HOME/up app";
    let stranger = "rm -rf app; git clone -q other app";
    let cases = [
        (clone, stranger, false),
        (shallow, stranger, false),
        ("git init -q app", stranger, false),
        ("git init -q app", "rm -rf app; git init -q app", false),
        ("mkdir app", stranger, false),
        (clone, "rm -rf app; git init -q app", false),
        (clone, "cd app; rm -rf .git .mnemo; git init -q; commit anew", false),
        (
            "git clone -q up app; cd app; git pull -q --no-rebase --no-edit --allow-unrelated-histories ../other",
            stranger,
            false,
        ),
        (clone, "rm -rf app; git clone -q other app; git -C app fetch -q ../up", false),
        (clone, "rm -rf app; git clone -q up app", true),
        (clone, "rm -rf app; git clone -q up fork; git clone -q fork app", true),
        (
            shallow,
            "rm -rf app; cd up; commit more; cd; git clone -q --depth 1 file://$HOME/up app",
            true,
        ),
        (shallow, "rm -rf app; cd up; commit more; cd; mv up moved; git clone -q moved app", true),
        (
            clone,
            "rm -rf app; cd up; git switch -q --orphan new; commit anew; git branch -qD main; cd; git clone -q up app",
            true,
        ),
        (
            "git clone -q up app; cd app; git switch -q --orphan pages; commit pages",
            "rm -rf app; cp -a up app",
            true,
        ),
    ];
    assert_known_again(&cases);
}

#[test]
fn a_repository_with_no_commit_left_in_common_is_known_by_its_folders_birth() {
    assert_known_again(&[
        (
            "git init -q app; cd app; commit draft",
            "cd app; rm .mnemo; commit final --amend; git reflog expire --expire=now --all; git gc -q --prune=now",
            true,
        ),
        ("git init -q app", "cd app; commit one; git clean -qfdx", true),
        ("mkdir app", "cd app; git init -q; rm .mnemo", true),
    ]);
}

/// Each case makes `app`, changes it once it is marked, and says whether it keeps its memory.
fn assert_known_again(cases: &[(&str, &str, bool)]) {
    for &(first, then, is_the_same) in cases {
        let sandbox = Sandbox::new();
        sandbox.shell("", "git init -q -b main up; cd up; commit one; commit two; cd; git init -q other; cd other; commit other");
        sandbox.shell("", first);
        sandbox.mark("app");
        sandbox.shell("", then);
        let output = sandbox.mnemo("init --no-project-rules").at("app").ok();
        let expected = if is_the_same { "app" } else { "new" };
        assert_eq!(sandbox.project_of("app").unwrap(), expected, "{first}; then {then}");
        assert_eq!(output.stdout.contains("Another repository"), !is_the_same);
    }
}

#[test]
fn two_repositories_that_take_turns_at_a_path_each_get_their_own_back() {
    in_every_format(|sandbox| {
        sandbox.mark("app");
        sandbox.shell("", "mkdir away; mv app away/first; git init -q app; cd app; commit other");
        sandbox.mnemo("init").at("app").ok();
        sandbox.mnemo("save second here").at("app").ok();
        sandbox.shell("", "mv app away/second; git clone -q away/first app");
        sandbox.mnemo("init").at("app").ok();
        sandbox.assert_in("app", "app");
        sandbox.shell("", "rm -rf app; git clone -q away/second app");
        sandbox.mnemo("init").at("app").ok();
        sandbox.assert_in("app", "second");
    });
}

#[test]
fn a_project_that_was_marked_before_its_first_commit_is_known_once_it_is_used() {
    let sandbox = Sandbox::new();
    sandbox.git("", "init -q app");
    sandbox.mark("app");
    sandbox.shell("app", "commit one");
    sandbox.assert_in("app", "app");
    sandbox.shell("", "git clone -q app up; rm -rf app; git clone -q up app");
    sandbox.mnemo("init").at("app").ok();
    sandbox.assert_in("app", "app");
}

#[test]
fn a_strangers_tracked_marker_with_the_paths_id_opens_nothing() {
    in_every_format(|sandbox| {
        sandbox.mark("app");
        sandbox.shell("", "git init -q other; cp app/.mnemo other; rm -rf app; mv other app; cd app; git add .mnemo; commit other");
        sandbox.mnemo("list").at("app").exits(1).says("git tracks it");
        sandbox.mnemo("init").at("app").ok().says("a memory of its own");
        sandbox.assert_in("app", "new");
    });
}

#[test]
fn a_marker_is_tracked_in_every_form_of_the_index() {
    let forms = [
        "true",
        "git update-index --index-version 4",
        "git update-index --split-index",
        "git update-index --skip-worktree .a/1",
        "git sparse-checkout set --sparse-index src",
        "commit both; git switch -qc side; echo >> .mnemo; commit side -a; git switch -q main; git rm -q .mnemo; commit gone; git merge -q side || true",
    ];
    for form in forms {
        in_every_format(|sandbox| {
            fs::create_dir_all(sandbox.data_dir()).unwrap();
            for file in
                ["-", ".a/1", ".a/12345678", &".long/name".repeat(20), ".mnem", ".mnemo2", "src/x"]
            {
                sandbox.write(format!("app/{file}"), "");
            }
            sandbox.write("app/.mnemo", r#"{"id": "theirs"}"#);
            sandbox.shell("app", &format!("git add -A; commit files; {form}"));
            sandbox.mnemo("list").at("app").exits(1).says("git tracks it");
            sandbox.git("app", "rm -qf --cached .mnemo");
            sandbox.assert_in("app", "new");
        });
    }
}

#[test]
fn a_git_file_is_a_worktree_only_if_the_repository_points_back() {
    let forgeries = [
        "echo gitdir: ../app/.git > .git",
        "mkdir own; cp ../app/.git/HEAD own; echo ../../app/.git > own/commondir; echo gitdir: own > .git",
        "mkdir own; cp ../app/.git/HEAD own; echo ../../app/.git > own/commondir; echo ../.git > own/gitdir; echo gitdir: own > .git",
        "mkdir .git; cp ../app/.git/HEAD .git; echo ../../app/.git > .git/commondir",
        "git -C ../app worktree add -q ../gone; cp ../gone/.git .; rm -rf ../gone",
    ];
    for forgery in forgeries {
        let sandbox = Sandbox::new();
        sandbox.repo("app");
        sandbox.mark("app");
        sandbox.shell("", &format!("mkdir archive; cd archive; {forgery}"));
        assert_eq!(sandbox.project_of("archive"), None, "{forgery}");
    }
}

#[test]
fn a_moved_worktree_is_told_how_to_come_back() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mark("app");
    sandbox.shell("app", "git worktree add -q ../side; mv ../side ../moved");
    sandbox.mnemo("list").at("moved").exits(1).says("`git worktree repair`");
    sandbox.git("moved", "worktree repair");
    sandbox.assert_in("moved", "app");
}

#[test]
fn every_folder_of_a_layout_is_one_project_wherever_init_ran() {
    let worktrees = "git worktree add -q $HOME/one; git worktree add -q $HOME/two";
    let per_worktree = "git config extensions.worktreeConfig true; git config --unset core.bare; git config --worktree core.bare true";
    let layouts = [
        "git clone -q --bare app nest; cd nest".to_owned(),
        "git clone -q --bare app nest/.git; cd nest".into(),
        "git clone -q --bare app nest/.bare; cd nest; echo gitdir: .bare > .git".into(),
        format!("git clone -q --bare app nest/.git; cd nest; {per_worktree}"),
        "git clone -q app nest; cd nest; git config alias.worktree ../../app; git config alias.bare true".into(),
        "git clone -q --separate-git-dir store app nest; cd nest".into(),
    ];
    for (layout, start) in layouts.iter().flat_map(|it| [(it, "nest"), (it, "one")]) {
        let sandbox = Sandbox::new();
        sandbox.repo("app");
        sandbox.shell("", &format!("{layout}; {worktrees}"));
        sandbox.mark(start);
        // Nothing leads from a separate git folder to its main checkout, so that must ask.
        if layout.contains("--separate-git-dir") && start == "one" {
            assert_eq!(sandbox.project_of("nest"), None);
            sandbox.mnemo("init").at("nest").ok();
        }
        for folder in ["nest", "one", "two"] {
            assert_eq!(sandbox.project_of(folder).as_deref(), Some(start), "{layout}: {folder}");
        }
    }
}

#[test]
fn a_jj_workspace_is_its_main_one_if_it_names_an_operation_of_that() {
    let sandbox = Sandbox::new();
    sandbox.write("app/.jj/repo/op_store/operations/6f70", "");
    sandbox.write("app/.jj/repo/store/git_target", "git");
    sandbox.git("", "init -q --bare app/.jj/repo/store/git");
    sandbox.write("app/src/main.rs", "");
    for (workspace, operation) in [("second", "op"), ("forged", "no")] {
        sandbox.write(format!("{workspace}/.jj/repo"), "../../app/.jj/repo");
        sandbox.write(
            format!("{workspace}/.jj/working_copy/checkout"),
            format!("\x12\x02{operation}"),
        );
    }
    sandbox.mark("app/src");
    sandbox.assert_in("second", "app/src");
    assert_eq!(sandbox.project_of("forged"), None);
    assert_eq!(sandbox.read("app/.gitignore"), ".mnemo\n");
}

#[test]
fn a_clone_cannot_opt_in_by_holding_what_looks_like_a_repository() {
    for inner in ["git init -q --bare inner", "mkdir -p inner/.jj/repo; echo > inner/.jj/repo/x"] {
        let sandbox = Sandbox::new();
        sandbox.project("other");
        sandbox.repo("app");
        sandbox
            .shell("app", &format!(r#"{inner}; echo '{{"id": "x"}}' > inner/.mnemo; git add -A"#));
        assert_eq!(sandbox.project_of("app/inner"), None, "{inner}");
    }
}

#[test]
fn a_repository_that_git_refuses_is_not_called_tracked() {
    let sandbox = Sandbox::new();
    sandbox.git("", "init -q --object-format=sha256 app");
    sandbox.write("app/.mnemo", r#"{"id": "theirs"}"#);
    // git's own switch for this, since only root could give the folder away.
    let run =
        |command| sandbox.mnemo(command).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").at("app");
    for command in ["list", "doctor", "init"] {
        let output = run(command).output();
        output.says("safe.directory");
        assert!(!(output.stdout + &output.stderr).contains("git tracks"), "{command}");
    }
}

#[test]
fn a_folder_record_of_version_2_and_a_fingerprint_give_a_former_id_back() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    let record = sandbox.expand(include_str!("formats/2/folders.json"));
    sandbox.write(sandbox.data_dir().join("folders.json"), record);
    sandbox.write(
        sandbox.data_dir().join("fingerprints/app.json"),
        include_str!("formats/2/fingerprint.json"),
    );
    sandbox.git("app", "remote add origin git@example.com:team/app.git");
    sandbox.mnemo("init").at("app").ok().says("with the id app.");
}

#[cfg(unix)]
#[test]
fn deinit_withdraws_consent_also_after_a_move_that_left_a_link() {
    for moved in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.repo("app");
        sandbox.mark("app");
        sandbox.shell("app", "git add -f .mnemo; commit marker");
        if moved {
            sandbox.shell("", "mv app moved; ln -s moved app");
        }
        sandbox.mnemo("deinit").at("app").ok();
        assert!(!sandbox.path("app/.mnemo").exists());
        if moved {
            sandbox.shell("", "rm app; mv moved app");
        }
        sandbox.git("app", "checkout -q .mnemo");
        sandbox.mnemo("list").at("app").exits(1).says("git tracks it");
        sandbox.mnemo("init").at("app").ok();
        sandbox.assert_in("app", "app");
    }
}

#[test]
fn deinit_is_exact_after_a_move_that_left_a_link() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.write("app/.gitignore", ".mnemo\n");
    let before = sandbox.tree();
    sandbox.mnemo("init --agent cursor,windsurf").at("app").ok();
    fs::rename(sandbox.path("app"), sandbox.path("moved")).unwrap();
    symlink("moved", sandbox.path("app")).unwrap();
    sandbox.mnemo("deinit").at("moved").ok();
    sandbox.shell("", "rm app; mv moved app");
    sandbox.assert_tree(&before);
}
