//! Where a value starts and ends.

use super::{Span, leading, lookahead};

/// A value, within the text that it starts.
pub struct Literal<'a> {
    /// As much of it as the lookahead holds, without its quotes.
    pub text: &'a str,
    /// What follows that.
    pub after: &'a str,
    /// The closing quote, with the backslashes that pasted JSON puts before it. Empty if it has none.
    pub quote: &'a str,
    rest: &'a str,
}

impl<'a> Literal<'a> {
    pub fn at(text: &'a str) -> Literal<'a> {
        // Python and Rust mark some strings with a letter, and C# with an `@`.
        let marked = text.strip_prefix(['b', 'r', 'u', 'f', '@', 'N']).unwrap_or(text);
        let (quote, rest) = match opening_quote(marked) {
            "" => ("", text),
            opening => (if opening == "“" { "”" } else { opening }, &marked[opening.len()..]),
        };
        let length = length(lookahead(rest), quote);
        Literal { text: &rest[..length], after: &rest[length..], quote, rest }
    }

    pub fn is_quoted(&self) -> bool {
        !self.quote.is_empty()
    }

    /// All of it, as a part of `whole`, which ends where its own text does.
    pub fn span(&self, whole: &str) -> Span {
        let start = whole.len() - self.rest.len();
        start..start + length(self.rest, self.quote).max(self.text.len())
    }
}

pub fn opening_quote(text: &str) -> &str {
    let escapes = leading(lookahead(text), |c| c == '\\').len();
    let quotes = ["\"\"\"", "'''", "\"", "'", "`", "“", "&quot;"];
    let quote = quotes.iter().find(|quote| text[escapes..].starts_with(**quote));
    quote.map_or("", |quote| &text[..escapes + quote.len()])
}

fn length(text: &str, quote: &str) -> usize {
    if quote.is_empty() { bare_length(text) } else { quoted_length(text, quote) }
}

fn quoted_length(text: &str, quote: &str) -> usize {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        let ends_line = c == '\n' && !matches!(quote, "\"\"\"" | "'''");
        if ends_line || (!is_escaped && text[at..].starts_with(quote)) {
            return at;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}

fn bare_length(text: &str) -> usize {
    let ends_here = |&(at, c): &(usize, char)| {
        let rest = &text[at + c.len_utf8()..];
        match c {
            // A password may hold these, so they end it only before the next setting.
            ';' | '&' | ',' => {
                let name =
                    leading(lookahead(rest), |c| c.is_ascii_alphanumeric() || "_-. ".contains(c));
                at > 0
                    && (rest[name.len()..].starts_with(['=', ':'])
                        || rest.starts_with("amp;")
                        || rest.starts_with("& "))
            }
            '\\' => rest.starts_with(['n', 'r', 't', '"', '\\', '\'']),
            '\'' => at < 3 || !rest.starts_with(|c: char| c.is_ascii_alphanumeric()),
            '<' => rest.starts_with('/'),
            _ => c.is_whitespace() || "\"'`，。；、）".contains(c),
        }
    };
    let word = &text[..text.char_indices().find(ends_here).map_or(text.len(), |end| end.0)];
    // Brackets that the value did not open belong to the text around it.
    let brackets = [('(', ')'), ('[', ']'), ('{', '}')];
    let foreign: Vec<_> =
        brackets.iter().filter(|pair| !word.contains(pair.0)).map(|pair| pair.1).collect();
    word.trim_end_matches(|c| ",;.:".contains(c) || foreign.contains(&c)).len()
}
