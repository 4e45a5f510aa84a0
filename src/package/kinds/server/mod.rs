//! An MCP server: a program to start, or an address.

mod declare;
mod entry;
mod find;
mod harmless;
mod place;

use clap::Args;

use crate::package::launch::Launch;
use crate::package::part::Kind;
use crate::package::phrase::Phrase;
use crate::package::placing::Surface;

pub use place::MemoryServer;

pub static SERVER: Kind = Kind {
    noun: "server",
    surface: Surface::Mcp,
    spec_tables: &["mcp"],
    arguments: declare::Arguments::augment_args,
    declare: declare::declare,
    read: declare::read,
    find: find::find,
};

pub enum Server {
    Local(Launch),
    Remote { url: Phrase, headers: Vec<(String, Phrase)> },
}
