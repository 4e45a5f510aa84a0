//! Where commands are tried: a marked project and a store with one memory, gone when doctor ends.

use anyhow::Result;

use crate::agent::spec::Registry;
use crate::memory::{Draft, Origin, ProjectMemory, Store};
use crate::project::{Folders, MARKER, Marker, Place};
use crate::trial::ScratchHome;

const PROJECT: &str = "trial";
pub const MEMORY: &str = "The doctor was here";

pub fn home(registry: &Registry) -> Result<ScratchHome> {
    let home = ScratchHome::new(PROJECT)?;
    let env = &home.env;
    std::fs::write(env.cwd.join(MARKER), Marker::new(PROJECT.into()).render())?;

    let specs = env.config_dir.join("agent-specs");
    for spec in registry.specs.iter().filter(|spec| spec.user_file.is_some()) {
        std::fs::create_dir_all(&specs)?;
        std::fs::write(specs.join(format!("{}.toml", spec.id)), &spec.source)?;
    }

    let store = Store::open(env)?;
    let draft = Draft { title: MEMORY.into(), content: "A test.".into(), ..Draft::default() };
    let (id, place) = (PROJECT.into(), Place::at(&env.cwd));
    let memory = ProjectMemory::in_checkout(store.into(), &id, &place, &[])?;
    // A scratch home has no projections and no model, so there is nothing to report.
    memory.change(None, drop, |change| change.save(draft, &Origin::person()))?;
    Folders::assign(env, &env.cwd, PROJECT, &[])?;
    Ok(home)
}
