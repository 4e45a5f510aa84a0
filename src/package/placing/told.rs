//! The instructions that an agent has in a repository. Many keep much the same text in a file for each
//! agent, and no paragraph is to arrive twice.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::{markdown, text};

#[derive(Default)]
pub struct Told(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each with the files that it is about, which is empty for all, and with its heading.
    paragraphs: HashSet<[String; 3]>,
    through_hooks: usize,
}

/// A heading, a list's item or a paragraph, with the blank lines after it.
struct Paragraph<'t> {
    text: &'t str,
    is_heading: bool,
    /// The nearest one, unless that is the title.
    heading: &'t str,
}

impl Told {
    pub fn note(&self, scope: &str, text: &str) {
        let keys = paragraphs(text).into_iter().map(|paragraph| paragraph.key(scope));
        self.state().paragraphs.extend(keys);
    }

    /// What the agent does not have of this text, with the headings and the lead-ins that it needs.
    pub fn news(&self, scope: &str, text: &str) -> String {
        let (state, all) = (self.state(), paragraphs(text));
        let is_new = |paragraph: &Paragraph| {
            ["", scope].iter().all(|scope| !state.paragraphs.contains(&paragraph.key(scope)))
        };
        if all.iter().all(|paragraph| paragraph.is_heading || is_new(paragraph)) {
            return if all.iter().any(is_new) { text.into() } else { String::new() };
        }
        let (mut news, mut waiting) = (String::new(), Vec::<&Paragraph>::new());
        for paragraph in &all {
            if paragraph.is_heading {
                waiting = vec![paragraph];
            } else if is_new(paragraph) {
                news.extend(waiting.drain(..).chain([paragraph]).map(|kept| kept.text));
            } else if paragraph.text.trim_end().ends_with(':') {
                waiting.retain(|earlier| earlier.is_heading);
                waiting.push(paragraph);
            }
        }
        news
    }

    /// How many bytes of instructions mnemo's hooks give it in every session.
    pub fn through_hooks(&self) -> usize {
        self.state().through_hooks
    }

    pub fn add_through_hooks(&self, bytes: usize) {
        self.state().through_hooks += bytes;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Paragraph<'_> {
    fn key(&self, scope: &str) -> [String; 3] {
        [scope.into(), self.heading.into(), text::squeeze(self.text)]
    }
}

fn paragraphs(text: &str) -> Vec<Paragraph<'_>> {
    let mut starts = vec![(0, false)];
    // Where the last blank line ended.
    let mut end_of_break = 0;
    for (at, line) in markdown::lines_outside_code(text) {
        let is_heading = markdown::heading_of(line).is_some();
        let is_blank = line.trim().is_empty();
        let follows_a_break = at == end_of_break && !is_blank && !line.starts_with([' ', '\t']);
        if is_heading || follows_a_break || line.starts_with("- ") || line.starts_with("* ") {
            starts.push((at, is_heading));
        }
        if is_heading {
            // What follows may be a code block.
            let rest = text[at + line.len()..].trim_start_matches('\n');
            starts.push((text.len() - rest.len(), false));
        } else if is_blank {
            end_of_break = at + line.len();
        }
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    let (mut paragraphs, mut heading) = (Vec::new(), "");
    for (&(start, is_heading), end) in
        starts.iter().zip(ends).filter(|((start, _), end)| start < end)
    {
        let text = &text[start..end];
        if is_heading {
            heading = if text.starts_with("##") { text.trim() } else { "" };
        }
        paragraphs.push(Paragraph { text, is_heading, heading });
    }
    paragraphs
}

#[test]
fn only_what_is_new_is_told_with_what_introduces_it() {
    let told = Told::default();
    told.note("", "# AGENTS.md\n\nBe brief.\n\n## Never\n\nThese hurt:\n\n- push\n\n## Tests\n```\na\n\nb\n```\n");
    told.note("*.rs", "Use clippy.\n");
    for (scope, text, news) in [
        ("", "# CLAUDE.md\n\nBe\nbrief.\n", ""),
        ("", "Be brief.\n\nBe kind.\n", "Be kind.\n"),
        (
            "",
            "## Never\n\nThese hurt:\n\n- push\n- reset\n",
            "## Never\n\nThese hurt:\n\n- reset\n",
        ),
        ("", "## Always\n\n- push\n", "## Always\n\n- push\n"),
        ("", "## Never\n\n- push\n\n## Tests\n```\na\n\nc\n```\n", "## Tests\n```\na\n\nc\n```\n"),
        ("*.rs", "Be brief.\n\nUse clippy.\n", ""),
        ("", "Use clippy.\n", "Use clippy.\n"),
    ] {
        assert_eq!(told.news(scope, text), news, "{text}");
    }
}
