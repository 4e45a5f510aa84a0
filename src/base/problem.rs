//! An error that knows what to do about it.

use std::fmt;

/// Return it as an error, or give it to `context`. It displays only its cause, so that the causes
/// of a chain read as one clause; `explain` adds the hint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A clause that names the file.
    pub cause: String,
    /// The next step, as an order.
    pub hint: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Problem {
        Problem { cause: cause.into(), hint: hint.into() }
    }

    /// All causes of an error, with its outermost hint, or else this one.
    pub fn of(error: &anyhow::Error, fallback: &str) -> Problem {
        let hint = error.downcast_ref::<Problem>().map_or(fallback, |problem| &problem.hint);
        Problem::new(format!("{error:#}"), hint)
    }

    /// The cause and the hint as one sentence.
    pub fn explain(&self) -> String {
        match self.hint.as_str() {
            "" => self.cause.clone(),
            hint => format!("{}; {hint}", self.cause),
        }
    }
}

/// The one way in which an error becomes text.
pub fn explain(error: &anyhow::Error) -> String {
    Problem::of(error, "").explain()
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Problem {}

#[cfg(test)]
mod tests {
    use anyhow::{Context, Result, anyhow};

    use super::*;

    #[test]
    fn the_hint_follows_every_cause() {
        let failed: Result<()> = Err(anyhow!("a; b"));
        let error = failed.context(Problem::new("cannot read x", "move it")).context("no store");
        let error = error.unwrap_err();
        assert_eq!(explain(&error), "no store: cannot read x: a; b; move it");
        assert_eq!(Problem::of(&error, "retry").hint, "move it");
        assert_eq!(Problem::of(&anyhow!("a; b"), "retry"), Problem::new("a; b", "retry"));
    }
}
