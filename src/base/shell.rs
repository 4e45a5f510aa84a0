//! Command lines as each agent's shell reads them.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Shell {
    /// `sh` or `bash`, Git Bash included.
    #[default]
    Posix,
    Powershell,
    /// The line is split at spaces, and quotes reach the program as they are.
    Unquoted,
}

impl Shell {
    /// One command from its words, or `None` if this shell cannot be given them.
    pub fn join(self, words: &[String]) -> Option<String> {
        let quoted: Option<Vec<String>> = words.iter().map(|word| self.quote(word)).collect();
        let line = quoted?.join(" ");
        // To PowerShell a quoted word is a string, until `&` calls it. That also tells `split`
        // that quotes inside a word are doubled.
        let needs_call = self == Shell::Powershell
            && (line.starts_with('\'') || words.iter().any(|word| word.contains(is_single_quote)));
        Some(if needs_call { format!("& {line}") } else { line })
    }

    fn quote(self, word: &str) -> Option<String> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "/._-:=+".contains(c);
        if !word.is_empty() && word.chars().all(plain) {
            return Some(word.to_owned());
        }
        match self {
            Shell::Posix => Some(format!("'{}'", word.replace('\'', r"'\''"))),
            Shell::Powershell => {
                let double = |c| std::iter::repeat_n(c, 1 + usize::from(is_single_quote(c)));
                Some(format!("'{}'", String::from_iter(word.chars().flat_map(double))))
            }
            Shell::Unquoted => {
                let splits = |c: char| c.is_whitespace() || "\"&|<>^%();,".contains(c);
                if word.contains(splits) { None } else { Some(word.to_owned()) }
            }
        }
    }
}

/// PowerShell takes typographic quotes for plain ones.
fn is_single_quote(c: char) -> bool {
    matches!(c, '\'' | '\u{2018}'..='\u{201b}')
}

/// The words of a command line in any of these shells, well enough to recognise our own.
/// The operators `;`, `&` and `|` end a word and come back as words of their own.
pub fn split(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let doubles_quotes = line.starts_with("& ") || line.contains(") { & ");
    let mut chars = line.trim_start().trim_start_matches("& ").chars().peekable();
    while let Some(c) = chars.next() {
        let literal = match (quote, c) {
            (Some('\''), c)
                if is_single_quote(c) && doubles_quotes && chars.next_if_eq(&c).is_some() =>
            {
                Some(c)
            }
            (Some(open), c) if c == open => {
                quote = None;
                None
            }
            (Some(_), c) => Some(c),
            (None, '\'' | '"') => {
                quote = Some(c);
                None
            }
            // Elsewhere a backslash is part of a Windows path.
            (None, '\\') => chars.next_if(|next| "' \"$".contains(*next)).or(Some(c)),
            (None, c) if c.is_whitespace() || ";&|".contains(c) => {
                words.extend(word.take());
                if !c.is_whitespace() {
                    words.push(c.into());
                }
                continue;
            }
            (None, c) => Some(c),
        };
        word.get_or_insert_default().extend(literal);
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_undoes_join() {
        let programs = [
            "/usr/bin/mnemo",
            "/a b/it's \"$HOME\"/mnemo",
            r"C:\Program Files\o’b\mnemo.exe",
            "/a;b|c/''",
        ];
        for shell in [Shell::Posix, Shell::Powershell] {
            for program in programs {
                let words = [program, "hook", "stop"].map(String::from);
                assert_eq!(split(&shell.join(&words).unwrap()), words, "{shell:?}");
            }
        }
    }

    #[test]
    fn a_shell_without_quotes_refuses_a_space() {
        assert_eq!(Shell::Unquoted.join(&["C:/Program Files/mnemo.exe".into()]), None);
    }
}
