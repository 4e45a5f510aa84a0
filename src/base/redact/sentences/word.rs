//! A text as words, each apart from the quotes and punctuation around it.

use crate::base::redact::{MARK, Span, leading, lists};

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('«', '»')];
/// In bytes. A longer quotation is read word by word.
const LONGEST_QUOTED: usize = 60;

pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
    /// The punctuation before it, and after it.
    pub head: &'a str,
    pub tail: &'a str,
    pub is_quoted: bool,
    pub starts_line: bool,
}

impl Word<'_> {
    pub fn is(&self, list: &str) -> bool {
        if self.text.contains('’') {
            return lists(list, &self.text.replace('’', "'"));
        }
        lists(list, self.text)
    }

    pub fn is_mark(&self) -> bool {
        self.text.contains(MARK)
    }

    pub fn ends_sentence(&self) -> bool {
        self.tail.contains(['.', '?', '!', ';'])
    }

    /// No punctuation parts it from the next word.
    pub fn runs_on(&self) -> bool {
        !self.tail.contains(['.', '?', '!', ';', ',', ':', ')'])
    }
}

pub fn split(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut at) = (Vec::<Word>::new(), 0);
    loop {
        let gap = leading(&text[at..], char::is_whitespace);
        at += gap.len();
        if at == text.len() {
            return words;
        }
        let follows_lead =
            words.last().is_some_and(|last| last.is("is was to password passphrase"));
        let word = word_at(text, at, follows_lead);
        at = word.span.end + word.tail.len();
        words.push(Word { starts_line: gap.contains('\n'), ..word });
    }
}

/// With `may_be_phrase`, a short quotation is one word.
fn word_at(text: &str, at: usize, may_be_phrase: bool) -> Word<'_> {
    let rest = &text[at..];
    let whole = leading(rest, |c| !c.is_whitespace());
    let is_opening = |c| "(*".contains(c) || QUOTES.iter().any(|quote| quote.0 == c);
    let head = leading(whole, is_opening);
    let (start, inner) = (at + head.len(), &rest[head.len()..]);
    let closing = QUOTES.iter().find(|quote| head.ends_with(quote.0)).map(|quote| quote.1);
    let quoted = closing.and_then(|closing| {
        let (inside, after) =
            crate::base::text::first_bytes(inner, LONGEST_QUOTED).split_once(closing)?;
        let is_whole = !inside.contains('\n') && !after.starts_with(char::is_alphanumeric);
        if is_whole && (may_be_phrase || !inside.contains(' ')) { Some(inside) } else { None }
    });
    let is_closing = |c| ".,;:?)*".contains(c) || QUOTES.iter().any(|quote| quote.1 == c);
    let word = quoted.unwrap_or_else(|| {
        let bare = whole[head.len()..].trim_end_matches(is_closing);
        // After anything but a plain word, `!` may well be part of the password.
        let calm = bare.trim_end_matches('!');
        if calm.chars().all(char::is_alphabetic) { calm } else { bare }
    });
    // Punctuation that stands alone is a word of its own.
    let word = if word.is_empty() && quoted.is_none() { &whole[head.len()..] } else { word };
    let span = start..start + word.len();
    let tail = leading(&text[span.end..], |c| !c.is_whitespace());
    Word { text: word, span, head, tail, is_quoted: quoted.is_some(), starts_line: false }
}
