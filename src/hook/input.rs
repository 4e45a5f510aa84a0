//! The event on standard input. Some agents close it late, so the first complete value counts.

use std::io::{self, BufReader, IsTerminal, Read};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::agent::payload::PAYLOAD_LIMIT;
use crate::base::process;

pub fn read(timeout: Duration) -> Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        return Ok(Vec::new());
    }
    // Most events are there already, and a thread costs a tenth of an idle hook's time.
    let mut start = Vec::new();
    io::stdin().take(process::input_ready().min(PAYLOAD_LIMIT)).read_to_end(&mut start)?;
    if let Ok(input) = first_value(start.iter().copied()) {
        return Ok(input);
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut stdin = BufReader::new(start.as_slice().chain(io::stdin()));
        let bytes = stdin.by_ref().take(PAYLOAD_LIMIT + 1).bytes().map_while(Result::ok);
        let (Ok(input) | Err(input)) = first_value(bytes);
        // An agent may take a closed pipe for a failure, so the rest is read too.
        if input.len() as u64 > PAYLOAD_LIMIT {
            let _ = io::copy(&mut stdin, &mut io::sink());
        }
        // These fail only if the hook or the agent has given up.
        let _ = sender.send(input);
        let _ = io::copy(&mut stdin, &mut io::sink());
    })?;
    let input = receiver.recv_timeout(timeout).ok();
    input.with_context(|| format!("it was not complete after {} ms", timeout.as_millis()))
}

/// Up to the brace that closes the first, or as the error all that there is. No parser can find
/// that brace: a payload may need mending first.
fn first_value(bytes: impl Iterator<Item = u8>) -> Result<Vec<u8>, Vec<u8>> {
    let mut value = Vec::new();
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for byte in bytes {
        value.push(byte);
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'{' if !in_string => depth += 1,
            b'}' if !in_string && depth <= 1 => return Ok(value),
            b'}' if !in_string => depth -= 1,
            _ => {}
        }
    }
    Err(value)
}

#[test]
fn the_first_value_ends_at_its_own_brace() {
    for value in ["{}", r#" {"a": {"b": ["}\"}", "\\"]}}"#, "{\"a\": \"raw\n}\"}"] {
        assert_eq!(first_value(format!("{value}\n{{}}").bytes()), Ok(value.into()));
    }
    assert_eq!(first_value("{{}".bytes()), Err("{{}".into()));
}
