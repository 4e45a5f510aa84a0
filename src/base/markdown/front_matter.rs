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
                return (FrontMatter(&text[first.len()..end]), &text[end + line.len()..]);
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
        let first = Some(value).filter(|value| !matches!(*value, ">" | ">-" | "|" | "|-"));
        let value = unquoted(&Vec::from_iter(first.into_iter().chain(below)).join(" "));
        if value.is_empty() { None } else { Some(value) }
    }

    /// A field's items, whether in brackets, between commas or one to a line.
    pub fn list(self, name: &str) -> Vec<String> {
        let Some((value, below)) = self.field(name) else { return Vec::new() };
        let lines = below.into_iter().map(|line| line.strip_prefix("- ").unwrap_or(line));
        let all = Vec::from_iter([value].into_iter().chain(lines).map(without_comment)).join(",");
        let items = all.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&all);
        items.split(',').map(unquoted).filter(|item| !item.is_empty()).collect()
    }

    /// The lines of all other fields.
    pub fn without(self, names: &[&str]) -> String {
        let mut is_named = false;
        let others = self.0.split_inclusive('\n').filter(|line| {
            if !line.starts_with([' ', '\t', '-', ']']) {
                is_named = names.iter().any(|name| value_of(line, name).is_some());
            }
            !is_named
        });
        others.collect()
    }

    /// What follows a name at any depth, on its line and below it. The outermost counts.
    fn field(self, name: &str) -> Option<(&'a str, Vec<&'a str>)> {
        let depth = |line: &str| line.len() - line.trim_start().len();
        let named = self
            .0
            .lines()
            .enumerate()
            .filter_map(|(number, line)| Some((depth(line), number, value_of(line, name)?)));
        let (own_depth, number, value) = named.min()?;
        let below = self.0.lines().skip(number + 1);
        let below =
            below.take_while(|line| depth(line) > own_depth || line.starts_with(['-', ']']));
        Some((value, below.map(str::trim).collect()))
    }
}

fn value_of<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let (key, value) = line.split_once(':')?;
    if key.trim().eq_ignore_ascii_case(name) { Some(value.trim()) } else { None }
}

/// `#` counts only with a space after it, since people also write `#tag` and `C#`.
pub fn without_comment(line: &str) -> &str {
    if line.starts_with("# ") { "" } else { line.split(" # ").next().unwrap_or(line).trim_end() }
}

fn unquoted(value: &str) -> String {
    let value = value.trim();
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
