//! Which values of a server's entry are plainly no secret. No detector knows every secret, so only
//! these are copied out of an agent's file.

use serde_json::Value;

use crate::agent::spec::Object;
use crate::base::text::lists;
use crate::package::launch::secrets::{holds_secret, option_and_value, variable_for};
use crate::package::phrase::{Phrase, is_variable_name};

/// The last words of the names of variables, headers and options whose value is a setting.
const SETTINGS: &str = "accept browser caps channel dir directory encoding env environment folder format \
    from host lang language level limit locale mode model name network package platform port profile \
    protocol pull python region retries root size timeout timezone tools toolsets transport type tz \
    version with workspace";
const SWITCHES: &str = "true false yes no on off 0 1";
const SCHEMES: &str = "bearer basic token";
const SUBCOMMANDS: &str = "dlx exec http launch mcp run serve server sse start stdio tool x";
/// The first other word that one of these is given names what it runs.
const LAUNCHERS: &str =
    "bun bunx deno docker go node npm npx pipx pnpm podman python python3 uv uvx yarn";
/// Their options that take no value, or take what is run.
const LAUNCHER_FLAGS: &str = "a i init it m q quiet rm u y yes";
const LONGEST_WORD: usize = 20;
/// A longer word in an address may be a key.
const LONGEST_WORD_IN_ADDRESS: usize = 12;

/// Puts a variable in place of each other value of a declaration, and returns their names. A
/// repository's address and arguments are there for its readers, so they stay unless they look secret.
pub fn without_secrets(server: &str, fields: &mut Object, is_in_repository: bool) -> Vec<String> {
    let mut variables: Vec<String> = Vec::new();
    let mut reference = |variable: String| {
        let numbered = (2..).map(|number| format!("{variable}_{number}"));
        let free =
            [variable.clone()].into_iter().chain(numbered).find(|name| !variables.contains(name));
        variables.extend(free.clone());
        format!("${{{}}}", free.unwrap_or_default())
    };
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let is_public = |name: &str, value: &str| is_in_repository && !holds_secret(name, value);
    let mut arguments = Arguments::of(&fields.get("command").map(text).unwrap_or_default());
    for (field, value) in fields.iter_mut() {
        match (field.as_str(), value) {
            ("url", url) if !is_harmless("", &text(url)) && !is_public("", &text(url)) => {
                *url = reference(variable_for(server, "url")).into()
            }
            ("args", Value::Array(args)) => {
                let words = Vec::from_iter(args.iter().map(text));
                for (index, word) in words.iter().enumerate() {
                    let (option, value) = option_and_value(&words[..index], word);
                    if !arguments.is_harmless(option, value) && !is_public(option, value) {
                        let variable = variable_for(
                            server,
                            if option.is_empty() { "argument" } else { option },
                        );
                        args[index] = (word[..word.len() - value.len()].to_owned()
                            + &reference(variable))
                            .into();
                    }
                }
            }
            ("env" | "headers" | "oauth", Value::Object(pairs)) => {
                let is_open = |name: &str| field == "oauth" && name != "client_secret";
                for (name, value) in pairs
                    .iter_mut()
                    .filter(|(name, value)| !is_open(name) && !is_harmless(name, &text(value)))
                {
                    let scheme = match text(value).split_once(' ') {
                        Some((first, _)) if field == "headers" && lists(SCHEMES, first) => {
                            format!("{first} ")
                        }
                        _ => String::new(),
                    };
                    let variable =
                        if field == "env" { name.clone() } else { variable_for(server, name) };
                    *value = (scheme + &reference(variable)).into();
                }
            }
            _ => {}
        }
    }
    variables
}

/// `name` is that of the variable, header or option, and empty if the value has none.
fn is_harmless(name: &str, value: &str) -> bool {
    let literal = String::from_iter(Phrase(value.into()).literals());
    let last_word = name.rsplit(['_', '-', '.']).next().unwrap_or_default();
    let is_setting = lists(SETTINGS, last_word) && is_plain(&literal, LONGEST_WORD);
    let is_word = |text: &str| {
        text.len() <= LONGEST_WORD_IN_ADDRESS && text.chars().all(|c| c.is_ascii_lowercase())
    };
    // Nobody writes a secret as the default of the variable that is there to hold it.
    let is_default =
        value.starts_with("${") && value.ends_with(&format!(":-{literal}}}")) && is_word(&literal);
    let is_reference = is_default || (literal != value && lists(SCHEMES, literal.trim()));
    !holds_secret(name, value)
        && (literal.is_empty()
            || is_reference
            || lists(SWITCHES, &literal)
            || is_setting
            || is_path(&literal)
            || is_address(&literal))
}

/// Judges the arguments of one command line, in order.
struct Arguments {
    awaits_package: bool,
    awaits_subcommand: bool,
}

impl Arguments {
    pub fn of(program: &str) -> Arguments {
        let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
        let is_launcher = lists(LAUNCHERS, name.split('.').next().unwrap_or_default());
        Arguments { awaits_package: is_launcher, awaits_subcommand: !is_launcher }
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
        let is_word =
            value.len() <= LONGEST_WORD_IN_ADDRESS && value.chars().all(|c| c.is_ascii_lowercase());
        if std::mem::take(&mut self.awaits_subcommand) && is_operand && is_word {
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
