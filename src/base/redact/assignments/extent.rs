//! Values that are more than one word or one string.

use super::Assignment;
use crate::base::redact::joints::Joint;
use crate::base::redact::literal::Literal;
use crate::base::redact::names::Secrecy;
use crate::base::redact::values::{
    SENTENCE_WORDS, is_capitals, is_code, is_drawn_key, is_harmless,
};
use crate::base::redact::{LOOKAHEAD, Span, leading, lists, lookahead};

/// What people run with a password set before it.
const PROGRAMS: &str = "ansible aws bash borg bun bundle cargo curl deno docker dotnet flask git go \
    gradle helm java just kubectl make mariadb mix mongosh mvn mysql mysqldump node npm npx php pnpm \
    podman poetry psql createdb dropdb pgcli pytest python python3 rails rake redis-cli restic ruby \
    sh ssh sshpass sudo terraform uv yarn";
/// With `SENTENCE_WORDS`, how a sentence goes on after a value.
const LINKING_WORDS: &str =
    "in on at as by if so was has from with when then but works worked fails";

impl<'a> Assignment<'a> {
    /// A value that ends at a delimiter of its own, and so may hold spaces without quotes.
    pub(super) fn enclosed(&self) -> Option<&'a str> {
        let ahead = lookahead(self.rest);
        let line = leading(ahead, |c| !"\r\n".contains(c));
        if self.joint == Joint::Element {
            return Some(ahead.split('<').next()?.split("]]>").next()?.trim_end());
        }
        if line.starts_with(['"', '\'']) || line.len() == LOOKAHEAD {
            return None;
        }
        self.connection_field(line).or_else(|| self.passphrase(line)).or_else(|| self.dotenv(line))
    }

    /// `Server=db;Password=two words;Encrypt=true`, with the field in any place.
    fn connection_field(&self, line: &'a str) -> Option<&'a str> {
        if self.joint != Joint::Tight || self.before.ends_with("&amp;") {
            return None;
        }
        let line = leading(line, |c| !"\"'`".contains(c));
        let follows_field = self.before.ends_with(';');
        if follows_field && line.starts_with('{') {
            return Some(&line[..=line.find('}')?]);
        }
        // A shell has semicolons too, but its variables are in capitals.
        let may_be_field = !is_capitals(self.name) && !self.is_option() && !is_code(line);
        let Some((value, next)) = line.split_once(';') else {
            // Prose may follow the last field.
            let is_last = follows_field && may_be_field && line.split(' ').count() == 2;
            return if is_last { Some(line.trim_end()) } else { None };
        };
        let next_name = leading(next, |c| c.is_ascii_alphabetic() || c == ' ');
        let precedes_field = next[next_name.len()..].starts_with('=')
            && next_name.trim_start().starts_with(char::is_uppercase);
        if follows_field || (precedes_field && may_be_field) { Some(value) } else { None }
    }

    fn passphrase(&self, line: &'a str) -> Option<&'a str> {
        let is_phrase = self.name.to_lowercase().ends_with("passphrase")
            && self.starts_line()
            && self.joint != Joint::Space;
        let is_words =
            line.chars().all(|c| c.is_alphanumeric() || c == ' ') && line.trim().contains(' ');
        if is_phrase && is_words { Some(line.trim_end()) } else { None }
    }

    /// `PASSWORD=two words` as a line of a `.env` file. In a shell, the second word is a program.
    fn dotenv(&self, line: &'a str) -> Option<&'a str> {
        if self.secrecy != Secrecy::Password || !self.is_variable() || !self.starts_line() {
            return None;
        }
        let value = line.split(" #").next()?.trim_end();
        let (first, second) = (value.split(' ').next()?, value.split_whitespace().nth(1)?);
        let is_plain = value.chars().all(|c| c.is_alphanumeric() || " !@#*+^'-".contains(c));
        let is_command = lists(PROGRAMS, second) || value.contains(" -");
        let may_be_prose = is_harmless(first)
            || lists(SENTENCE_WORDS, second)
            || lists(LINKING_WORDS, second)
            || !value.is_ascii();
        let is_value = is_plain && !is_command && (!may_be_prose || self.is_among_variables());
        if is_value && self.takes_string(value) { Some(value) } else { None }
    }

    /// Whether the line before or the line after sets a variable too.
    fn is_among_variables(&self) -> bool {
        let start = self.before.char_indices().nth_back(LOOKAHEAD).map_or(0, |(at, _)| at);
        let previous = self.before[start..].rsplit('\n').nth(1);
        let next = lookahead(self.rest).lines().nth(1);
        let mut settings = previous.into_iter().chain(next).filter_map(|line| line.split_once('='));
        settings.any(|(name, _)| is_capitals(name.trim_start_matches([' ', '\t', '-'])))
    }

    /// In a list of keys, or a key on several lines, the one after that which ends at `from`.
    pub(super) fn next_item(&self, from: usize) -> Option<Span> {
        if !self.gap.contains(['[', '\n']) {
            return None;
        }
        let rest = &self.text[from..];
        let between = leading(lookahead(rest), |c| c.is_whitespace() || "\"',-".contains(c));
        let item = Literal::at(&rest[between.len()..]);
        let is_name = item.after.trim_start_matches(['"', '\'']).starts_with(':');
        let is_key = !between.is_empty() && is_drawn_key(item.text) && !is_name;
        if is_key { Some(item.span(self.text)) } else { None }
    }
}
