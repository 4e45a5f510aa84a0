//! Front matter as people write it. This is no YAML parser: it reads texts and lists of texts, and
//! never fails.

/// The lines between a text's opening `---` fences.
#[derive(Clone, Copy, Default)]
pub struct FrontMatter<'a>(&'a str);

impl<'a> FrontMatter<'a> {
    /// The front matter, which may be empty, and the rest. Lines end in `\n` alone.
    pub fn split(text: &'a str) -> (FrontMatter<'a>, &'a str) {
        let mut lines = text.split_inclusive('\n');
        let Some(first) = lines.next().filter(|line| line.trim_end() == "---") else {
            return (FrontMatter::default(), text);
        };
        let mut end = first.len();
        for line in lines {
            if line.trim_end() == "---" {
                let front = &text[first.len()..end];
                // Prose may stand between two rules.
                if front
                    .lines()
                    .find(|line| !is_filler(line))
                    .is_some_and(|line| !starts_field(line))
                {
                    break;
                }
                return (FrontMatter(front), &text[end + line.len()..]);
            }
            end += line.len();
        }
        (FrontMatter::default(), text)
    }

    pub fn lines(self) -> &'a str {
        self.0
    }

    /// A field's value on one line, unless it is blank.
    pub fn text(self, name: &str) -> Option<String> {
        let (value, below) = self.field(name)?;
        let lines = |first| Vec::from_iter(Option::into_iter(first).chain(below.iter().copied()));
        let is_block = matches!(without_comment(value), ">" | ">-" | ">+" | "|" | "|-" | "|+");
        let value = if is_block {
            lines(None).join(" ")
        } else if value.starts_with(['"', '\'']) {
            scalar(&lines(Some(value)).join(" "))
        } else {
            scalar(&Vec::from_iter(lines(Some(value)).into_iter().map(without_comment)).join(" "))
        };
        if value.is_empty() { None } else { Some(value) }
    }

    /// A field's items, whether in brackets, between commas or one to a line.
    pub fn list(self, name: &str) -> Vec<String> {
        let Some((value, below)) = self.field(name) else { return Vec::new() };
        let lines = below.into_iter().map(|line| line.strip_prefix("- ").unwrap_or(line));
        let all = Vec::from_iter([value].into_iter().chain(lines).map(without_comment)).join(",");
        let items = all.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&all);
        let (mut quote, mut depth, mut is_at_start) = (None, 0, true);
        let between = |c: char| {
            match (quote, c) {
                (None, '"' | '\'') if is_at_start => quote = Some(c),
                (None, '{' | '}') => depth += if c == '{' { 1 } else { -1 },
                _ if quote == Some(c) => quote = None,
                _ => {}
            }
            let ends_item = c == ',' && quote.is_none() && depth <= 0;
            is_at_start = ends_item || (is_at_start && c == ' ');
            ends_item
        };
        items.split(between).map(scalar).filter(|item| !item.is_empty()).collect()
    }

    /// The lines of all other fields.
    pub fn without(self, names: &[&str]) -> String {
        let mut is_named = false;
        let others = self.0.split_inclusive('\n').filter(|line| {
            if !line.starts_with([' ', '\t', '-', ']']) && !is_filler(line) {
                is_named = names.iter().any(|name| value_of(line, name).is_some());
            }
            !is_named || line.starts_with('#')
        });
        others.collect()
    }

    /// What follows a name on its line and below it: at the top level, or else under `metadata`.
    fn field(self, name: &str) -> Option<(&'a str, Vec<&'a str>)> {
        let lines = Vec::from_iter(self.0.lines().filter(|line| !line.trim().is_empty()));
        let (value, below) = outermost(&lines, name)
            .or_else(|| outermost(outermost(&lines, "metadata")?.1, name))?;
        Some((
            value,
            below.iter().filter(|line| !line.starts_with('#')).map(|line| line.trim()).collect(),
        ))
    }
}

/// The value of a name among the least indented lines, and the lines that belong to it.
fn outermost<'a, 'b>(lines: &'b [&'a str], name: &str) -> Option<(&'a str, &'b [&'a str])> {
    let depth = |line: &str| line.len() - line.trim_start().len();
    let top = lines.iter().filter(|line| !is_filler(line)).map(|line| depth(line)).min()?;
    let mut fields = lines.iter().enumerate().filter(|(_, line)| depth(line) == top);
    let (at, value) = fields.find_map(|(at, line)| Some((at, value_of(line, name)?)))?;
    let belongs =
        |line: &&&str| depth(line) > top || line.trim_start().starts_with(['-', ']', '#']);
    let below = &lines[at + 1..];
    Some((value, &below[..below.iter().take_while(belongs).count()]))
}

/// A blank line or a comment.
fn is_filler(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn starts_field(line: &str) -> bool {
    let is_name = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "_-.$\"'".contains(c));
    line.split_once(':').is_some_and(|(key, value)| is_name(key.trim()) && !value.starts_with("//"))
}

fn value_of<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (key, value) = line.split_once(':')?;
    if key.trim().trim_matches(['"', '\'']).eq_ignore_ascii_case(name) {
        Some(value.trim())
    } else {
        None
    }
}

/// `#` counts only with a space after it, since people also write `#tag` and `C#`.
fn without_comment(line: &str) -> &str {
    if line.starts_with("# ") { "" } else { line.split(" # ").next().unwrap_or(line).trim_end() }
}

/// A value without its quotes and the comment after them. Null is empty.
fn scalar(value: &str) -> String {
    let mut value = value.trim();
    if ["null", "Null", "NULL", "~"].contains(&value) {
        return String::new();
    }
    if let Some(quote) = value.chars().next().filter(|c| ['"', '\''].contains(c)) {
        let is_closed = |start: &&str| {
            let quotes = start.replace("\\\\", "").replace("\\\"", "").matches(quote).count();
            start.ends_with(quote) && quotes.is_multiple_of(2)
        };
        let mut starts = value.match_indices(" #").map(|(at, _)| value[..at].trim_end());
        value = starts.find(is_closed).unwrap_or(value);
    }
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (within('"'), within('\'')) {
        (Some(inner), _) => serde_json::from_str(value).unwrap_or_else(|_| inner.into()),
        (_, Some(inner)) => inner.replace("''", "'"),
        _ => value.into(),
    }
}

/// A text as a value that YAML reads back as the same text.
pub fn quoted(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || " ./_-()".contains(c))
        && !["true", "false", "null", "yes", "no", "on", "off"].contains(&&*text.to_lowercase());
    if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
}

#[test]
fn a_list_is_read_in_each_spelling() {
    let spellings = [
        "files: [a.rs, \"[id]/b.rs\"]",
        "Files: a.rs, '[id]/b.rs'",
        "files:\n- a.rs\n- \"[id]/b.rs\"",
        "files:\n  - a.rs\n  - \"[id]/b.rs\"",
        "files: [a.rs, '[id]/b.rs'] # both",
        "files: # both\n  - a.rs # one\n  # and\n  - '[id]/b.rs'",
        "files:\n  - a.rs\n\n  - '[id]/b.rs'\n",
        "files: [\n  a.rs,\n  '[id]/b.rs',\n]",
    ];
    for field in spellings {
        let text = format!("---\n{field}\nowner: us\n---\nBody");
        let (front, body) = FrontMatter::split(&text);
        assert_eq!(front.list("files"), ["a.rs", "[id]/b.rs"], "{field}");
        assert_eq!((front.without(&["files"]).as_str(), body), ("owner: us\n", "Body"));
    }
}

#[test]
fn a_quoted_text_reads_back() {
    for title in ["Plain", "a: b # c", "[WIP] \"it\" isn't \\ [x]", "no", ">", "- 日本語", "'a'"]
    {
        let text = format!("---\ntitle: {}\n---\n", quoted(title));
        assert_eq!(FrontMatter::split(&text).0.text("title").as_deref(), Some(title));
    }
}
