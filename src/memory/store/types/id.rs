//! A memory's number, and the ids as SQL values.

use std::fmt;

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Serialize};

use crate::project::ProjectId;

/// A memory's number in this store.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct MemoryId(pub i64);

impl MemoryId {
    pub const UNSTORED: MemoryId = MemoryId(0);
}

impl fmt::Display for MemoryId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

macro_rules! sql_value {
    ($id:ident) => {
        impl ToSql for $id {
            fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(target)
            }
        }

        impl FromSql for $id {
            fn column_result(value: ValueRef) -> FromSqlResult<$id> {
                FromSql::column_result(value).map($id)
            }
        }
    };
}

sql_value!(MemoryId);
sql_value!(ProjectId);
