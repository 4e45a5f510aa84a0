//! Members between brackets and commas, as JSON and inline TOML both write them.

use super::node::Node;
use crate::edit::lines::{self, Span, Splice};

/// A container of a file that is known to parse.
pub struct Brackets<'a> {
    text: &'a [u8],
    inside: Span,
    values: &'a [Span],
}

pub struct Member {
    /// Where its key begins, if it has one.
    pub start: usize,
    pub value: Span,
    pub comma: Option<usize>,
}

impl Member {
    fn end(&self) -> usize {
        self.comma.map_or(self.value.end, |comma| comma + 1)
    }
}

impl<'a> Brackets<'a> {
    pub fn of(text: &'a [u8], node: &'a Node) -> Brackets<'a> {
        let inside = node.span.start + 1..node.span.end.saturating_sub(1);
        Brackets { text, inside, values: node.literals() }
    }

    pub fn last(&self) -> Option<Member> {
        self.member_before(self.values.len())
    }

    fn member_before(&self, index: usize) -> Option<Member> {
        self.member(index.checked_sub(1)?)
    }

    fn member(&self, index: usize) -> Option<Member> {
        let value = self.values.get(index)?.clone();
        let start = skip_trivia(self.text, self.end_of_first(index));
        Some(Member { start, comma: self.comma_after(&value), value })
    }

    /// Where the first so many members end, with their comma.
    fn end_of_first(&self, count: usize) -> usize {
        match self.values[..count].last() {
            Some(value) => self.comma_after(value).map_or(value.end, |comma| comma + 1),
            None => self.inside.start,
        }
    }

    fn comma_after(&self, value: &Span) -> Option<usize> {
        Some(skip_trivia(self.text, value.end)).filter(|&next| self.text.get(next) == Some(&b','))
    }

    /// It holds nothing, not even a comment.
    pub fn is_bare(&self) -> bool {
        lines::is_blank(lines::slice(self.text, self.inside.clone()))
    }

    pub fn has_trailing_comma(&self) -> bool {
        self.last().is_some_and(|last| last.comma.is_some())
    }

    /// The white space before the closing bracket.
    pub fn tail(&self) -> Span {
        let content = lines::slice(self.text, self.inside.clone()).trim_ascii_end();
        self.inside.start + content.len()..self.inside.end
    }

    pub fn tail_text(&self) -> String {
        lines::string(lines::slice(self.text, self.tail()))
    }

    /// Puts back the white space of a container that is empty again.
    pub fn restore_tail(&self, blank: &str) -> Option<Splice> {
        let safe = blank.contains('\n') || !self.ends_in_line_comment(self.inside.end);
        if !self.values.is_empty() || !safe || self.tail_text() == blank {
            return None;
        }
        Some(Splice { span: self.tail(), text: blank.to_owned() })
    }

    /// Adds a member after the last one, on a line of its own if that one has. `space` follows a
    /// comma within a line, unless the container shows otherwise.
    pub fn append(&self, member: &str, space: &str) -> Vec<Splice> {
        let text = self.text;
        let Some(last) = self.last() else { return Vec::new() };
        if !lines::begins_line(text, last.start) {
            let gap = lines::slice(text, lines::skip_spaces_back(text, last.start)..last.start);
            let gap = if self.values.len() > 1 { lines::string(gap) } else { space.to_owned() };
            return vec![match last.comma {
                Some(_) => Splice::insert(last.end(), format!("{gap}{member},")),
                None => Splice::insert(last.end(), format!(",{gap}{member}")),
            }];
        }
        let line = format!("{}{}{member}", lines::line_end(text), lines::indent(text, last.start));
        let at = skip_comments_on_line(text, last.end());
        match last.comma {
            Some(_) => vec![Splice::insert(at, line + ",")],
            None => vec![Splice::insert(last.value.end, ","), Splice::insert(at, line)],
        }
    }

    /// Adds the first member, on a line of its own, one step further in than the container.
    pub fn open_up(&self, member: &str, step: &str) -> Splice {
        let (end, tail) = (lines::line_end(self.text), self.tail_text());
        let outer = lines::indent(self.text, self.inside.start);
        let line = format!("{end}{outer}{step}{member}");
        if tail.contains('\n') {
            return Splice::insert(lines::skip_spaces(self.text, self.tail().start), line);
        }
        let closing = outer.strip_suffix(&tail).unwrap_or(&outer);
        Splice::insert(self.tail().start, format!("{line}{end}{closing}"))
    }

    /// The inverse of adding the member with this value. Comments around it stay.
    pub fn remove(&self, value: &Span) -> Vec<Splice> {
        let text = self.text;
        let index = self.values.partition_point(|other| other.start < value.start);
        let Some(member) = self.member(index) else { return Vec::new() };
        let earlier = self.member_before(index);

        let next = lines::skip_spaces(text, member.end());
        let gap = lines::skip_spaces_back(text, member.start);
        let leaves_its_place = match text.get(next) {
            Some(b'\r' | b'\n') => false,
            _ if next == self.inside.end => self.ends_in_line_comment(member.start),
            _ => earlier.is_none() || lines::begins_line(text, member.start),
        };
        let span = if leaves_its_place {
            member.start..next
        } else if lines::begins_line(text, member.start) {
            lines::without_end(lines::before(text, gap)).len()..member.end()
        } else {
            gap..member.end()
        };
        match (earlier.and_then(|earlier| earlier.comma), member.comma) {
            (Some(spare), None) => vec![Splice::delete(spare..spare + 1), Splice::delete(span)],
            _ => vec![Splice::delete(span)],
        }
    }

    /// Whether the last thing before `at` is a comment that only its line end stops.
    fn ends_in_line_comment(&self, at: usize) -> bool {
        let mut from = self.end_of_first(self.values.partition_point(|value| value.end <= at));
        let mut last = None;
        while let Some(comment) = comment_at(self.text, skip_white(self.text, from)) {
            from = comment.end;
            last = Some(comment);
        }
        last.is_some_and(|comment| !lines::slice(self.text, comment).starts_with(b"/*"))
    }
}

/// The comment that begins here, without its line end.
fn comment_at(text: &[u8], at: usize) -> Option<Span> {
    match lines::after(text, at) {
        [b'/', b'*', rest @ ..] => Some(at..at + lines::find(rest, "*/")? + 4),
        [b'/', b'/', ..] | [b'#', ..] => {
            Some(at..lines::without_end(lines::before(text, lines::next_line(text, at))).len())
        }
        _ => None,
    }
}

fn skip_white(text: &[u8], at: usize) -> usize {
    text.len() - lines::after(text, at).trim_ascii_start().len()
}

fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    while let Some(comment) = comment_at(text, skip_white(text, at)) {
        at = comment.end;
    }
    skip_white(text, at)
}

/// The end of the line, or of its last comment if a bracket follows.
fn skip_comments_on_line(text: &[u8], mut at: usize) -> usize {
    while let Some(comment) = comment_at(text, lines::skip_spaces(text, at)) {
        at = comment.end;
    }
    let next = lines::skip_spaces(text, at);
    if matches!(text.get(next), Some(b'\r' | b'\n')) { next } else { at }
}
