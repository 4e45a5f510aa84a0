//! Text that may refer to variables. `${NAME}` is the only way, and any other `$` is literal.

use crate::base::env::Env;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phrase(pub String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stretch<'a> {
    Literal(&'a str),
    Variable(&'a str),
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Phrase {
    pub fn stretches(&self) -> Vec<Stretch<'_>> {
        let (text, mut stretches, mut done) = (self.0.as_str(), Vec::new(), 0);
        for (at, _) in text.match_indices("${") {
            let name = text[at + 2..].split_once('}').map(|(name, _)| name);
            let Some(name) = name.filter(|name| is_variable_name(name)) else { continue };
            stretches.extend([Stretch::Literal(&text[done..at]), Stretch::Variable(name)]);
            done = at + name.len() + 3;
        }
        stretches.push(Stretch::Literal(&text[done..]));
        stretches.retain(|stretch| *stretch != Stretch::Literal(""));
        stretches
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.stretches().into_iter().filter_map(|stretch| match stretch {
            Stretch::Variable(name) => Some(name),
            Stretch::Literal(_) => None,
        })
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.stretches().into_iter().filter_map(|stretch| match stretch {
            Stretch::Literal(text) => Some(text),
            Stretch::Variable(_) => None,
        })
    }

    /// With each reference replaced by what `value` makes of its name.
    pub fn render(&self, value: impl Fn(&str) -> String) -> String {
        let text = |stretch| match stretch {
            Stretch::Literal(text) => text.to_owned(),
            Stretch::Variable(name) => value(name),
        };
        self.stretches().into_iter().map(text).collect()
    }

    /// The error is the first variable that is not set.
    pub fn expand(&self, env: &Env) -> Result<String, &str> {
        // Some agents pass a reference on as it is when they cannot expand it.
        let is_reference = |name: &str, value: &str| {
            [format!("${{{name}}}"), format!("${{env:{name}}}")].iter().any(|text| text == value)
        };
        let value = |name: &str| env.var(name).filter(|value| !is_reference(name, value));
        match self.variables().find(|name| value(name).is_none()) {
            Some(name) => Err(name),
            None => Ok(self.render(|name| value(name).unwrap_or_default().into())),
        }
    }
}

#[test]
fn only_a_name_in_braces_is_a_reference() {
    let cases = [
        ("Bearer ${TOKEN}", "Bearer <TOKEN>"),
        ("${A}${b_1}", "<A><b_1>"),
        ("$A $(id) $${A} !x", "$A $(id) $<A> !x"),
        ("${} ${1} ${A:-x} ${env:A} ${A", "${} ${1} ${A:-x} ${env:A} ${A"),
        ("${${é}${A}}", "${${é}<A>}"),
    ];
    for (text, marked) in cases {
        assert_eq!(Phrase(text.into()).render(|name| format!("<{name}>")), marked);
    }
}
