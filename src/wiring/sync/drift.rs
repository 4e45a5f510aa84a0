//! How committed files differ from what would be generated.

use serde::Serialize;

use crate::base::text;

/// A committed file that is not as it should be.
#[derive(Serialize)]
pub struct Drift {
    pub file: String,
    /// `missing`, `stale`, `unwanted`, `edited` or `broken`.
    pub state: &'static str,
    /// What it is made from.
    pub source: Option<String>,
}

impl Drift {
    /// Whether `sync --shared` cannot mend it alone.
    pub fn needs_a_person(&self) -> bool {
        ["edited", "broken"].contains(&self.state)
    }

    pub fn explain(&self) -> String {
        let (file, source) =
            (text::one_line(&self.file), self.source.as_deref().map(text::one_line));
        match (self.state, source) {
            ("edited", Some(source)) => format!(
                "{file} was edited, and the edit is kept. It is generated, so make the change in {source} and take it out here."
            ),
            ("missing", Some(source)) => format!("{file} is missing for {source}."),
            ("stale", Some(source)) => format!("{file} is out of step with {source}."),
            ("unwanted", Some(source)) => format!("{file} is left over from {source}."),
            ("broken", Some(source)) => format!("{file} cannot be compared with {source}."),
            (state, _) => format!("{file} is {state}."),
        }
    }
}
