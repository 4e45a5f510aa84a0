//! What every other folder builds on: text, files, errors and the machine.

pub mod breakage;
pub mod checkout;
pub mod config;
pub mod env;
pub mod fs;
pub mod globs;
pub mod markdown;
pub mod patch;
pub mod problem;
pub mod process;
pub mod record;
pub mod redact;
pub mod refusal;
pub mod shell;
pub mod shell_line;
pub mod text;
pub mod wrappers;
