//! The commands that a shell would run for a line, as far as its text shows them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tree_sitter::{Node, Parser};

use super::{fs, wrappers};

/// How many shells may stand within each other.
const DEEPEST: usize = 8;
/// A variable with a longer value counts as unknown, so that doubling one cannot fill the memory.
const LONGEST_VALUE: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SimpleCommand {
    /// The program and its arguments, without quotes. Empty for a redirection.
    pub words: Vec<String>,
    /// Where it runs, after every `cd` before it.
    pub folder: PathBuf,
    /// The file after `<`.
    pub input: Option<String>,
    /// The file after `>` or `>>`.
    pub output: Option<String>,
    /// The text of its here-document.
    pub document: String,
}

/// Also those behind `sudo`, `sh -c` and the like. A line with a syntax error gives what can be made out.
pub fn commands(line: &str, folder: &Path, home: &Path) -> Result<Vec<SimpleCommand>> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).map_err(anyhow::Error::msg)?;
    let variables = HashMap::from([("HOME".into(), home.to_string_lossy().into())]);
    let mut reader =
        Reader { parser, variables, folder: folder.into(), found: Vec::new(), depth: 0 };
    reader.read(line)?;
    Ok(reader.found)
}

struct Reader {
    parser: Parser,
    /// Those that the line itself has set so far.
    variables: HashMap<String, String>,
    folder: PathBuf,
    found: Vec<SimpleCommand>,
    depth: usize,
}

impl Reader {
    fn read(&mut self, line: &str) -> Result<()> {
        self.depth += 1;
        ensure!(
            self.depth <= DEEPEST,
            "the command has more than {DEEPEST} shells within each other"
        );
        let line = &line.replace("\\\n", "");
        let tree = self.parser.parse(line, None).context("the command cannot be parsed")?;
        // A long list of commands is a deep tree, so the walk keeps its own stack. Each node is taken
        // after its children, as a shell expands the arguments first.
        let (mut cursor, mut above) = (tree.walk(), Vec::new());
        'walk: loop {
            let node = cursor.node();
            if cursor.goto_first_child() {
                above.push((node.kind(), self.folder.clone()));
                continue;
            }
            self.take(node, line, above.last().map(|(kind, _)| *kind))?;
            while !cursor.goto_next_sibling() {
                let Some((kind, folder)) = above.pop() else { break 'walk };
                cursor.goto_parent();
                if matches!(kind, "subshell" | "command_substitution") {
                    self.folder = folder;
                }
                self.take(cursor.node(), line, above.last().map(|(kind, _)| *kind))?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn take(&mut self, node: Node, line: &str, parent: Option<&str>) -> Result<()> {
        match node.kind() {
            "command" => {
                let name = node.child_by_field_name("name").and_then(|name| name.child(0));
                let mut words =
                    Vec::from_iter(name.iter().flat_map(|name| self.words(*name, line)));
                words.extend(self.field(node, "argument", line));
                self.run(words)?;
                for redirect in node.children(&mut node.walk()) {
                    self.feed(redirect, line)?;
                }
            }
            // One before a command counts only within that.
            "variable_assignment" if parent != Some("command") => {
                let name = node.child_by_field_name("name").map(|name| source(name, line));
                let value = node.child_by_field_name("value").map(|value| self.text(value, line));
                self.variables.extend(
                    name.map(String::from).zip(value.filter(|value| value.len() <= LONGEST_VALUE)),
                );
            }
            "file_redirect" => self.redirect(node, line),
            _ if parent != Some("command") => self.feed(node, line)?,
            _ => {}
        }
        Ok(())
    }

    fn run(&mut self, mut words: Vec<String>) -> Result<()> {
        // No line needs this many wrappers, and each costs a copy.
        for _ in 0..DEEPEST * 4 {
            let is_echo = |last: &&SimpleCommand| {
                ["echo", "printf"].contains(&&*wrappers::program(&last.words))
            };
            let piped = self.found.last().filter(is_echo).map(|last| last.words[1..].join(" "));
            self.found.push(SimpleCommand {
                words: words.clone(),
                folder: self.folder.clone(),
                ..Default::default()
            });
            if ["cd", "pushd"].contains(&&*wrappers::program(&words)) {
                let to = words[1..]
                    .iter()
                    .find(|word| !word.starts_with('-'))
                    .or(self.variables.get("HOME"));
                self.folder = fs::without_dots(&self.folder.join(to.map_or("", String::as_str)));
            }
            if let Some(line) =
                wrappers::line_in(&words).or(piped.filter(|_| wrappers::reads_its_input(&words)))
            {
                let folder = self.folder.clone();
                self.read(&line)?;
                self.folder = folder;
                return Ok(());
            }
            match wrappers::command_in(&words) {
                Some(inner) => words = inner.into(),
                None => return Ok(()),
            }
        }
        anyhow::bail!("the command stands behind more than {} others", DEEPEST * 4)
    }

    fn redirect(&mut self, node: Node, line: &str) {
        let mut words = self.field(node, "destination", line).into_iter();
        let file = words.next();
        // The grammar takes the arguments that follow a redirection for more files.
        if let Some(command) = self.last_command() {
            command.words.extend(words);
        }
        let mut redirection = SimpleCommand { folder: self.folder.clone(), ..Default::default() };
        for operator in node.children(&mut node.walk()) {
            match operator.kind() {
                "<" => redirection.input.clone_from(&file),
                ">" | ">>" | ">|" | "&>" | "&>>" => redirection.output.clone_from(&file),
                _ => {}
            }
        }
        self.found.push(redirection);
    }

    /// Gives a here-document or a here-string to its command.
    fn feed(&mut self, node: Node, line: &str) -> Result<()> {
        let document = match (node.kind(), node.named_child(0)) {
            ("heredoc_body", _) => source(node, line).to_owned(),
            ("herestring_redirect", Some(text)) => self.text(text, line),
            _ => return Ok(()),
        };
        match self.last_command() {
            Some(command) if wrappers::reads_its_input(&command.words) => self.read(&document)?,
            Some(command) => command.document = document,
            None => {}
        }
        Ok(())
    }

    fn last_command(&mut self) -> Option<&mut SimpleCommand> {
        self.found.iter_mut().rfind(|command| !command.words.is_empty())
    }

    fn field(&self, node: Node, name: &str, line: &str) -> Vec<String> {
        node.children_by_field_name(name, &mut node.walk())
            .flat_map(|word| self.words(word, line))
            .collect()
    }

    /// A variable outside quotes may be several.
    fn words(&self, node: Node, line: &str) -> Vec<String> {
        let text = self.text(node, line);
        if matches!(node.kind(), "simple_expansion" | "expansion") {
            return text.split_whitespace().map(String::from).collect();
        }
        match (
            source(node, line).starts_with('~'),
            text.strip_prefix('~'),
            self.variables.get("HOME"),
        ) {
            (true, Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
                vec![format!("{home}{rest}")]
            }
            _ => vec![text],
        }
    }

    /// What cannot be known stays as it is written.
    fn text(&self, node: Node, line: &str) -> String {
        let written = source(node, line);
        match node.kind() {
            "word" => unescaped(written, |_| true),
            "string_content" => unescaped(written, |c| "$`\"\\".contains(c)),
            "raw_string" | "ansi_c_string" => {
                written.trim_start_matches('$').trim_matches('\'').into()
            }
            "\"" => String::new(),
            "string" | "concatenation" => {
                let (mut text, mut end) = (String::new(), node.start_byte());
                for part in node.children(&mut node.walk()) {
                    // Line breaks and blanks within quotes may be no nodes.
                    text += line.get(end..part.start_byte()).unwrap_or_default();
                    text += &self.text(part, line);
                    end = part.end_byte();
                }
                text
            }
            "simple_expansion" | "expansion" => {
                let reference = written.trim_start();
                let value = match reference.trim_matches(['$', '{', '}']) {
                    "PWD" => Some(self.folder.to_string_lossy().into()),
                    name => self.variables.get(name).cloned(),
                };
                value.map_or_else(|| written.into(), |value| written.replace(reference, &value))
            }
            _ => written.into(),
        }
    }
}

fn source<'l>(node: Node, line: &'l str) -> &'l str {
    line.get(node.byte_range()).unwrap_or_default()
}

fn unescaped(text: &str, can_be_escaped: impl Fn(char) -> bool) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next_if(|next| can_be_escaped(*next)) } else { None };
        plain.push(escaped.unwrap_or(c));
    }
    plain
}
