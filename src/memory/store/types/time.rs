//! A moment, as the store and exports keep it.

use serde::{Deserialize, Serialize};

/// Seconds since 1970. As text it is RFC 3339, in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Time(pub i64);

impl Time {
    /// From RFC 3339, or a number of seconds or milliseconds.
    pub fn parse(text: &str) -> Option<Time> {
        const YEAR_5000: f64 = 1e11;
        match text.parse::<f64>() {
            Ok(number) if number > YEAR_5000 => Some(Time((number / 1000.0) as i64)),
            Ok(number) => Some(Time(number as i64)),
            Err(_) => Time::try_from(text.to_owned()).ok(),
        }
    }

    /// When it last changed.
    pub fn of_file(path: &std::path::Path) -> Time {
        Time::of(crate::base::fs::modified(path))
    }

    pub fn of(time: std::time::SystemTime) -> Time {
        Time(time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64))
    }

    pub fn date(self) -> String {
        String::from(self).split('T').next().unwrap_or_default().into()
    }
}

impl From<Time> for String {
    fn from(time: Time) -> String {
        jiff::Timestamp::from_second(time.0).unwrap_or_default().to_string()
    }
}

impl TryFrom<String> for Time {
    type Error = String;

    /// A time without an offset is in UTC.
    fn try_from(text: String) -> Result<Time, String> {
        let parsed = text.parse().or_else(|_| format!("{text}Z").parse::<jiff::Timestamp>());
        parsed.map(|time| Time(time.as_second())).map_err(|_| format!("{text:?} is not a time"))
    }
}
