//! Whether a value is the secret itself, or code or prose that stands in its place.

use super::{Assignment, ends_line};
use crate::base::redact::joints::Joint;
use crate::base::redact::lists;
use crate::base::redact::literal::Literal;
use crate::base::redact::names::{self, Secrecy};
use crate::base::redact::values::{
    SENTENCE_WORDS, is_capitals, is_code, is_constant, is_harmless, is_lookup, is_random,
    is_sentence, is_type, is_words,
};

impl Assignment<'_> {
    /// For a value that is surely a literal.
    pub(super) fn takes_string(&self, value: &str) -> bool {
        let is_reference = is_constant(value) || value.contains("${");
        let repeats_name = is_words(value)
            && names::words(self.name).ends_with(&names::words(value))
            && value.is_ascii();
        let is_message = is_sentence(value) && !self.is_variable();
        if is_harmless(value) || is_reference || repeats_name || is_message {
            return false;
        }
        match self.secrecy {
            Secrecy::Password => value.len() >= 3,
            Secrecy::Doubtful => self.takes_doubtful(value),
            _ => self.takes_token(value),
        }
    }

    fn takes_doubtful(&self, value: &str) -> bool {
        // Under a bare `key`, hex is a hash or an id.
        let is_bare =
            lists("key keys sig signature", self.name) && !self.before.ends_with(['?', '&']);
        value.len() >= self.shortest_random() && is_random(value) && !(is_bare && is_hex(value))
    }

    fn takes_token(&self, value: &str) -> bool {
        if is_words(value) {
            let is_one_word = value.len() >= 16 && value.chars().all(char::is_lowercase);
            let is_qualified = names::words(self.name).len() > 1 && self.secrecy == Secrecy::Token;
            let is_name = value.contains(['.', '/']) || value.to_lowercase().starts_with("x-");
            return is_one_word || (value.len() >= 12 && is_qualified && !is_name);
        }
        // A lexer's tokens are patterns, and a theme's are colours.
        if value.contains(['\\', '[', '*', ' ']) || value.starts_with('#') {
            return is_random(value) && value.len() >= 16;
        }
        value.len() >= 6
    }

    pub(super) fn takes_quoted(&self, value: &Literal) -> bool {
        let is_closed = value.after.starts_with(value.quote) || value.text.len() > 100;
        // The quote may end the string that the name stands in: `"password=" + password`.
        let is_between_strings = value.text.starts_with([' ', ',', ')', '+', ';']);
        let is_loose = matches!(self.joint, Joint::Argument | Joint::Space) || value.quote == "`";
        let is_name = is_words(value.text) || value.text.contains(' ') || is_code(value.text);
        (is_closed || is_random(value.text))
            && !is_between_strings
            && (!is_loose || !is_name || self.states(value))
            && self.takes_string(value.text.trim())
    }

    /// Options, SQL and constants give a string to a name with no `=` between them.
    fn states(&self, value: &Literal) -> bool {
        let is_sql = self.joint == Joint::Space
            && (self.name == "PASSWORD"
                || (value.quote == "'" && lists("with encrypted", self.earlier_words()[0])));
        let is_constant = is_capitals(self.name)
            && value.quote != "`"
            && value.text.chars().all(char::is_alphabetic)
            && !is_capitals(value.text);
        self.is_option() || (self.secrecy == Secrecy::Password && (is_sql || is_constant))
    }

    pub(super) fn takes_bare(&self, value: &Literal) -> bool {
        let Literal { text: word, after, .. } = *value;
        let is_setting = self.is_variable() || self.is_option();
        let is_quantity =
            word.trim_end_matches(char::is_alphabetic).parse::<u16>().is_ok_and(|n| n < 1000)
                && word.len() <= 8;
        let is_syntax =
            word.starts_with(['=', '<']) || (word.starts_with('-') && self.joint != Joint::Tight);
        if word.len() < 3 || (is_quantity && !is_setting) || is_syntax || !self.takes_string(word) {
            return false;
        }
        if is_code(word) {
            // Where a whole line is data, dots and brackets are a password's own.
            let is_data = is_setting || (self.is_yaml() && word.ends_with(char::is_numeric));
            return is_data && ends_line(after) && !is_lookup(word);
        }
        if self.joint == Joint::Space && !self.is_option() {
            let is_drawn = word.len() >= self.shortest_random() && is_random(word);
            return self.is_keyword() || (is_drawn && !self.is_hash_in_prose(word));
        }
        let name =
            word.trim_start_matches(['&', '*', '!', '@', ':']).trim_end_matches(['?', '!', ':']);
        if names::is_variable(name) && !is_setting {
            let is_data = self.joint == Joint::Spaced && !self.is_equation();
            return is_data
                && (is_capitals(self.name) || names::is_typed_password(name))
                && ends_line(after);
        }
        !is_words(name) || self.takes_plain_word(word, name, after)
    }

    /// A plain word is a password only where neither code nor prose could stand. `name` is the word
    /// without the punctuation that code puts around one.
    fn takes_plain_word(&self, word: &str, name: &str, after: &str) -> bool {
        match self.joint {
            Joint::Tight if after.starts_with(',') => self.is_variable() || self.is_option(),
            Joint::Tight => !after.starts_with(')'),
            Joint::Space => {
                let [last, second_last] = self.earlier_words();
                let is_command = second_last.starts_with('-')
                    && !lists(SENTENCE_WORDS, last)
                    && !lists(SENTENCE_WORDS, word);
                ends_line(after) || after.starts_with(" -") || is_command
            }
            Joint::Spaced => {
                let may_be_password = self.is_yaml() && self.is_password() && !is_type(word);
                let is_class = word.starts_with(char::is_uppercase)
                    && !is_capitals(self.name)
                    && !may_be_password;
                let is_member =
                    self.is_equation() && (self.name.starts_with("self.") || word.contains('_'));
                let is_whole_line = self.starts_line() && ends_line(after);
                word == name && word.is_ascii() && is_whole_line && !is_class && !is_member
            }
            _ => false,
        }
    }

    fn is_yaml(&self) -> bool {
        self.joint == Joint::Spaced && !self.is_equation() && self.starts_line()
    }

    fn is_password(&self) -> bool {
        self.name.to_ascii_lowercase().contains("passw")
    }

    /// People choose passwords that are shorter than any key that a program draws.
    fn shortest_random(&self) -> usize {
        if self.is_password() { 8 } else { 16 }
    }

    /// Formats that put only a space before the value: Redis, `.netrc`, Dockerfiles, `config set`.
    fn is_keyword(&self) -> bool {
        let [last, second_last] = self.earlier_words();
        let is_identifier = self.name.contains(['_', '.']);
        let is_redis =
            lists("requirepass masterauth", self.name) && (self.starts_line() || last == "SET");
        let is_netrc = self.name == "password" && second_last == "login";
        let sets_variable = lists("ENV setx setenv", last) && last != "env";
        let sets_config = last == "set" && lists("config configure", second_last);
        is_redis || is_netrc || (is_identifier && (sets_variable || sets_config))
    }

    /// "The token 3f78…" may be a commit, where `aws_secret_access_key 3f78…` is not.
    fn is_hash_in_prose(&self, word: &str) -> bool {
        self.secrecy == Secrecy::Doubtful
            && !lists("bearer", self.name)
            && !self.name.contains('_')
            && is_hex(word)
    }
}

fn is_hex(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}
