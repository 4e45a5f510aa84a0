//! Text that may refer to variables, by `${NAME}` or `${NAME:-default}`. Any other `$` is literal.

use crate::agent::spec::{EntryPart, Variables};
use crate::base::env::Env;

#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Phrase(pub String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stretch<'a> {
    Literal(&'a str),
    /// With its default, if it has one.
    Variable(&'a str, Option<&'a str>),
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Phrase {
    pub fn stretches(&self) -> Vec<Stretch<'_>> {
        let (text, mut stretches, mut done) = (self.0.as_str(), Vec::new(), 0);
        for (at, _) in text.match_indices("${") {
            let Some((within, _)) = text[at + 2..].split_once('}') else { break };
            let (name, default) = within
                .split_once(":-")
                .map_or((within, None), |(name, default)| (name, Some(default)));
            if is_variable_name(name) && !within.contains("${") {
                stretches
                    .extend([Stretch::Literal(&text[done..at]), Stretch::Variable(name, default)]);
                done = at + within.len() + 3;
            }
        }
        stretches.push(Stretch::Literal(&text[done..]));
        stretches.retain(|stretch| *stretch != Stretch::Literal(""));
        stretches
    }

    fn references(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.stretches().into_iter().filter_map(|stretch| match stretch {
            Stretch::Variable(name, default) => Some((name, default)),
            Stretch::Literal(_) => None,
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.references().map(|(name, _)| name)
    }

    /// The variables that have no default.
    pub fn required(&self) -> impl Iterator<Item = &str> {
        self.references().filter(|(_, default)| default.is_none()).map(|(name, _)| name)
    }

    /// The defaults are among them.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.stretches().into_iter().filter_map(|stretch| match stretch {
            Stretch::Literal(text) => Some(text),
            Stretch::Variable(_, default) => default,
        })
    }

    /// With each reference replaced by what `value` makes of its name and default. The error is the
    /// first name of which it makes nothing.
    fn render(&self, value: impl Fn(&str, Option<&str>) -> Option<String>) -> Result<String, &str> {
        let text = |stretch| match stretch {
            Stretch::Literal(text) => Ok(text.to_owned()),
            Stretch::Variable(name, default) => value(name, default).ok_or(name),
        };
        self.stretches().into_iter().map(text).collect()
    }

    /// In an agent's spelling. `None` if it refers to a variable where the agent cannot.
    pub fn spelt(&self, variables: &Variables, part: EntryPart) -> Option<String> {
        let reference = |name: &str, default: Option<&str>| match default {
            Some(default) if variables.has_defaults => {
                variables.reference(part, &format!("{name}:-{default}"))
            }
            Some(_) => None,
            None => variables.reference(part, name),
        };
        self.render(reference).ok()
    }

    /// The error is the first variable that is not set.
    pub fn expand(&self, env: &Env) -> Result<String, &str> {
        // Some agents pass a reference on as it is when they cannot expand it.
        let is_reference = |name: &str, value: &str| {
            [format!("${{{name}}}"), format!("${{env:{name}}}")].iter().any(|text| text == value)
        };
        self.render(|name, default| {
            env.var(name).filter(|value| !is_reference(name, value)).or(default).map(String::from)
        })
    }
}

#[test]
fn only_a_name_in_braces_is_a_reference() {
    let cases = [
        ("Bearer ${TOKEN}", "Bearer <TOKEN>"),
        ("${A}${b_1}", "<A><b_1>"),
        ("$A $(id) $${A} !x", "$A $(id) $<A> !x"),
        ("${} ${1} ${env:A} ${A", "${} ${1} ${env:A} ${A"),
        ("${A:-x} ${A:-${B}}", "<Ax> ${A:-<B>}"),
        ("${${é}${A}}", "${${é}<A>}"),
    ];
    for (text, marked) in cases {
        let mark = |name: &str, default: Option<&str>| {
            Some(format!("<{name}{}>", default.unwrap_or_default()))
        };
        assert_eq!(Phrase(text.into()).render(mark).unwrap(), marked);
    }
}
