//! Passwords in addresses.

use super::values::{is_random, is_reference};
use super::{Span, leading, lookahead};

pub fn find(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for (at, slashes) in text.match_indices("://").chain(text.match_indices(r":\/\/")) {
        let start = at + slashes.len();
        let rest = crate::base::text::first_bytes(&text[start..], 4096);
        let rest = rest.split(slashes).next().unwrap_or(rest);
        let address = leading(rest, |c| !c.is_whitespace() && !"\"<>`".contains(c));
        spans.extend(password(address).map(|span| start + span.start..start + span.end));
    }
    // Go's MySQL driver takes `user:password@tcp(host)/database`.
    for (end, _) in text.match_indices("@tcp(").chain(text.match_indices("@unix(")) {
        let before = text[..end].char_indices().rev().take(super::LOOKAHEAD);
        let word = before.take_while(|(_, c)| !c.is_whitespace() && !"\"'`/".contains(*c));
        if let Some((colon, _)) = word.filter(|(_, c)| *c == ':').last()
            && !is_reference(lookahead(&text[colon + 1..end]))
        {
            spans.push(colon + 1..end);
        }
    }
    // Oracle's takes `user/password@host`.
    for (at, driver) in text.match_indices("jdbc:oracle:thin:") {
        let start = at + driver.len();
        let login = leading(lookahead(&text[start..]), |c| !c.is_whitespace() && c != '@');
        if let Some((user, password)) = login.split_once('/')
            && !is_reference(password)
        {
            spans.push(start + user.len() + 1..start + login.len());
        }
    }
    spans
}

/// In an address without its scheme.
fn password(address: &str) -> Option<Span> {
    let authority = leading(address, |c| c != '/');
    let Some((user, after)) = authority.split_once(':') else {
        // A token may stand for the user.
        let (user, _) = authority.split_once('@')?;
        return if user.len() >= 20 && is_random(user) { Some(0..user.len()) } else { None };
    };
    let start = user.len() + 1;
    let port = leading(after, |c| c.is_ascii_digit());
    let has_port = !port.is_empty()
        && after[port.len()..].chars().next().is_none_or(|c| "?,;'\\)".contains(c));
    if has_port || user.contains(['?', '[', '\'', ',']) {
        return None;
    }
    let end = match after.rfind('@') {
        Some(at) => start + at,
        // The password holds a slash, unless this is `git@host:owner/repo@tag`.
        None if !user.contains('@') && !is_reference(after) && after != "port" => {
            start + address[start..].find('@')?
        }
        None => return None,
    };
    let is_image = address[end..].starts_with("@sha256:");
    if !is_image && !is_reference(&address[start..end]) { Some(start..end) } else { None }
}
