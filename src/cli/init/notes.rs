//! What `init` has to say beside its files.

use crate::agent::spec::Registry;
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::text;
use crate::memory::team;
use crate::project::{Marker, Place};

/// What will be kept of conversations, if anything.
pub fn archive(env: &Env) -> Option<String> {
    let config =
        Config::load(env).ok().filter(|config| config.history_enabled && config.auto_save)?;
    let mut note = format!(
        "What you and your agents say here is archived on this machine for {} days, with secrets redacted. To turn that off, set `history.enabled = false` in {}.",
        config.history_days,
        env.show(&Config::path(env))
    );
    if config.handover {
        note += " A new session is handed the last one's requests, reply and file names, so one provider's conversation can reach another. `context.handover = false` stops that.";
    }
    Some(note)
}

/// For the preview, which does not list the files of a sync.
pub fn sync(is_private: bool) -> &'static str {
    if is_private {
        "Your agents also get this repository's own setup, in files that git ignores."
    } else {
        "Your agents also get this repository's own setup, in files that git ignores. With `mnemo init --private`, git shows no change at all."
    }
}

pub fn team(place: &Place) -> Option<String> {
    let (served, _) = team::check(&place.tree);
    let count = text::count(served, "shared memory", "shared memories");
    if served == 0 {
        return None;
    }
    Some(format!("This repository has {count} in {}, for your agents to read.", team::FOLDER))
}

pub fn chosen_addons(chosen: &[String]) -> String {
    let names = if chosen.is_empty() { "none".into() } else { chosen.join(", ") };
    format!("Per-project add-ons that run here: {names}.")
}

pub fn unchosen_addons(marker: &Marker, chosen: &[String]) -> Option<String> {
    let mut asked = marker.addons.clone();
    asked.retain(|name| !chosen.contains(name));
    if asked.is_empty() {
        return None;
    }
    let names = text::one_line(&asked.join(", "));
    Some(format!(
        "The marker asks for add-ons that you have not chosen here: {names}. `mnemo init --with NAME` switches one on."
    ))
}

pub fn dropped(registry: &Registry, id: &str, is_set_up: bool) -> String {
    let name = registry.named(id).map_or(id, |spec| &spec.name);
    let mut note = format!("{name} is no longer one of this project's agents.");
    if is_set_up {
        note += &format!(
            " It is still set up, so it gets the memory if you start it here. `mnemo setup uninstall {id}` ends that in all projects."
        );
    }
    note
}
