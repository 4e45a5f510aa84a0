//! Tokens that their issuer marks with a prefix.

use super::{Span, leading, lookahead};

/// What follows a prefix.
#[derive(Clone, Copy)]
enum Body {
    /// At least this many letters and digits in a row. For prefixes that ordinary names have too.
    Solid(usize),
    /// Letters, digits and these symbols, that do not read as words.
    With(&'static str),
    /// Exactly 16 capitals and digits.
    AwsKeyId,
    /// Three or five parts with dots between them.
    Jwt,
}

use Body::{AwsKeyId, Jwt, Solid, With};

const SHAPES: &[(&[&str], Body)] = &[
    // Anthropic, OpenAI, OpenRouter, Groq, xAI, Hugging Face, Perplexity, Replicate
    (&["sk-ant-", "sk-proj-", "sk-or-", "sk-svcacct-", "sk-admin-", "sk-None-"], With("-_")),
    (&["sk-service-"], With("-_")),
    (&["sk-"], Solid(20)),
    (&["gsk_", "xai-", "hf_", "api_org_", "pplx-", "r8_"], Solid(30)),
    // GitHub, GitLab
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], With("_")),
    (&["glpat-", "glrt-", "glrtr-", "gldt-", "glptt-", "glft-", "glcbt-", "gloas-"], With("-_.")),
    (&["glimt-", "glagent-", "glsoat-", "glffct-", "glwt-", "GR1348941"], With("-_.")),
    // AWS
    (&["AKIA", "ASIA", "ABIA", "ACCA"], AwsKeyId),
    (&["IQoJb3JpZ2lu", "FwoGZXIvYXdz", "FQoGZXIvYXdz", "ABSKQmVkcm9ja"], With("+/=")),
    // Google, DigitalOcean
    (&["AIza", "GOCSPX-", "1//0", "4/0A"], With("-_")),
    (&["ya29."], With("-_.")),
    (&["dop_v1_", "doo_v1_", "dor_v1_"], Solid(30)),
    // Slack
    (&["xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxo-", "xoxp-", "xoxr-", "xoxs-"], With("-")),
    (&["xoxe.xoxb-", "xoxe.xoxp-", "xapp-", "xwfp-"], With("-")),
    (&["xoxd-"], With("%+/=")),
    // Stripe, SendGrid, npm, PyPI
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "sk_org_", "whsec_"], With("+/=")),
    (&["SG."], With("-_.")),
    (&["npm_"], Solid(30)),
    (&["pypi-Ag"], With("-_")),
    // Docker, Vault, age, Shopify, Linear, Supabase
    (&["dckr_pat_", "hvs.", "AGE-SECRET-KEY-1"], With("-_")),
    (&["shpat_", "shpss_", "lin_api_", "sbp_"], Solid(30)),
    (&["eyJ"], Jwt),
];

/// Addresses whose path is the secret.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
];

/// No token has fewer bytes, which spares most words a closer look.
const SHORTEST: usize = 12;

pub fn find(text: &str) -> Vec<Span> {
    let (mut spans, mut from) = (Vec::new(), 0);
    for (at, byte) in text.bytes().enumerate() {
        if at >= from
            && byte.is_ascii_alphanumeric()
            && starts_word(&text.as_bytes()[..at])
            && let Some(span) = token(&text[at..])
        {
            from = at + span.end;
            spans.push(at + span.start..from);
        }
    }
    spans
}

/// In pasted JSON, addresses and logs, an escape may come right before a word.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'%', b'2', b'5', _, _] => true,
        [.., b'\\', b'x', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        [.., b'[', b'm'] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn token(text: &str) -> Option<Span> {
    if !text.as_bytes().get(..SHORTEST)?.iter().all(u8::is_ascii_graphic) {
        return None;
    }
    for webhook in WEBHOOKS {
        if let Some(path) = text.strip_prefix(webhook) {
            return Some(webhook.len()..webhook.len() + With("/-_").length(path)?);
        }
    }
    if let Some(span) = telegram(text) {
        return Some(span);
    }
    SHAPES.iter().find_map(|(prefixes, body)| {
        let token =
            |prefix: &&str| Some(0..prefix.len() + body.length(text.strip_prefix(prefix)?)?);
        prefixes.iter().find_map(token)
    })
}

/// A bot's number and its key. In an address, `bot` comes right before them.
fn telegram(text: &str) -> Option<Span> {
    let token = text.strip_prefix("bot").unwrap_or(text);
    let number = leading(lookahead(token), |c| c.is_ascii_digit());
    let rest = token[number.len()..].strip_prefix(":AA")?;
    let key = leading(lookahead(rest), |c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let end = text.len() - rest.len() + key.len();
    let is_token = number.len() >= 6 && (30..=40).contains(&key.len());
    if is_token { Some(text.len() - token.len()..end) } else { None }
}

impl Body {
    /// `None` if the text does not start with such a body.
    fn length(self, text: &str) -> Option<usize> {
        let symbols = match self {
            Solid(_) => "-_",
            With(symbols) => symbols,
            AwsKeyId => "",
            Jwt => "-_.=",
        };
        let run = |text| {
            leading(text, |c| c.is_ascii_alphanumeric() || symbols.contains(c))
                .trim_end_matches('.')
        };
        let start = run(lookahead(text));
        let mut parts = start.split(|c| symbols.contains(c)).map(str::len);
        let fits = match self {
            Solid(least) => parts.next() >= Some(least),
            With(_) => {
                let digits = start.bytes().filter(u8::is_ascii_digit).count();
                let is_mixed = digits > 0 && start.contains(char::is_uppercase);
                parts.max() >= Some(16) || (start.len() >= 16 && (digits >= 8 || is_mixed))
            }
            AwsKeyId => start.len() == 16 && !start.contains(char::is_lowercase),
            // A header that fills the lookahead is taken on trust.
            Jwt => {
                let mut parts = start.split('.');
                parts.next().is_some_and(|header| header.len() >= 8)
                    && (parts.count() >= 2
                        || start.contains(".eyJ")
                        || start.len() == super::LOOKAHEAD)
            }
        };
        if fits { Some(run(text).len()) } else { None }
    }
}
