//! The formats of config files. Each reads a text into an outline, and spells what is spliced into it.

pub mod brackets;
pub mod json;
pub mod json5;
pub mod json_scan;
pub mod named;
pub mod node;
pub mod paths;
pub mod toml;
mod toml_style;
pub mod yaml;
pub mod yaml_scan;
