//! The values of `Authorization` and `Cookie` headers, wherever they are quoted.

use super::Assignment;
use crate::base::redact::joints::Joint;
use crate::base::redact::literal::Literal;
use crate::base::redact::names::{self, Secrecy};
use crate::base::redact::values::{is_capitals, is_code, is_harmless, is_random, is_words};
use crate::base::redact::{Span, leading, lists, lookahead};

const SCHEMES: &str = "bearer basic token bot apikey api-key key jwt ssws ntlm negotiate dpop splunk \
    sharedkey client-id geniekey";
/// These are followed by a list of parameters.
const LIST_SCHEMES: &str = "digest oauth aws4-hmac-sha256 hawk signature";

/// What follows `Bearer` or another scheme.
pub struct Credentials<'a> {
    /// The text from their start on.
    rest: &'a str,
    is_list: bool,
}

impl<'a> Assignment<'a> {
    pub(super) fn after_scheme(&self, value: &'a str) -> Option<Credentials<'a>> {
        let scheme = leading(lookahead(value), |c| c.is_ascii_alphanumeric() || c == '-');
        let rest = &value[scheme.len()..];
        if !rest.starts_with(char::is_whitespace) || self.joint == Joint::Space {
            return None;
        }
        let (rest, is_list) = (rest.trim_start(), lists(LIST_SCHEMES, scheme));
        let is_custom = || is_words(scheme) && is_random(Literal::at(rest).text);
        let is_header = self.secrecy == Secrecy::Authorization;
        let is_scheme = lists(SCHEMES, scheme) || (is_header && (is_list || is_custom()));
        if is_scheme { Some(Credentials { rest, is_list }) } else { None }
    }

    pub(super) fn credentials(&self, credentials: &Credentials, quote: &str) -> Option<Span> {
        let value = Literal::at(credentials.rest);
        let is_list = credentials.is_list
            || value.text.ends_with("token=")
            || value.text.starts_with("token=");
        if is_list && value.text.contains('=') {
            return Some(self.to_line_end(credentials.rest, quote));
        }
        // The string may end after the scheme: `"Basic " + encoded`.
        let is_closed = value.is_quoted() && (value.quote == quote || value.text.contains(' '));
        let is_name =
            is_words(value.text) && (value.text.len() < 20 || value.text.contains(['_', '.']));
        let is_base64 = value.text.len() >= 8
            && value.text.chars().skip(1).any(char::is_uppercase)
            && !is_capitals(value.text)
            && !names::is_variable(value.text);
        let is_secret = !is_harmless(value.text) && !is_code(value.text) && (!is_name || is_base64);
        if is_secret && !is_closed { Some(value.span(self.text)) } else { None }
    }

    /// `name=value; …`, of which some value is more than a word.
    pub(super) fn cookies(&self, rest: &str, quote: &str) -> Option<Span> {
        let is_header = self.joint != Joint::Space && self.joint != Joint::Tight;
        let cookies = leading(lookahead(rest), |c| !"\n\"'`".contains(c)).split([';', ' ']);
        let mut values = cookies.filter_map(|cookie| Some(cookie.split_once('=')?.1));
        let is_secret =
            values.any(|value| value.len() >= 8 && !is_words(value) && !is_harmless(value));
        if is_header && is_secret { Some(self.to_line_end(rest, quote)) } else { None }
    }

    /// Or to the end of the string that the header stands in.
    fn to_line_end(&self, rest: &str, quote: &str) -> Span {
        let around = self.before.chars().last().filter(|c| "\"'`".contains(*c));
        let end = quote.chars().last().or(around);
        let line = leading(rest, |c| !"\r\n".contains(c) && Some(c) != end);
        self.span_from(rest, line.trim_end_matches('\\').len())
    }
}
