//! A command's text, taken out of one agent's spelling and put into another's.

use super::expansions;
use crate::agent::spec::Commands;
use crate::package::prompt_file::defused;

pub struct CommandText(Vec<Token>);

enum Token {
    Plain(String),
    AllArguments,
    /// Counted from 0.
    Argument(usize),
    Shell(CommandText),
}

impl CommandText {
    pub fn parse(mut text: &str, syntax: &Commands) -> CommandText {
        let (mut tokens, mut plain) = (Vec::new(), String::new());
        let mut may_start = [false; 256];
        for byte in marks(syntax).iter().filter_map(|mark| mark.bytes().next()) {
            may_start[usize::from(byte)] = true;
        }
        while !text.is_empty() {
            if let Some((path, rest)) = enclosed(text, &syntax.include) {
                plain += &format!("@{path}");
                text = rest;
            } else if let Some((token, rest)) = token_at(text, syntax) {
                tokens.extend([Token::Plain(std::mem::take(&mut plain)), token]);
                text = rest;
            } else {
                let next = text.bytes().skip(1).position(|byte| may_start[usize::from(byte)]);
                let (run, rest) = text.split_at(next.map_or(text.len(), |next| next + 1));
                plain += run;
                text = rest;
            }
        }
        tokens.push(Token::Plain(plain));
        CommandText(tokens)
    }

    /// For a text whose last numbered argument took all further ones, which others would drop.
    pub fn ask_for_the_rest(&mut self) {
        if self.last_argument().is_some() && !self.asks_for_all() {
            self.0.extend([Token::Plain("\n\nAll arguments: ".into()), Token::AllArguments]);
        }
    }

    /// With what is lost on the way.
    pub fn render(&self, syntax: &Commands) -> (String, Vec<String>) {
        let mut losses = Vec::new();
        let mut text = joined(self.spelt(syntax, &mut losses), syntax);
        let last = self.last_argument();
        let are_needed =
            if last.is_some() { syntax.first.is_none() } else { syntax.drops_arguments };
        if let Some(all) = syntax.arguments.first()
            && are_needed
            && !self.asks_for_all()
        {
            text += &format!("\n\n{all}");
        }
        if let Some((last, first)) = last.zip(syntax.first)
            && syntax.last_takes_the_rest
        {
            // Without a higher number, the text's last argument would grow by all further ones.
            text += &format!("\n\n<!-- further arguments: ${} -->", last + first + 1);
        }
        losses.sort_unstable();
        losses.dedup();
        (text, losses.into_iter().map(String::from).collect())
    }

    /// As `Body::programs`.
    pub fn shell_lines(&self) -> Vec<String> {
        let of_token = |token: &Token| match token {
            Token::Shell(line) => vec![format!("runs {}", line.spelt_as_written())],
            Token::Plain(text) => expansions::shell_blocks(text),
            Token::AllArguments | Token::Argument(_) => Vec::new(),
        };
        self.0.iter().flat_map(of_token).collect()
    }

    fn spelt_as_written(&self) -> String {
        self.spelt(&Commands { shell: None, ..Commands::usual() }, &mut Vec::new()).concat()
    }

    fn last_argument(&self) -> Option<usize> {
        let index = |token: &Token| match token {
            Token::Argument(index) => Some(*index),
            Token::Shell(line) => line.last_argument(),
            Token::Plain(_) | Token::AllArguments => None,
        };
        self.0.iter().filter_map(index).max()
    }

    fn asks_for_all(&self) -> bool {
        self.has(&|token| matches!(token, Token::AllArguments))
    }

    fn has(&self, wanted: &dyn Fn(&Token) -> bool) -> bool {
        self.0
            .iter()
            .any(|token| wanted(token) || matches!(token, Token::Shell(line) if line.has(wanted)))
    }

    fn spelt(&self, syntax: &Commands, losses: &mut Vec<&str>) -> Vec<String> {
        let spell = |token: &Token| match (token, syntax.first) {
            (Token::Plain(text), _) => plain(text, syntax),
            (Token::AllArguments, _) => {
                syntax.arguments.first().map_or("<the user's arguments>", String::as_str).into()
            }
            (Token::Argument(index), Some(first)) => format!("${}", index + first),
            (Token::Argument(index), None) => {
                losses.push("numbered arguments, which the model must tell apart");
                format!("<the user's argument {}>", index + 1)
            }
            (Token::Shell(line), _) => {
                let mut within = Vec::new();
                let pieces = line.spelt(syntax, &mut within);
                let spelt = joined(&pieces, syntax);
                // Defusing a part of it would run another command.
                let is_altered = |token: &Token| matches!(token, Token::Plain(text) if plain(text, syntax) != *text);
                match &syntax.shell {
                    Some([open, close])
                        if within.is_empty()
                            && !line.has(&is_altered)
                            && spelt == pieces.concat()
                            && end_of(&format!("{spelt}{close}"), close) == Some(spelt.len()) =>
                    {
                        format!("{open}{spelt}{close}")
                    }
                    _ => {
                        losses
                            .push("the output of its shell text, which the model is asked to run");
                        joined(["(run `", &spelt, "` and use its output here)"], syntax)
                    }
                }
            }
        };
        self.0.iter().map(spell).collect()
    }
}

/// The token with which the text begins, and the rest.
fn token_at<'t>(text: &'t str, syntax: &Commands) -> Option<(Token, &'t str)> {
    if let Some((line, rest)) = enclosed(text, &syntax.shell) {
        let within = Commands { shell: None, include: None, ..syntax.clone() };
        return Some((Token::Shell(CommandText::parse(line, &within)), rest));
    }
    if let Some(rest) = syntax.arguments.iter().find_map(|all| text.strip_prefix(all.as_str())) {
        let within = if syntax.first == Some(0) { rest.strip_prefix('[') } else { None };
        let indexed = within.and_then(|within| within.split_at_checked(2));
        let index =
            indexed.and_then(|(index, rest)| Some((index.strip_suffix(']')?.parse().ok()?, rest)));
        return Some(
            index.map_or((Token::AllArguments, rest), |(index, rest)| {
                (Token::Argument(index), rest)
            }),
        );
    }
    let (digit, rest) = text.strip_prefix('$')?.split_at_checked(1)?;
    // As `$5.00`, `$25` and `$5k` are.
    let is_price =
        rest.strip_prefix(['.', ',']).unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit())
            || rest.starts_with(char::is_alphabetic);
    let index = digit.parse::<usize>().ok()?.checked_sub(syntax.first?)?;
    if is_price { None } else { Some((Token::Argument(index), rest)) }
}

/// What stands between these marks at the text's start, and the rest.
fn enclosed<'t>(text: &'t str, marks: &Option<[String; 2]>) -> Option<(&'t str, &'t str)> {
    let [open, close] = marks.as_ref()?;
    let within = text.strip_prefix(open.as_str())?;
    let end = end_of(within, close).filter(|end| *end > 0)?;
    Some((&within[..end], &within[end + close.len()..]))
}

/// Where the closing mark stands on the first line, with braces taken in pairs.
fn end_of(text: &str, close: &str) -> Option<usize> {
    let mut depth = 0;
    text.char_indices().take_while(|(_, c)| *c != '\n').find_map(|(at, c)| {
        if text[at..].starts_with(close) && (depth == 0 || close != "}") {
            return Some(at);
        }
        depth += i32::from(c == '{') - i32::from(c == '}');
        None
    })
}

/// With a space wherever two pieces would make a mark together, as `!` and `{{args}}` do.
fn joined(pieces: impl IntoIterator<Item = impl AsRef<str>>, syntax: &Commands) -> String {
    let (mut text, marks) = (String::new(), marks(syntax));
    for piece in pieces {
        let piece = piece.as_ref();
        let spans_the_joint = |mark: &String| {
            let mut halves = (1..mark.len()).filter_map(|at| mark.split_at_checked(at));
            halves.any(|(first, second)| text.ends_with(first) && piece.starts_with(second))
        };
        // So that `$1` becomes no `$12`, and `$ARGUMENTS` no `$ARGUMENTS[0]`.
        let lengthens = marks.iter().any(|mark| mark.starts_with('$') && text.ends_with(mark))
            && piece.starts_with(|c: char| c == '[' || c.is_ascii_digit());
        if lengthens || marks.iter().any(spans_the_joint) {
            text.push(' ');
        }
        text += piece;
    }
    text
}

/// Text in which this agent expands nothing.
fn plain(text: &str, syntax: &Commands) -> String {
    defused(text, marks(syntax))
}

fn marks(syntax: &Commands) -> Vec<String> {
    let numbered = syntax.first.into_iter().flat_map(|_| 0..10).map(|digit| format!("${digit}"));
    let opening = syntax.shell.iter().chain(&syntax.include).map(|[open, _]| open);
    opening.chain(&syntax.arguments).chain(&syntax.expands).cloned().chain(numbered).collect()
}
