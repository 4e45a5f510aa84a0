//! What a project is known by.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// The id in a project's marker.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectId(pub String);

impl<T: Into<String>> From<T> for ProjectId {
    fn from(id: T) -> ProjectId {
        ProjectId(id.into())
    }
}

impl Deref for ProjectId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ProjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
