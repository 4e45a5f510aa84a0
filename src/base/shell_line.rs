//! The commands that a shell would run for a line, as far as its text shows them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tree_sitter::{Node, Parser};

use super::{fs, globs, wrappers};

/// How many shells may stand within each other.
const DEEPEST: usize = 8;
/// No line needs this many, and each costs a copy.
const MOST_WRAPPERS: usize = 32;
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
    let mut reader = Reader {
        parser,
        variables,
        lists: HashMap::new(),
        folder: folder.into(),
        pushed: Vec::new(),
        found: Vec::new(),
        depth: 0,
    };
    reader.read(line)?;
    Ok(reader.found)
}

struct Reader {
    parser: Parser,
    /// Those that the line itself has set so far.
    variables: HashMap<String, String>,
    /// The values of its arrays, and all that the variable of a loop takes.
    lists: HashMap<String, Vec<String>>,
    folder: PathBuf,
    /// Where `popd` leads back to.
    pushed: Vec<PathBuf>,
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
        let line = &with_continued_lines_joined(line);
        let tree = self.parser.parse(line, None).context("the command cannot be parsed")?;
        // A long list of commands is a deep tree, so the walk keeps its own stack. Each node is taken
        // after its children, as a shell expands the arguments first.
        let (mut cursor, mut above) = (tree.walk(), Vec::new());
        'walk: loop {
            let node = cursor.node();
            if node.kind() == "for_statement" {
                self.set_list(
                    node.child_by_field_name("variable"),
                    self.field(node, "value", line),
                    line,
                );
            }
            // The grammar knows no `;` or `&` in the line that opens a here-document.
            if node.kind() == "heredoc_start" && tree.root_node().has_error() {
                let rest = line.get(node.end_byte()..).and_then(|rest| rest.lines().next());
                self.read(&format!(": {}", rest.unwrap_or_default()))?;
            }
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
                let before = line.get(..node.start_byte()).unwrap_or_default().trim_end();
                let is_piped = before.ends_with('|') && !before.ends_with("||");
                let input = if is_piped {
                    self.last_command().as_deref().and_then(printed_by)
                } else {
                    None
                };
                self.run(words, input.as_deref(), 0)?;
                for redirect in node.children(&mut node.walk()) {
                    self.feed(redirect, line)?;
                }
            }
            // One before a command counts only within that.
            "variable_assignment" if parent != Some("command") => self.assign(node, line),
            "file_redirect" => self.redirect(node, line),
            _ if parent != Some("command") => self.feed(node, line)?,
            _ => {}
        }
        Ok(())
    }

    fn assign(&mut self, node: Node, line: &str) {
        let [Some(name), Some(value)] =
            ["name", "value"].map(|field| node.child_by_field_name(field))
        else {
            return;
        };
        if value.kind() == "array" {
            let words = Vec::from_iter(
                value.named_children(&mut value.walk()).flat_map(|word| self.words(word, line)),
            );
            return self.set_list(Some(name), words, line);
        }
        let (name, value) = (source(name, line), self.with_home(value, line));
        if value.len() <= LONGEST_VALUE {
            self.lists.remove(name);
            self.variables.insert(name.into(), value);
        }
    }

    fn set_list(&mut self, name: Option<Node>, words: Vec<String>, line: &str) {
        if let Some(name) = name
            && words.join(" ").len() <= LONGEST_VALUE
        {
            self.lists.insert(source(name, line).into(), words);
        }
    }

    /// `input` is the text that is piped into it, where that is known.
    fn run(&mut self, words: Vec<String>, input: Option<&str>, behind: usize) -> Result<()> {
        ensure!(
            behind <= MOST_WRAPPERS,
            "the command stands behind more than {MOST_WRAPPERS} others"
        );
        self.found.push(SimpleCommand {
            words: words.clone(),
            folder: self.folder.clone(),
            ..Default::default()
        });
        self.change_folder(&words);
        let line = match input {
            Some(text) if wrappers::reads_its_input(&words) => Some(text.into()),
            _ => wrappers::line_in(&words),
        };
        if let Some(line) = line {
            let folder = self.folder.clone();
            self.read(&line)?;
            self.folder = folder;
            return Ok(());
        }
        wrappers::commands_in(&words)
            .into_iter()
            .try_for_each(|inner| self.run(inner.into(), input, behind + 1))
    }

    fn change_folder(&mut self, words: &[String]) {
        let program = wrappers::program(words);
        let to = match program.as_str() {
            "popd" => self.pushed.pop(),
            "cd" | "pushd" => {
                match words[1..].iter().find(|word| *word == "-" || !word.starts_with('-')) {
                    None => self.variables.get("HOME"),
                    Some(word) if word == "-" => self.variables.get("OLDPWD"),
                    word => word,
                }
                .map(PathBuf::from)
            }
            _ => None,
        };
        let Some(to) = to else { return };
        if program == "pushd" {
            self.pushed.push(self.folder.clone());
        }
        self.variables.insert("OLDPWD".into(), self.folder.to_string_lossy().into());
        self.folder = fs::without_dots(&self.folder.join(to));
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
                // With a number or a dash, it is about a descriptor.
                ">&" if file
                    .as_ref()
                    .is_some_and(|file| file != "-" && file.parse::<u32>().is_err()) =>
                {
                    redirection.output.clone_from(&file)
                }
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

    /// A list, a variable outside quotes and a word with `{a,b}` may be several.
    fn words(&self, node: Node, line: &str) -> Vec<String> {
        let written = source(node, line);
        let name = written.trim_matches('"').strip_prefix('$').unwrap_or_default();
        if let Some(list) = self.lists.get(name.trim_matches(['{', '}', '[', '@', '*', ']'])) {
            return list.clone();
        }
        let text = self.with_home(node, line);
        if matches!(node.kind(), "simple_expansion" | "expansion") {
            return text.split_whitespace().map(String::from).collect();
        }
        let has_choices = written.contains(',') && !written.contains(['"', '\'', '$', '\\']);
        if has_choices && text.len() <= LONGEST_VALUE { globs::choices(&text) } else { vec![text] }
    }

    /// Its text, with the home folder for a first `~`.
    fn with_home(&self, node: Node, line: &str) -> String {
        let text = self.text(node, line);
        match (text.strip_prefix('~'), self.variables.get("HOME")) {
            (Some(rest), Some(home))
                if source(node, line).starts_with('~')
                    && (rest.is_empty() || rest.starts_with('/')) =>
            {
                format!("{home}{rest}")
            }
            _ => text,
        }
    }

    /// Of `$A`, `${A:-default}`, and the commands that only name a folder or a program.
    fn value_of(&self, reference: &str) -> Option<String> {
        let inner = reference.trim_matches(['$', '{', '}', '(', ')', '`']).trim();
        match Vec::from_iter(inner.splitn(4, ' '))[..] {
            ["PWD" | "pwd"] => Some(self.folder.to_string_lossy().into()),
            ["which", program] | ["command", "-v", program] => Some(program.into()),
            _ if !reference.starts_with("${") && reference.ends_with([')', '`']) => None,
            _ => match inner.split_once(":-") {
                Some((name, default)) => {
                    Some(self.variables.get(name).map_or(default, String::as_str).into())
                }
                None => self.variables.get(inner).cloned(),
            },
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
            "simple_expansion" | "expansion" | "command_substitution" => {
                let reference = written.trim_start();
                let value = self.value_of(reference);
                value.map_or_else(|| written.into(), |value| written.replace(reference, &value))
            }
            _ => written.into(),
        }
    }
}

/// A backslash at the end of a comment continues nothing.
fn with_continued_lines_joined(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| match line.strip_suffix("\\\n") {
        Some(start) if !start.split_whitespace().any(|word| word.starts_with('#')) => start,
        _ => line,
    });
    lines.collect()
}

/// What `echo` or `printf` writes, near enough for a shell to read.
fn printed_by(command: &SimpleCommand) -> Option<String> {
    if !["echo", "printf"].contains(&&*wrappers::program(&command.words)) {
        return None;
    }
    let words = command.words[1..].iter().skip_while(|word| word.starts_with(['-', '%']));
    Some(Vec::from_iter(words.map(String::as_str)).join(" ").replace("\\n", "\n"))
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
