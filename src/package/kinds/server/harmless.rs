//! Which values of a server's entry are plainly no secret. No detector knows every secret, so `adopt`
//! copies only these.

use crate::base::text::lists;
use crate::package::launch::secrets::holds_secret;
use crate::package::phrase::{Phrase, is_variable_name};

/// The last words of the names of variables, headers and options whose value is a setting.
const SETTINGS: &str = "accept browser caps channel dir directory encoding env environment folder format \
    from host lang language level limit locale mode model name network package platform port profile \
    protocol pull python region retries root size timeout timezone tools toolsets transport type tz \
    version with workspace";
const SWITCHES: &str = "true false yes no on off 0 1";
pub const SCHEMES: &str = "bearer basic token";
const SUBCOMMANDS: &str = "dlx exec http launch mcp run serve server sse start stdio tool x";
/// The first other word that one of these is given names what it runs.
const LAUNCHERS: &str =
    "bun bunx deno docker go node npm npx pipx pnpm podman python python3 uv uvx yarn";
/// Their options that take no value, or take what is run.
const LAUNCHER_FLAGS: &str = "a i init it m q quiet rm u y yes";
const LONGEST_WORD: usize = 20;
/// A longer word in an address may be a key.
const LONGEST_WORD_IN_ADDRESS: usize = 12;

/// `name` is that of the variable, header or option, and empty if the value has none.
pub fn is_harmless(name: &str, value: &str) -> bool {
    let literal = Phrase(value.into()).render(|_| String::new());
    let last_word = name.rsplit(['_', '-', '.']).next().unwrap_or_default();
    let is_setting = lists(SETTINGS, last_word) && is_plain(&literal, LONGEST_WORD);
    let is_reference = literal != value && lists(SCHEMES, literal.trim());
    !holds_secret(name, value)
        && (literal.is_empty()
            || is_reference
            || lists(SWITCHES, &literal)
            || is_setting
            || is_path(&literal)
            || is_address(&literal))
}

/// Judges the arguments of one command line, in order.
pub struct Arguments {
    awaits_package: bool,
}

impl Arguments {
    pub fn of(program: &str) -> Arguments {
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
        Arguments { awaits_package: lists(LAUNCHERS, name.split('.').next().unwrap_or_default()) }
    }

    /// `option` is the one that the value follows, if any.
    pub fn is_harmless(&mut self, option: &str, value: &str) -> bool {
        if holds_secret(option, value) {
            return false;
        }
        let is_operand =
            option.is_empty() || (self.awaits_package && lists(LAUNCHER_FLAGS, option));
        if is_operand && value.starts_with('-') {
            // As in `-pPASSWORD`, a short option may have its value joined to it.
            return is_plain(value, LONGEST_WORD) && (value.starts_with("--") || value.len() <= 4);
        }
        if is_operand && lists(SUBCOMMANDS, value) {
            return true;
        }
        if is_operand && std::mem::take(&mut self.awaits_package) && is_plain(value, LONGEST_WORD) {
            return true;
        }
        // As in `docker run -e NAME`.
        let passes_a_variable = ["e", "env"].contains(&option)
            && is_variable_name(value)
            && value.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        passes_a_variable || is_harmless(option, value)
    }
}

fn is_path(text: &str) -> bool {
    let has_drive = text.get(1..3).is_some_and(|start| start == ":\\" || start == ":/");
    let is_rooted = ["/", "~/", "./", "../"].iter().any(|start| text.starts_with(start));
    [".", "..", "~"].contains(&text) || ((is_rooted || has_drive) && is_plain(text, LONGEST_WORD))
}

fn is_address(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else { return false };
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    // Where references stood for the user and the password, only the `:` and `@` are left.
    let place = place.trim_start_matches([':', '@']);
    let (host, path) = place.split_once('/').unwrap_or((place, ""));
    let is_harmless_pair = |pair: &str| {
        pair.split_once('=')
            .is_some_and(|(name, value)| is_plain(name, LONGEST_WORD) && is_harmless(name, value))
    };
    let is_short = |folder: &str| folder.len() <= LONGEST_WORD;
    is_plain(scheme, LONGEST_WORD)
        && !host.contains('@')
        && is_plain(host, LONGEST_WORD)
        && is_plain(path, LONGEST_WORD_IN_ADDRESS)
        && path.split('/').all(is_short)
        && query.split_terminator('&').all(is_harmless_pair)
}

/// Whether it is made of words and small numbers, as people write and key generators do not.
fn is_plain(text: &str, longest: usize) -> bool {
    let is_word = |word: &str| {
        let digits = word.chars().filter(char::is_ascii_digit).count();
        let capitals = word.chars().skip(1).filter(char::is_ascii_uppercase).count();
        let is_number = digits == word.len() && digits <= 5;
        // As `v1`, `python3` and `k8s` are.
        let is_numbered = digits == 1 && capitals == 0 && word.len() <= 10;
        let is_spelt = digits == 0 && (capitals <= 1 || word.len() <= 6) && word.len() <= longest;
        word.chars().all(char::is_alphanumeric) && (is_number || is_numbered || is_spelt)
    };
    text.split(['/', '\\', '.', '-', '_', ':', '@', ',', ' ', '~']).all(is_word)
}
