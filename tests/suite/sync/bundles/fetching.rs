//! What an address and a bundle cannot do.

use super::{PLUGIN, Repo};

#[test]
fn an_address_a_ref_and_a_subfolder_are_data() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    let before = repo.tree();
    let addresses = [
        ("--upload-pack=touch ran", "no address"),
        ("ext::sh -c touch% ran", "no address"),
        ("helper://house", "no address"),
        ("ssh://-oProxyCommand=false/house", "no address"),
        ("file://ana:hunter2@/house", "a password"),
        ("missing", "cannot fetch"),
    ];
    for (address, complaint) in addresses {
        let output = repo.run("add bundle --name x --").arg(address).exits(1);
        assert!(!output.says(complaint).stderr.contains("hunter2"));
    }
    let options = [
        ("--ref=--upload-pack=false", "`ref` has a wrong value"),
        ("--ref=main:refs/heads/x", "`ref` has a wrong value"),
        ("--ref=gone", "cannot fetch"),
        ("--subfolder=../app", "`subfolder` has a wrong value"),
        ("--subfolder=gone", "no folder `gone`"),
        ("--subfolder=tools", "holds no skill"),
    ];
    for (option, complaint) in options {
        repo.add_bundle(option).exits(1).says(complaint);
    }
    assert_eq!(repo.tree(), before);
}

#[test]
fn a_ref_is_a_branch_a_tag_or_a_commit() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.shell("house", "git branch stable; git tag -a -m One v1");
    let commit = repo.git("house", "rev-parse HEAD").trim().to_owned();
    repo.publish(&[("rules/otter.md", "Wave.")]);
    for name in ["stable", "v1", &commit, &commit[..9]] {
        repo.add_bundle(&format!("--ref {name}")).ok();
        assert!(repo.read(".config/mnemo/addons.toml").contains(&format!("commit = \"{commit}\"")));
        repo.run("remove house").ok();
    }
}

#[cfg(unix)]
#[test]
fn no_hook_filter_or_submodule_runs() {
    let repo =
        Repo::beside_a_bundle(&[("SKILL.md", super::SKILL), (".gitattributes", "* filter=mark\n")]);
    repo.shell(
        "house",
        "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),inner; commit inner
        git config --global filter.mark.smudge 'touch ~/ran; cat'
        git config --global core.hooksPath ~/hooks",
    );
    for hook in ["post-checkout", "reference-transaction"] {
        crate::support::scripts::install(&repo.path("hooks").join(hook), "touch ~/ran");
    }
    repo.mnemo("setup codex").ok();

    repo.add_bundle("").ok();

    assert_eq!(repo.read(".agents/skills/egret/SKILL.md"), super::SKILL);
    assert!(
        !repo.path("ran").exists() && !repo.path(".agents/skills/egret/.gitattributes").exists()
    );
}

#[cfg(unix)]
#[test]
fn a_link_inside_is_a_copy_and_a_failed_update_leaves_the_working_version() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.shell(
        "house/skills/egret",
        "ln -s ../../tools tools; ln -s tools/server.sh run; ln -s .. up",
    );
    repo.publish(&[]);
    repo.mnemo("setup codex").ok();
    repo.add_bundle("").ok();
    let pinned = repo.read(".config/mnemo/addons.toml");
    let faults = [
        ("ln -s ~/.gitconfig skills/egret/out", "leads out of the bundle"),
        ("ln -s ../../../app skills/egret/out", "leads out of the bundle"),
        (
            "mkdir many; cd many; i=0; while [ $i -le 5000 ]; do : >$i; i=$((i+1)); done",
            "more than 5,000 files",
        ),
    ];
    for (script, complaint) in faults {
        repo.shell("house", &format!("({script}); git add -A; commit bad"));
        repo.run("update").exits(1).says(complaint);
        repo.shell("house", "git reset -q --hard HEAD^");
    }
    repo.shell("", "mv house gone");
    repo.run("update").exits(1).says("cannot fetch the bundle `house`");
    repo.mnemo("setup refresh").ok();

    assert_eq!(repo.read(".config/mnemo/addons.toml"), pinned);
    assert_eq!(repo.read(".agents/skills/egret/run"), "echo Nine jars.\n");
}

#[cfg(unix)]
#[test]
fn a_killed_update_leaves_the_working_version_and_the_next_tidies_up() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.mnemo("setup codex").ok();
    repo.add_bundle("").ok();
    repo.publish(&[("skills/egret/notes.txt", "Ten.\n")]);
    let before = repo.tree();
    let has_scratch = || repo.whole_tree().keys().any(|path| path.contains("/.fetch-"));
    crate::support::scripts::install(&repo.data_dir().join("bin/git"), "kill -KILL $PPID");

    let mut update = repo.command(crate::support::sandbox::mnemo_path());
    update.arg("update").current_dir(repo.path("")).env("PATH", repo.data_dir().join("bin"));
    assert_eq!(update.status().unwrap().code(), None);

    assert!(has_scratch() && repo.tree() == before);
    repo.mnemo("setup status --check").ok();
    repo.mnemo("update").ok();
    assert_eq!(repo.read(".agents/skills/egret/notes.txt"), "Ten.\n");
    assert!(!has_scratch());
}
