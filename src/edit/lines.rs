//! Lines and splices, on bytes of any ASCII-compatible encoding.

use std::ops::Range;

pub type Span = Range<usize>;

pub struct Splice {
    pub span: Span,
    pub text: String,
}

impl Splice {
    pub fn insert(at: usize, text: impl Into<String>) -> Splice {
        Splice { span: at..at, text: text.into() }
    }

    pub fn delete(span: Span) -> Splice {
        Splice { span, text: String::new() }
    }

    pub fn apply(self, text: &mut Vec<u8>) {
        let end = self.span.end.min(text.len());
        text.splice(self.span.start.min(end)..end, self.text.into_bytes());
    }
}

/// How a splice renumbered the lines after it.
#[derive(Clone)]
pub struct Shift {
    pub line: usize,
    pub removed: usize,
    pub added: usize,
}

impl Shift {
    /// The number that a line had before.
    pub fn undo(&self, line: usize) -> usize {
        if line >= self.line + self.added {
            line - self.added + self.removed
        } else {
            line.min(self.line)
        }
    }
}

pub fn slice(text: &[u8], span: Span) -> &[u8] {
    text.get(span).unwrap_or_default()
}

pub fn before(text: &[u8], at: usize) -> &[u8] {
    slice(text, 0..at)
}

pub fn after(text: &[u8], at: usize) -> &[u8] {
    slice(text, at..text.len())
}

pub fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn find(text: &[u8], needle: &str) -> Option<usize> {
    text.windows(needle.len().max(1)).position(|window| window == needle.as_bytes())
}

pub fn is_blank(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_whitespace)
}

/// The line end that the file uses, going by its first line.
pub fn line_end(text: &[u8]) -> &'static str {
    if before(text, next_line(text, 0)).ends_with(b"\r\n") { "\r\n" } else { "\n" }
}

/// What it takes to end the last line.
pub fn missing_end(text: &[u8]) -> &'static str {
    match text.last() {
        None | Some(b'\n') => "",
        // A bare `\n` would fuse with it, and both would be taken back.
        Some(b'\r') => "\r\n",
        Some(_) => line_end(text),
    }
}

pub fn without_end(text: &[u8]) -> &[u8] {
    text.strip_suffix(b"\r\n").or_else(|| text.strip_suffix(b"\n")).unwrap_or(text)
}

pub fn line_start(text: &[u8], at: usize) -> usize {
    before(text, at).iter().rposition(|&b| b == b'\n').map_or(0, |end| end + 1)
}

pub fn next_line(text: &[u8], at: usize) -> usize {
    after(text, at).iter().position(|&b| b == b'\n').map_or(text.len(), |end| at + end + 1)
}

/// The whole lines that a span touches.
pub fn whole(text: &[u8], span: &Span) -> Span {
    line_start(text, span.start)..next_line(text, span.end)
}

/// Every line with its span. Both include the line end.
pub fn each(text: &[u8]) -> impl Iterator<Item = (Span, &[u8])> {
    text.split_inclusive(|&b| b == b'\n').scan(0, |start, line| {
        let span = *start..*start + line.len();
        *start = span.end;
        Some((span, line))
    })
}

fn is_space(byte: &&u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn skip_spaces(text: &[u8], at: usize) -> usize {
    at + after(text, at).iter().take_while(is_space).count()
}

pub fn skip_spaces_back(text: &[u8], at: usize) -> usize {
    at - before(text, at).iter().rev().take_while(is_space).count()
}

pub fn begins_line(text: &[u8], at: usize) -> bool {
    before(text, skip_spaces_back(text, at)).ends_with(b"\n")
}

/// The indentation of the line that holds this byte.
pub fn indent(text: &[u8], at: usize) -> String {
    let start = line_start(text, at);
    string(slice(text, start..skip_spaces(text, start)))
}

/// Adds lines after the last text before `limit`, set off by a blank line.
pub fn add_block(text: &[u8], limit: usize, block: &str) -> Splice {
    let end = line_end(text);
    let at = match before(text, limit).trim_ascii_end().len() {
        0 => limit,
        last => next_line(text, last),
    };
    match (at, text) {
        (_, []) => Splice::insert(at, block),
        (0, _) => Splice::insert(at, format!("{block}{end}")),
        _ => Splice::insert(at, format!("{end}{block}")),
    }
}

/// The inverse of `add_block`: takes out whole lines, and the blank one that sets them off.
pub fn remove_block(text: &[u8], Span { start, end }: Span) -> Splice {
    let is_empty_line = |span: &Span| without_end(slice(text, span.clone())).is_empty();
    let (above, below) =
        (line_start(text, start.saturating_sub(1))..start, end..next_line(text, end));
    Splice::delete(match start {
        0 if is_empty_line(&below) => 0..below.end,
        1.. if is_empty_line(&above) => above.start..end,
        _ => start..end,
    })
}
