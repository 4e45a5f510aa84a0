//! The one line with which an agent is answered.

use std::io::Write;

use serde_json::Value;

/// A line for the agent, and the exit code to go with it.
#[derive(Default)]
pub struct Spoken {
    pub line: Option<String>,
    pub code: u8,
    /// The agent will not go on with this event.
    pub denies: bool,
}

/// Two replies as one. Where both have a text, the second follows the first.
pub fn merged(first: Option<String>, second: Option<String>) -> Option<String> {
    fn merge(first: &mut Value, second: Value) {
        match (first, second) {
            (Value::Object(fields), Value::Object(more)) => {
                for (name, value) in more {
                    merge(fields.entry(name).or_insert(Value::Null), value);
                }
            }
            (Value::String(text), Value::String(more)) if *text != more => {
                text.extend(["\n\n", &more])
            }
            (first, second) => *first = second,
        }
    }
    let (Some(one), Some(other)) = (&first, &second) else { return first.or(second) };
    let Ok((mut whole @ Value::Object(_), more)) =
        serde_json::from_str(one).and_then(|whole| Ok((whole, serde_json::from_str(other)?)))
    else {
        return Some(format!("{one}\n\n{other}"));
    };
    merge(&mut whole, more);
    Some(whole.to_string())
}

/// With an exit code other than 0, an agent looks at stderr.
pub fn print(line: Option<String>, code: u8) {
    let out: &mut dyn Write =
        if code == 0 { &mut std::io::stdout() } else { &mut std::io::stderr() };
    if let Some(line) = line {
        // An agent that has stopped listening cannot be told.
        let _ = writeln!(out, "{line}");
    }
}
