//! An MCP server: a program to start, or an address.

mod declare;
mod entry;
mod find;
mod harmless;
mod memory;
mod options;
mod pasted;
mod place;
mod reading;

use clap::Args;

use crate::package::launch::Launch;
use crate::package::part::Kind;
use crate::package::phrase::Phrase;
use crate::package::placing::Surface;
use crate::package::served::FollowedServer;

pub use find::followed;
pub use memory::MemoryServer;

pub static SERVER: Kind = Kind {
    noun: "server",
    label: "server",
    heading: "servers",
    surface: Surface::Mcp,
    spec_tables: &["mcp"],
    arguments: declare::Arguments::augment_args,
    declare: declare::declare,
    read: declare::read,
    find: find::find,
};

struct Server {
    reach: Reach,
    options: options::Options,
    /// For one that is followed, where its entry stands.
    original: Option<FollowedServer>,
    /// For its values that may be secret, the variables that could stand in. Those values are never written.
    secrets: Vec<String>,
}

enum Reach {
    Local(Launch),
    Remote { url: Phrase, headers: Vec<(String, Phrase)>, is_sse: bool },
}
