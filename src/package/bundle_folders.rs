//! The folders of a fetched bundle, and the variables by which a plugin names them.

use std::path::{Path, PathBuf};

use crate::base::fs;
use crate::base::shell::Shell;

/// All that is kept for the bundle to which this version belongs.
pub fn home_of(version: &Path) -> &Path {
    version.ancestors().nth(2).unwrap_or(version)
}

/// Where its programs may keep what must outlast an update.
pub fn data_of(version: &Path) -> PathBuf {
    home_of(version).join("data")
}

/// Of two with one value, the user is shown the first.
pub fn values(root: &Path) -> [(&'static str, String); 4] {
    let (data, root) = (fs::slashed(&data_of(root)), fs::slashed(root));
    [
        ("PLUGIN_ROOT", root.clone()),
        ("CLAUDE_PLUGIN_ROOT", root),
        ("PLUGIN_DATA", data.clone()),
        ("CLAUDE_PLUGIN_DATA", data),
    ]
}

/// With the folders in place of the variables.
pub fn in_text(root: &Path, text: &str) -> String {
    let replace =
        |text: String, (name, value): &(_, String)| text.replace(&format!("${{{name}}}"), value);
    values(root).iter().fold(text.into(), replace)
}

/// What a part would run, in words that stay the same from one commit to the next.
pub fn without_paths(root: &Path, lines: Vec<String>) -> Vec<String> {
    let values = values(root);
    let plain = |line: String| {
        let line = line.replacen(&exports(root), "", 1);
        values.iter().fold(line, |line, (name, value)| line.replace(value, &format!("${{{name}}}")))
    };
    let is_ours = |line: &String| {
        values.iter().any(|(name, value)| {
            [format!("with {name}={value}"), format!("with {name}={value:?}")].contains(line)
        })
    };
    lines.into_iter().filter(|line| !is_ours(line)).map(plain).collect()
}

/// What a hook's line begins with.
pub fn exports(root: &Path) -> String {
    let export =
        |(name, value)| format!(" {name}={}", Shell::Posix.join(&[value]).unwrap_or_default());
    format!("export{}; ", String::from_iter(values(root).map(export)))
}
