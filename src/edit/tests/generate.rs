//! Documents in every style that people write, from a seed.

use super::Format;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// About half of the choices, in any order.
    pub fn some<T: Clone>(&mut self, choices: &[T]) -> Vec<T> {
        let mut chosen = Vec::new();
        for choice in choices {
            if self.one_in(2) {
                chosen.insert(self.below(chosen.len() + 1), choice.clone());
            }
        }
        chosen
    }
}

pub fn document(format: Format, dice: &mut Dice) -> Option<Vec<u8>> {
    let text = match format {
        _ if dice.one_in(20) => return None,
        Format::Json => json(dice),
        Format::Toml => toml(dice),
        Format::Yaml => super::generate_yaml::yaml(dice),
        Format::Text => markdown(dice),
    };
    // YAML is refused if its last `|` text has no line end.
    let needs_end = format == Format::Yaml && text.trim_end().ends_with("text");
    let text = if dice.one_in(4) && !needs_end { text.trim_end() } else { &text };
    let ends = dice.pick(&[["\n", "\n"], ["\n", "\n"], ["\r\n", "\r\n"], ["\n", "\r\n"]]);
    let mut bytes = dice.pick(&["", "", "", "\u{feff}"]).as_bytes().to_vec();
    for byte in text.bytes() {
        match byte {
            b'\n' => bytes.extend(dice.pick(&ends).bytes()),
            b'?' if format == Format::Text => bytes.push(0xe9),
            _ => bytes.push(byte),
        }
    }
    Some(bytes)
}

struct JsonWriter<'a> {
    dice: &'a mut Dice,
    step: Option<&'static str>,
    /// What may stand between any two tokens.
    noise: &'static [&'static str],
    trailing_commas: bool,
}

fn json(dice: &mut Dice) -> String {
    let step = dice.pick(&[None, Some("  "), Some("    "), Some("\t"), Some("")]);
    let noise = dice.pick::<&[&str]>(&[
        &[""],
        &["", "", " ", "\n", "\t "],
        &["", "", "", "", " ", "\n\n", " // a, \"b\" }\n", "/* ] */", " /*\n//*/ "],
    ]);
    let trailing_commas = dice.one_in(3);
    let mut writer = JsonWriter { dice, step, noise, trailing_commas };
    let root = if writer.dice.one_in(15) { String::new() } else { writer.value("root", 0) };
    format!("{}{root}{}\n", writer.noise(), writer.noise())
}

impl JsonWriter<'_> {
    fn noise(&mut self) -> &'static str {
        self.dice.pick(self.noise)
    }

    /// The name decides the shape, so that the items under test fit in.
    fn value(&mut self, name: &str, depth: usize) -> String {
        let (brackets, names): (_, &[&str]) = match name {
            "root" => ("{}", &["s", "hooks", "allow", "other", "é", "version", "named"]),
            "s" => ("{}", &["other", "mnemo2", "mnemo"]),
            "mnemo" => ("{}", &["command", "args", "env", "x"]),
            "hooks" if depth == 1 => ("{}", &["stop", "start", "x"]),
            "stop" => ("[]", &["group", "group"]),
            "group" => ("{}", &["hooks", "matcher"]),
            "start" | "hooks" | "named" => ("[]", &["handler", "handler"]),
            "handler" => ("{}", &["command", "x"]),
            "allow" | "args" => ("[]", &["x", "x", "x"]),
            "other" | "env" => ("{}", &["x", "args"]),
            _ => {
                let scalars = ["1.10", "-0", "1234567890123456789012345", "null", r#""a""#];
                let strings = [r#""日本 \u00e9 \"//\\""#, r#""echo mnemo hook a""#];
                return self.dice.pick(&[&scalars[..], &strings].concat()).to_owned();
            }
        };
        let step = if self.step.is_some() && self.dice.one_in(6) { None } else { self.step };
        let line = |depth| step.map(|step| format!("\n{}", step.repeat(depth))).unwrap_or_default();
        let names = self.dice.some(names);
        let mut text = brackets[..1].to_owned();
        for (index, name) in names.iter().enumerate() {
            text += &(self.noise().to_owned() + &line(depth + 1));
            if brackets == "{}" {
                let space = if self.step.is_some() { " " } else { "" };
                text += &format!("\"{name}\"{}:{space}{}", self.noise(), self.noise());
            }
            text += &(self.value(name, depth + 1) + self.noise());
            if index + 1 < names.len() || self.trailing_commas {
                text.push(',');
            }
        }
        let closing = if names.is_empty() { String::new() } else { line(depth) };
        text + self.noise() + &closing + &brackets[1..]
    }
}

fn toml(dice: &mut Dice) -> String {
    let mut values = vec![
        "model = 'x' # why",
        "text = \"\"\"\n[s.mnemo]\n\n\"\"\"",
        "  big=1_000.50",
        "a.b = 1\nwhen = 1979-05-27\na.\"é\" = 2",
        dice.pick(&["allow = []", "allow = [ 'a' , 'b', ]", "allow = [\n  'b' # c\n]"]),
    ];
    let mut tables = vec!["[t]\nx = 1", "[[l]]\n[[l]]\ny = [\n  1,\n]", "# about u\n[ 'u' . v ]"];
    tables.push(dice.pick(&["[f]", "[f]\nx = 1", "[f.g]", "[f]\nv = false"]));
    match dice.below(3) {
        0 => values
            .push(dice.pick(&["named = []", "named = [\n  { name = 'a' },\n  {name='mnemo'}\n]"])),
        _ => tables.extend([
            "[[named]]\nname = 'a'\n[named.env]\nx = 1",
            dice.pick(&[
                "[[named]]\nname = 'mnemo'",
                "[[named]]\nname = 'mnemo'\nargs = 1\n[named.env]",
            ]),
            "[[start]]\ncommand = 'lint'",
        ]),
    }
    if dice.one_in(3) {
        values.push(dice.pick(&[
            "s = {}",
            "s = { }",
            "s = {other={x=1}}",
            "s = { a.b = 1, mnemo.command = 'npx', a.c = 2 }",
            "s = { mnemo = { env = {} } }",
            "s.other.x = 1",
            "s.mnemo.args = [ 1 ]\ns.other = {}",
        ]));
    } else {
        tables.extend([
            dice.pick(&["[s]", "[s]\ninline = { x = 1 }", "[s]\ndotted.x = 1"]),
            "[s.other]\ncommand = 'x'",
            dice.pick(&["[s.mnemo]", "[s.mnemo]\ncommand = 'npx' # c\nargs = []"]),
            dice.pick(&["[s.mnemo.env]\nA = 'b'", "[s.mnemo.env]", "[s.mnemo.tools.x]"]),
        ]);
    }
    let parts = [vec![""], dice.some(&values), dice.some(&tables)].concat();
    let parts = parts.iter().skip(dice.below(2));
    parts
        .map(|part| format!("{part}{}", dice.pick(&["\n", "\n", "\n\n", "\n# c\n", " \n \n"])))
        .collect()
}

fn markdown(dice: &mut Dice) -> String {
    let parts = [
        "# Title\n",
        "\n",
        "\n\n",
        " \n",
        "caf? 日本  \n",
        "```md\n<!-- mnemo:start -->\n```\n",
        "Use `<!-- mnemo:end -->`.\n",
        "~~~\nnever closed\n",
        "/.mnemo\n",
    ];
    let parts = dice.some(&parts);
    if dice.one_in(2) { dice.some(&parts).concat() } else { parts.concat() }
}
