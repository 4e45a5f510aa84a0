//! What a newcomer meets first: the demo, the help, the status, and output that fits the terminal.

mod demo;
mod flags;
mod init;
mod screen;
mod status;
#[cfg(unix)]
mod terminal;
