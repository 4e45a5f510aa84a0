//! The flags of a command that changes files.

use super::ui;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Mode {
    /// Show the changes as a diff and write nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// Ask nothing
    #[arg(long, short, global = true)]
    pub yes: bool,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Print more, such as unchanged files and each permission
    #[arg(long, short, global = true)]
    pub verbose: bool,
}

impl Mode {
    pub fn may_ask(&self) -> bool {
        !self.yes && !self.json && ui::is_interactive()
    }
}
