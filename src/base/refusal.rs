//! Why a file is left as it is, and what the user can do about it.

use std::{fmt, io};

use crate::base::text::line_at;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub line: Option<usize>,
    /// A clause, such as "`mcpServers` is a list, not an object".
    pub cause: String,
    pub kind: SkipReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    Malformed,
    /// The file may be fine, but is written in a way that mnemo does not edit.
    Unsupported,
    ReadOnly,
    /// The system refused a read or a write.
    Failed,
    /// The user has a file of their own at our path.
    NotOurs,
    /// The user has changed a file of ours.
    Edited,
    /// The path leads out of its project, or into `.git`.
    Outside,
    /// Two packages want the same place.
    Contested,
}

impl SkipReason {
    /// The others are the user's own arrangements, and respecting them is no failure.
    pub fn is_failure(self) -> bool {
        !matches!(self, SkipReason::NotOurs | SkipReason::Edited | SkipReason::Outside)
    }

    pub fn remedy(self) -> &'static str {
        match self {
            SkipReason::Malformed => "correct the file, then run the command again",
            SkipReason::Unsupported => "make the change by hand",
            SkipReason::ReadOnly => "make the change where the file is managed",
            SkipReason::Failed => "remove the cause, then run the command again",
            SkipReason::NotOurs => "move it away if you want mnemo's here",
            SkipReason::Edited => "delete it yourself if you no longer want your version",
            SkipReason::Contested => {
                "rename one of them, or put `{name}` into that path of the agent's spec"
            }
            SkipReason::Outside => "replace the link if you want mnemo to write here",
        }
    }

    pub fn because(self, cause: impl ToString) -> Refusal {
        Refusal { kind: self, line: None, cause: cause.to_string() }
    }
}

impl Refusal {
    /// The cause and the next step.
    pub fn explain(&self) -> String {
        format!("{}; {}", self.cause, self.kind.remedy())
    }

    pub fn foreign_file() -> Refusal {
        SkipReason::NotOurs.because("it is not a file that mnemo wrote")
    }

    pub fn edited_file() -> Refusal {
        SkipReason::Edited.because("it was edited since mnemo wrote it")
    }

    pub fn malformed(cause: impl Into<String>) -> Refusal {
        SkipReason::Malformed.because(cause.into())
    }

    pub fn at(text: &[u8], offset: usize, cause: impl Into<String>) -> Refusal {
        Refusal { line: Some(line_at(text, offset)), ..Refusal::malformed(cause) }
    }

    pub fn unsupported(text: &[u8], offset: usize, cause: impl Into<String>) -> Refusal {
        Refusal { kind: SkipReason::Unsupported, ..Refusal::at(text, offset, cause) }
    }

    /// The check of our own work failed.
    pub fn unsafe_edit() -> Refusal {
        SkipReason::Unsupported
            .because("mnemo cannot edit it safely: the result would not read back as meant")
    }

    pub fn wrong_format() -> Refusal {
        Refusal::malformed("its format cannot hold what mnemo was asked to put there")
    }

    pub fn if_utf16(text: &[u8]) -> Option<Refusal> {
        let wide = matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..]);
        if wide { Some(Refusal::malformed("it is saved as UTF-16, not UTF-8")) } else { None }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Refusal {
        match error.kind() {
            io::ErrorKind::ReadOnlyFilesystem | io::ErrorKind::PermissionDenied => {
                SkipReason::ReadOnly.because(error)
            }
            _ => SkipReason::Failed.because(error),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Refusal {}
