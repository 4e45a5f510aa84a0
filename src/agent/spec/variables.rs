//! How an agent's server entries refer to variables.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Variables {
    /// A reference, with `VAR` for the name: `${VAR}`, `${env:VAR}` or `{env:VAR}`.
    pub spelling: Option<String>,
    /// Where that spelling works.
    pub expands_in: Vec<EntryPart>,
    /// What the agent would not leave as it is in an address or a header. With `^`, only at the start.
    /// `["$"]` if left out.
    pub interprets: Vec<String>,
    /// It understands `${VAR:-default}` too.
    pub has_defaults: bool,
    /// A variable whose value is the name of another is given that one's value.
    pub expands_bare_names: bool,
    /// A local server is known to inherit every variable, also one that its entry does not name.
    pub inherits_all: bool,
    /// A local server inherits none of the user's variables, and its entry cannot ask for one.
    pub inherits_none: bool,
    /// A local server starts even if its entry refers to a variable that is not set.
    pub allows_unset: bool,
    /// The entry's list of the variables that a local server inherits, if it gets no others.
    pub inherit_list: Option<String>,
    /// The entry's field for the variable that holds a bearer token.
    pub bearer_field: Option<String>,
    /// The entry's table of headers, each with the variable that holds its whole value.
    pub header_table: Option<String>,
}

impl Default for Variables {
    fn default() -> Variables {
        Variables {
            spelling: None,
            expands_in: Vec::new(),
            interprets: vec!["$".into()],
            has_defaults: false,
            expands_bare_names: false,
            inherits_all: false,
            inherits_none: false,
            allows_unset: false,
            inherit_list: None,
            bearer_field: None,
            header_table: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum EntryPart {
    Env,
    Args,
    Url,
    Headers,
}

impl Variables {
    /// `None` where the agent has no way to refer to a variable.
    pub fn reference(&self, part: EntryPart, name: &str) -> Option<String> {
        if self.expands_in.contains(&part) {
            Some(self.spelling.as_ref()?.replace("VAR", name))
        } else {
            None
        }
    }
}
