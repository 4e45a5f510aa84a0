//! Our section of a Markdown file, between two marker lines.

use std::collections::HashMap;

use crate::base::text::without_bom;
use crate::edit::batch::Batch;
use crate::edit::digest::{is_digest, is_same_text};
use crate::edit::lines::{self, Span};
use crate::edit::{Condition, Refusal, Result};

/// The body of a section, if the file has it, with `\n` between its lines and none after the last.
pub fn section(bytes: &[u8], name: &str) -> Option<String> {
    let text = without_bom(bytes);
    Some(Layout::of(text).sections(text, name).ok()?.first()?.body(text))
}

/// An open code fence would swallow the end marker.
pub fn fits_in_a_section(body: &str) -> bool {
    let layout = Layout::of(body.as_bytes());
    layout.limit == body.len() && layout.sections(body.as_bytes(), "").is_ok()
}

/// The file without its byte order mark and the sections whose names pass the test.
pub fn without_sections(bytes: &[u8], is_ours: impl Fn(&str) -> bool) -> Vec<u8> {
    let mut text = without_bom(bytes).to_vec();
    let whole = crate::base::text::decode_lossy(bytes);
    if !whole.contains("start -->") {
        return text;
    }
    let comments = whole.lines().filter_map(|line| line.trim().strip_prefix("<!-- "));
    let names = comments.filter_map(|comment| comment.strip_suffix("start -->"));
    let mut strays = StrayLines::default();
    let mut sections = Sections::of(&mut text, &mut strays);
    for name in names.filter(|name| is_ours(name)) {
        // Unpaired markers stay, and count as text.
        let _ = sections.take_out(name, &[]);
    }
    sections.catch_up();
    text
}

/// What someone else wrote between our markers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StrayLines {
    /// Added to our text. They now follow the section, or stand in its place.
    pub kept: Vec<String>,
    /// Written in place of our text, and replaced by it.
    pub dropped: Vec<String>,
}

/// Edits the sections of one text. The edits wait, so that many cost one reading of it, and the
/// text has them after `catch_up`.
pub struct Sections<'a> {
    text: &'a mut Vec<u8>,
    strays: &'a mut StrayLines,
    layout: Layout,
    waiting: Batch,
    /// A section at the very top goes last: it takes the blank line after it, which may be the next one's.
    at_the_top: Option<Span>,
}

impl<'a> Sections<'a> {
    pub fn of(text: &'a mut Vec<u8>, strays: &'a mut StrayLines) -> Sections<'a> {
        let layout = Layout::of(text);
        Sections { text, strays, layout, waiting: Batch::default(), at_the_top: None }
    }

    pub fn catch_up(&mut self) {
        if !self.waiting.is_empty() || self.at_the_top.is_some() {
            self.waiting.apply(self.text);
            if let Some(section) = self.at_the_top.take() {
                lines::remove_block(self.text, section).apply(self.text);
            }
            self.layout = Layout::of(self.text);
        }
    }

    /// `forms` are the texts that the section is known to have had, perhaps as digests of their lines.
    pub fn put(&mut self, name: &str, body: &str, forms: &[&str]) -> Result<Condition> {
        let sections = self.find(name)?;
        let end = lines::line_end(self.text);
        let body = normalized(body);
        // Formatters such as Prettier want a blank line next to each marker.
        let written: String =
            format!("\n{body}\n\n").lines().flat_map(|line| [line, end]).collect();
        let Some((first, spare)) = sections.split_first() else {
            let block =
                format!("{}{end}{written}{}{end}", marker(name, "start"), marker(name, "end"));
            let splice = lines::add_block(self.text, self.layout.limit, &block);
            let is_first_text = lines::is_blank(lines::before(self.text, splice.span.start));
            self.waiting.add(splice.span, splice.text);
            if is_first_text {
                self.catch_up();
            }
            return Ok(Condition::Missing);
        };
        let stale = first.body(self.text) != body;
        if stale {
            let added = first.added_lines(self.text, forms, self.strays);
            let marker = lines::slice(self.text, first.end.clone());
            self.waiting
                .add(first.start.end..first.end.end, [written.as_bytes(), marker, &added].concat());
        }
        if !spare.is_empty() {
            self.catch_up();
            self.remove_after_first(1, name, forms)?;
            self.catch_up();
        }
        Ok(Condition::of(sections.len(), stale))
    }

    pub fn take_out(&mut self, name: &str, forms: &[&str]) -> Result<()> {
        self.remove_after_first(0, name, forms)
    }

    /// Removes the sections of this name, except for the first so many.
    fn remove_after_first(&mut self, kept: usize, name: &str, forms: &[&str]) -> Result<()> {
        for section in self.find(name)?.iter().skip(kept).rev() {
            let added = section.added_lines(self.text, forms, self.strays);
            if added.is_empty() && section.start.start > 0 {
                self.waiting.add(lines::remove_block(self.text, section.whole()).span, "");
            } else if added.is_empty() {
                self.at_the_top = Some(section.whole());
            } else {
                self.waiting.add(section.whole(), added);
            }
        }
        Ok(())
    }

    /// The sections of this name, with no edit waiting in any of them.
    fn find(&mut self, name: &str) -> Result<Vec<Section>> {
        let sections = self.layout.sections(self.text, name)?;
        let is_edited = |section: &Section| {
            let is_in_the_top_one =
                self.at_the_top.as_ref().is_some_and(|top| section.start.start < top.end);
            is_in_the_top_one || self.waiting.overlaps(&section.whole())
        };
        if !sections.iter().any(is_edited) {
            return Ok(sections);
        }
        self.catch_up();
        self.layout.sections(self.text, name)
    }
}

fn marker(name: &str, side: &str) -> String {
    format!("<!-- {name}{side} -->")
}

/// Git may convert line ends, and formatters put blank lines next to the markers.
fn normalized(body: &str) -> String {
    body.lines().collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}

/// The two marker lines.
struct Section {
    start: Span,
    end: Span,
}

impl Section {
    fn whole(&self) -> Span {
        self.start.start..self.end.end
    }

    fn body(&self, text: &[u8]) -> String {
        normalized(&lines::string(lines::slice(text, self.start.end..self.end.start)))
    }

    /// The lines that were added to a form of ours. Where ours was changed instead, there are none.
    fn added_lines(&self, text: &[u8], forms: &[&str], strays: &mut StrayLines) -> Vec<u8> {
        let body = lines::slice(text, self.start.end..self.end.start);
        let found = lines::each(body).map(|(_, raw)| (raw, lines::string(raw).trim().to_owned()));
        let found: Vec<_> = found.filter(|(_, line)| !line.is_empty()).collect();
        let is_in =
            |form: &&str, line: &str| form.lines().any(|ours| is_same_text(line, ours.trim()));
        let is_whole = |form: &&str| {
            let mut ours = form.lines().map(str::trim).filter(|line| !line.is_empty());
            ours.all(|known| found.iter().any(|(_, line)| is_same_text(line, known)))
        };
        let unknown = found.iter().filter(|(_, line)| !forms.iter().any(|form| is_in(form, line)));
        if forms.iter().any(is_whole) {
            strays.kept.extend(unknown.clone().map(|(_, line)| line.clone()));
            return unknown.flat_map(|(raw, _)| *raw).copied().collect();
        }
        // Without a record, other text is most likely that of another release.
        if forms.iter().flat_map(|form| form.lines()).any(is_digest) {
            strays.dropped.extend(unknown.map(|(_, line)| line.clone()));
        }
        Vec::new()
    }
}

struct Layout {
    /// The lines that may be markers, by their text.
    comments: HashMap<Vec<u8>, Vec<Span>>,
    /// The end of the file, or the start of a fence that is never closed and would swallow a new one.
    limit: usize,
}

impl Layout {
    /// A marker has a line to itself, so one in a sentence or in inline code is only text.
    fn of(text: &[u8]) -> Layout {
        let mut comments: HashMap<_, Vec<_>> = HashMap::new();
        let mut fence: Option<(Fence, usize)> = None;
        for (span, line) in lines::each(text) {
            if let Some((opening, _)) = &fence {
                if opening.is_closed_by(line) {
                    fence = None;
                }
            } else if indent(line) < 4 && line.trim_ascii().starts_with(b"<!-- ") {
                comments.entry(line.trim_ascii().to_vec()).or_default().push(span);
            } else {
                fence = Fence::opened_by(line).map(|fence| (fence, span.start));
            }
        }
        Layout { comments, limit: fence.map_or(text.len(), |(_, at)| at) }
    }

    fn sections(&self, text: &[u8], name: &str) -> Result<Vec<Section>> {
        let (start, end) = (marker(name, "start"), marker(name, "end"));
        let unpaired = |line: &Span, found: &str, missing: &str| {
            Refusal::at(text, line.start, format!("`{found}` has no matching `{missing}`"))
        };
        let lines_of =
            |marker: &str| self.comments.get(marker.as_bytes()).into_iter().flatten().cloned();
        let mut markers = Vec::from_iter(lines_of(&start).map(|line| (line, true)));
        markers.extend(lines_of(&end).map(|line| (line, false)));
        markers.sort_by_key(|(line, _)| line.start);
        let mut sections = Vec::new();
        let mut open: Option<Span> = None;
        for (line, opens) in markers {
            if !opens {
                let start = open.take().ok_or_else(|| unpaired(&line, &end, &start))?;
                sections.push(Section { start, end: line });
            } else if open.replace(line.clone()).is_some() {
                let cause = format!("`{start}` comes again before `{end}`");
                return Err(Refusal::at(text, line.start, cause));
            }
        }
        match open {
            Some(line) => Err(unpaired(&line, &start, &end)),
            None => Ok(sections),
        }
    }
}

struct Fence {
    mark: u8,
    length: usize,
    column: usize,
}

impl Fence {
    fn opened_by(line: &[u8]) -> Option<Fence> {
        // A fence may open on the first line of a list item.
        let column = line.iter().take_while(|b| b" \t-*+.)0123456789".contains(b)).count();
        let (lead, rest) = line.split_at_checked(column)?;
        let mark = *rest.first().filter(|mark| b"`~".contains(mark))?;
        let length = rest.iter().take_while(|&&b| b == mark).count();
        let is_inline_code = mark == b'`' && lines::after(rest, length).contains(&b'`');
        let stands_free = lead.last().is_none_or(u8::is_ascii_whitespace);
        let column = column.max(indent(line));
        let is_fence = length >= 3 && stands_free && !is_inline_code;
        if is_fence { Some(Fence { mark, length, column }) } else { None }
    }

    fn is_closed_by(&self, line: &[u8]) -> bool {
        let marks = line.trim_ascii();
        marks.len() >= self.length
            && marks.iter().all(|&b| b == self.mark)
            && indent(line) < self.column + 4
    }
}

fn indent(line: &[u8]) -> usize {
    let spaces = lines::before(line, lines::skip_spaces(line, 0));
    spaces.iter().map(|&b| if b == b'\t' { 4 } else { 1 }).sum()
}
