//! Passwords that people type in a sentence. The words around a value say that it is one, and the
//! less it looks like one by itself, the more plainly they must say so.

mod candidate;
mod word;

use super::{Span, lists};
use candidate::Look;
use word::Word;

/// Every sentence that gives a password holds one of these, which spares most texts a closer look.
const HINTS: &str = "pass pw p/w pin cred log sign authenticate ssh connect secret token unlock code \
    contraseña senha wachtwoord ароль";
const NAMES: &str = "password passwords passwd passphrase passcode pw pwd p/w passwort passe contraseña \
    senha wachtwoord пароль Пароль";
/// These have other meanings too.
const LOOSE_NAMES: &str = "pass pin secret token creds credentials login";
const LOGINS: &str =
    "login logon log logged signin sign signed authenticate ssh connect unlock unlocks";
const COPULAS: &str =
    "is was are were be it's its that's remains stays becomes reads equals ist est es";
const PUNCTUATION: &str = ": = - -- – — -> => → /";
const FILLERS: &str = "now still just actually currently literally simply always probably either \
    also been has have had got will would should must set changed reset updated rotated it this \
    that the following here btw like something new one think i";
const CHANGES: &str = "set sets change changed reset update updated rotate rotated make made";
const DETERMINERS: &str = "the a my our your his her their its";
/// What opens a phrase that says whose password it is.
const OWNERS: &str = "for of on to in at from that which i we you they he she";
/// How many words may stand between a name and its value.
const REACH: usize = 10;

pub fn find(text: &str) -> Vec<Span> {
    let lower = text.to_ascii_lowercase();
    if !HINTS.split(' ').any(|hint| lower.contains(hint)) {
        return Vec::new();
    }
    let words = word::split(text);
    let mut spans = Vec::new();
    for (at, word) in words.iter().enumerate() {
        if word.text.len() > 40 {
            continue;
        }
        let before = &words[at.saturating_sub(REACH)..at];
        let after = &words[at + 1..words.len().min(at + 1 + 2 * REACH)];
        if let Some(name) = Name::of(word, before) {
            spans.extend(name.value_after(after));
            if after.first().is_none_or(|next| !name.describes(next)) {
                spans.extend(name.value_before());
            }
        }
        if word.text.split(['/', '-']).any(|part| lists(NAMES, part)) || word.is(NAMES) {
            spans.extend(unmistakable_words(before, word, after));
        }
        if word.is(LOGINS) && !word.ends_sentence() {
            spans.extend(after_login(word, after));
        }
    }
    spans
}

/// A word for a password, with the words before it.
struct Name<'a> {
    word: &'a Word<'a>,
    before: &'a [Word<'a>],
    /// It can mean nothing else.
    is_sure: bool,
}

impl<'a> Name<'a> {
    fn of(word: &'a Word<'a>, before: &'a [Word<'a>]) -> Option<Name<'a>> {
        let stem = word.text.trim_end_matches("'s").trim_end_matches("’s");
        // As in `user/password` and `wifi-password`.
        let stem = stem.rsplit(['/', '-']).next()?;
        let follows = |list| before.last().is_some_and(|earlier| earlier.is(list));
        let is_sure = lists(NAMES, stem) || (follows("pass") && lists("word phrase code", stem));
        let is_loose = lists(LOOSE_NAMES, stem)
            || (follows("pin access door unlock security") && lists("code", stem));
        let is_verb = lists("pass pin", stem) && follows("to tests test all should must and we");
        let is_option = word.text.starts_with('-');
        let is_name = is_sure || (is_loose && !is_verb);
        if is_name && !is_option { Some(Name { word, before, is_sure }) } else { None }
    }

    /// As in `password policy`, where the sentence is about the policy.
    fn describes(&self, next: &Word) -> bool {
        let lists = [COPULAS, FILLERS, OWNERS, "use try type enter used needed"];
        let is_known = lists.iter().any(|list| next.is(list));
        self.word.runs_on() && !next.starts_line && !is_known && candidate::is_noun(next)
    }

    /// `password X`, `the password for staging is now X`, `I changed the password. It's X`.
    fn value_after(&self, after: &[Word]) -> Vec<Span> {
        let is_changed = self.before.iter().any(|word| word.is(CHANGES));
        let says_is = self.word.text.ends_with('s') && self.word.text.contains(['\'', '’']);
        let mut link = if says_is { Link::Stated } else { Link::Beside };
        let (mut previous, mut names_owner, mut other_words) = (self.word, false, 0);
        // A plain word counts only if nothing but its owner stands between it and the name.
        let mut is_direct = self.is_sure;
        for (at, word) in after.iter().enumerate().take(REACH + 2) {
            if previous.ends_sentence() {
                if !word.is("it it's its that's use try") && !previous.tail.contains('?') {
                    break;
                }
                (link, is_direct) = (Link::Beside, false);
            } else if previous.tail.contains(':') {
                link = link.max(Link::Punctuated);
            } else if word.starts_line && link < Link::Punctuated {
                break;
            }
            // Another name takes over from here, so no word is judged many times.
            if word.is(NAMES) || (word.is_mark() && link != Link::None) {
                break;
            }
            if link == Link::Stated
                && is_direct
                && let Some(span) = candidate::phrase(&after[at..])
            {
                return vec![span];
            }
            if link != Link::None && self.takes(word, &after[at + 1..], link, is_direct) {
                return [vec![word.span.clone()], alternatives(&after[at + 1..])].concat();
            }
            if at == 0 && self.describes(word) {
                break;
            }
            let sets = is_changed || previous.is(CHANGES);
            if word.is(COPULAS) || (word.is("to as") && sets && !previous.is("needs has have")) {
                is_direct &= link != Link::Stated || word.is("to");
                link = Link::Stated;
            } else if word.is(PUNCTUATION) || (word.is("from") && is_changed) {
                link = link.max(Link::Punctuated);
            } else if link == Link::Beside && word.is(OWNERS) {
                (link, names_owner) = (Link::None, true);
            } else if word.is("use try type enter")
                && !previous.is("i we you they to")
                && (link == Link::Beside || previous.tail.contains(','))
            {
                (link, is_direct) = (Link::Punctuated, false);
            } else if link >= Link::Punctuated && self.is_account(word, after.get(at + 1)) {
                is_direct = false;
            } else if !word.is(FILLERS) || word.is("the this that") {
                if !word.is(FILLERS) {
                    // The sentence has said something else, but may go on: `is wrong, it's X`.
                    names_owner &= link < Link::Punctuated;
                    link = Link::None;
                }
                is_direct &= names_owner && link == Link::None && !word.tail.contains(',');
                other_words += usize::from(!names_owner);
                if other_words > 2 {
                    break;
                }
            }
            previous = word;
        }
        Vec::new()
    }

    fn takes(&self, word: &Word, rest: &[Word], link: Link, is_direct: bool) -> bool {
        let is_measure =
            rest.first().is_some_and(|next| word.runs_on() && next.is(candidate::UNITS));
        let is_number_name = self.is_sure || !self.word.is("pass secret token login");
        match Look::of(word) {
            Look::Mixed if self.word.is("token") => {
                link != Link::Beside && candidate::is_unmistakable(word)
            }
            Look::Mixed => link != Link::Beside || self.is_sure || self.follows_an_account(),
            Look::Number => is_number_name && !is_measure && (link != Link::Beside || self.is_sure),
            Look::Quoted => is_direct && (link != Link::Beside || self.is_given()),
            Look::Plain => {
                let is_said = link == Link::Stated
                    || (link == Link::Beside && self.follows_an_account())
                    || (link == Link::Punctuated && self.is_announced());
                is_direct && is_said && candidate::ends_clause(word, rest)
            }
            Look::Odd => is_direct && link == Link::Stated,
            Look::Other => false,
        }
    }

    /// `with password "X"`, where `the password "field"` is something else.
    fn is_given(&self) -> bool {
        self.before.iter().rev().take(2).any(|word| word.is("with use using try and"))
    }

    /// `user bob, password X`.
    fn follows_an_account(&self) -> bool {
        let mut near = self.before.iter().rev().skip(1).take(3);
        near.any(|word| word.is("user username as"))
            && self.before.last().is_some_and(|word| !word.is(DETERMINERS))
    }

    /// `here is the password: X`, `my password: X`.
    fn is_announced(&self) -> bool {
        self.follows_an_account() || self.before.iter().any(|word| word.is("here here's my"))
    }

    /// The first of a pair, as in `the credentials are bob / X` and `user and password are bob and X`.
    fn is_account(&self, word: &Word, next: Option<&Word>) -> bool {
        let names_both = !self.is_sure
            || self.word.text.contains('/')
            || self.before.iter().rev().take(2).any(|word| word.is("user username login email"));
        names_both && (word.is("and") || next.is_some_and(|next| next.is("/ and :")))
    }

    /// `use X as the password`, `X is my sudo password`, `X (the password)`.
    fn value_before(&self) -> Option<Span> {
        if !self.is_sure && !self.word.is("pin pass") {
            return None;
        }
        let mut nearest = self.before.iter().enumerate().rev().take(5);
        let (at, link) = nearest.find(|(_, word)| {
            word.is("as is was for that's") || word.is(PUNCTUATION) || word.head.contains('(')
        })?;
        let between = &self.before[at + 1..];
        let parts_them = |word: &Word| word.ends_sentence() || word.starts_line || word.is(OWNERS);
        if self.word.starts_line || between.iter().any(parts_them) {
            return None;
        }
        let (value, earlier) = self.before[..at].split_last()?;
        let is_used = earlier.last().is_some_and(|verb| verb.is("use using used try enter type"))
            && link.is("as for");
        let is_stated = !link.is("for") && between.first().is_none_or(|word| !word.is("not"));
        let is_value = match Look::of(value) {
            Look::Mixed => is_used || is_stated,
            Look::Number | Look::Quoted => is_used || link.is("as is was"),
            Look::Plain => is_used && link.is("as"),
            Look::Odd | Look::Other => false,
        };
        if is_value && !value.ends_sentence() { Some(value.span.clone()) } else { None }
    }
}

/// How the words so far lead from the name to the next word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    None,
    /// Nothing stands between them.
    Beside,
    /// A colon, a dash or the like.
    Punctuated,
    /// `is`, or the `to` of a change.
    Stated,
}

/// Those in the sentence around a password's name, which need no word to link them to it.
fn unmistakable_words(before: &[Word], name: &Word, after: &[Word]) -> Vec<Span> {
    let is_last = |word: &Word| word.tail.contains('.');
    let earlier = before.iter().rev().take_while(|word| !is_last(word));
    let leads = std::iter::once(name).chain(after);
    let later = leads.zip(after).take_while(|(lead, word)| !is_last(lead) && !word.starts_line);
    let start = before.iter().chain([name]).rev().position(|word| word.starts_line);
    let words = earlier.take(start.unwrap_or(REACH)).chain(later.map(|(_, word)| word));
    words.filter(|word| candidate::is_unmistakable(word)).map(|word| word.span.clone()).collect()
}

/// `from X to Y`, `X or Y`, `X, not Y`.
fn alternatives(after: &[Word]) -> Vec<Span> {
    let joins = |word: &Word| word.is("or to and not / but now it's is") || word.is(FILLERS);
    let more = after.iter().filter(|word| !joins(word));
    let more = more.take_while(|word| !word.starts_line && Look::of(word) == Look::Mixed);
    more.map(|word| word.span.clone()).collect()
}

/// `log in as bob with X`, `sign in with bob / X`, `unlock it with X`.
fn after_login(verb: &Word, after: &[Word]) -> Option<Span> {
    if verb.is("log logged sign signed") && !after.first()?.is("in into on") {
        return None;
    }
    let mut has_with = false;
    for (lead, value) in after.iter().zip(after.iter().skip(1)).take(REACH) {
        if lead.ends_sentence() || value.starts_line {
            break;
        }
        // One connects with many things, but as someone only with a password.
        has_with |= lead.is("as") || (lead.is("with using") && !verb.is("connect ssh"));
        let follows_with = has_with && lead.is("with using /");
        let is_pair = lead.is("as") && value.text.contains(['/', ':']);
        if (follows_with || is_pair) && Look::of(value) == Look::Mixed {
            return Some(value.span.clone());
        }
    }
    None
}
