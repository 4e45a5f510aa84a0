//! What a server has beside its command or address: limits, a timeout, and how to sign in.

use serde_json::{Value, json};

use crate::agent::spec::{EntryPart, Mcp, Object, leaves, template};
use crate::base::problem::Problem;
use crate::edit::{Item, KnownBy};
use crate::package::launch::secrets;
use crate::package::part::Placement;
use crate::package::phrase::Phrase;
use crate::package::placing::{Piece, Surface, Target};
use crate::package::table::Table;

pub const KEYS: [&str; 5] = ["timeout", "only_tools", "never_tools", "disabled", "oauth"];
const OAUTH_KEYS: [&str; 4] = ["client_id", "client_secret", "scopes", "callback_port"];
const LONGEST_TIMEOUT: i64 = 30 * 24 * 60 * 60;

pub struct Options {
    /// Of one call, in seconds.
    timeout: Option<i64>,
    only_tools: Option<Vec<String>>,
    never_tools: Vec<String>,
    is_disabled: bool,
    client_id: Option<Phrase>,
    client_secret: Option<Phrase>,
    scopes: Option<Vec<String>>,
    callback_port: Option<i64>,
}

impl Options {
    pub fn read(name: &str, table: &Table) -> Result<Options, Problem> {
        let none = toml_edit::table();
        let oauth = Table { item: table.item.get("oauth").unwrap_or(&none), ..*table };
        oauth.allow_only("table `oauth`", &OAUTH_KEYS)?;
        let client_secret = oauth.text("client_secret")?;
        if let Some(secret) = &client_secret {
            let variable = secrets::variable_for(name, "client_secret");
            secrets::refuse_in_pair(&oauth, "client_secret", "client_secret", &variable, secret)?;
        }
        Ok(Options {
            timeout: table.number("timeout", 1..=LONGEST_TIMEOUT, " seconds")?,
            only_tools: table.list("only_tools")?,
            never_tools: table.list("never_tools")?.unwrap_or_default(),
            is_disabled: table.flag("disabled")?,
            client_id: oauth.text("client_id")?.map(Phrase),
            client_secret: client_secret.map(Phrase),
            scopes: oauth.list("scopes")?,
            callback_port: oauth.number("callback_port", 1..=65535, "")?,
        })
    }

    pub fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        self.client_id.iter().chain(&self.client_secret)
    }

    /// As `Body::programs`.
    pub fn describe(&self) -> Vec<String> {
        let text = |phrase: &Option<Phrase>| phrase.as_ref().map(|phrase| phrase.0.clone());
        let list = |list: Option<&Vec<String>>| list.map(|list| list.join(", "));
        let lines = [
            ("as the OAuth client", text(&self.client_id)),
            ("with the OAuth secret", text(&self.client_secret)),
            ("with the OAuth scopes", list(self.scopes.as_ref())),
            ("with only the tools", list(self.only_tools.as_ref())),
            ("without the tools", list(Some(&self.never_tools).filter(|tools| !tools.is_empty()))),
        ];
        let mut lines = Vec::from_iter(
            lines.into_iter().filter_map(|(what, value)| Some(format!("{what} {}", value?))),
        );
        if self.is_disabled {
            lines.push("once you switch it on".into());
        }
        lines
    }

    /// Adds them to the entry. The result has the rules that stand outside it, and what is lost.
    pub fn write(
        &self,
        target: &Target,
        mcp: &Mcp,
        entry: &mut Object,
    ) -> Result<Placement, Problem> {
        let mut placement = Placement::default();
        let mut put = |placeholder: &str, value: Value| put(mcp, entry, placeholder, value);
        if let Some(seconds) = self.timeout
            && !(put("{seconds}", seconds.into()) || put("{milliseconds}", (seconds * 1000).into()))
        {
            placement.losses.push("its timeout".into());
        }
        for (placeholder, phrase) in
            [("{client_id}", &self.client_id), ("{client_secret}", &self.client_secret)]
        {
            let Some(phrase) = phrase else { continue };
            if !phrase
                .spelt(&mcp.variables, EntryPart::Headers)
                .is_some_and(|text| put(placeholder, text.into()))
            {
                return target.cannot("it cannot be given the server's OAuth client");
            }
        }
        if let Some(scopes) = &self.scopes
            && !(put("{scopes}", json!(scopes)) || put("{scope_line}", scopes.join(" ").into()))
        {
            let cause = "it cannot be told the server's OAuth scopes";
            placement.losses.extend(target.weakened(cause, "its OAuth scopes")?);
        }
        if self.callback_port.is_some_and(|port| !put("{callback_port}", port.into())) {
            placement.losses.push("its OAuth callback port".into());
        }
        if self.is_disabled && mcp.disabled_by.is_empty() {
            placement.losses.extend(
                target.weakened("it cannot keep a server switched off", "being switched off")?,
            );
        } else if self.is_disabled {
            template::merge(entry, mcp.disabled_by.clone());
        }
        match self.write_limits(target, mcp, entry) {
            Some(rules) => placement.pieces = rules,
            None => placement
                .losses
                .extend(target.weakened("it cannot bar the server's tools", "its limit on tools")?),
        }
        Ok(placement)
    }

    /// `None` if the agent has no way to hold them.
    fn write_limits(&self, target: &Target, mcp: &Mcp, entry: &mut Object) -> Option<Vec<Piece>> {
        if let Some(only) = &self.only_tools {
            let allowed = only.iter().filter(|tool| !self.never_tools.contains(tool));
            entry.insert(mcp.allow_list.clone()?, allowed.cloned().collect());
        }
        if self.never_tools.is_empty() || (self.only_tools.is_some() && mcp.deny_list.is_none()) {
            return Some(Vec::new());
        }
        // Few agents know patterns, and the others would take one for a name.
        if self.never_tools.iter().any(|tool| tool.contains('*')) {
            return None;
        }
        if let Some(list) = &mcp.deny_list {
            entry.insert(list.clone(), json!(self.never_tools));
            return Some(Vec::new());
        }
        if let Some((field, mark)) = mcp.hidden_by.iter().next() {
            entry.insert(
                field.clone(),
                self.never_tools.iter().map(|tool| (tool, mark.clone())).collect(),
            );
            return Some(Vec::new());
        }
        let rules = mcp.denied_in.as_ref()?;
        let piece = |tool: &String| {
            let (rule, path) = (rules.rule_for(target.name, tool), rules.key.clone());
            let item = match &rules.fields {
                Some(fields) => {
                    let path = [path, vec![rule]].concat();
                    Item::Entry {
                        path,
                        fields: fields.clone(),
                        defaults: Object::new(),
                        yields: true,
                    }
                }
                None => Item::Element {
                    path,
                    value: rule.into(),
                    identity: KnownBy::Equal,
                    group: None,
                },
            };
            target.config_piece(Surface::Mcp, &rules.file, item)
        };
        self.never_tools.iter().map(piece).collect()
    }
}

/// Puts a value where the spec's `fields` have this placeholder, with the constants beside it. Returns
/// whether they have it.
pub fn put(mcp: &Mcp, entry: &mut Object, placeholder: &str, value: Value) -> bool {
    let fields = leaves(&mcp.fields);
    let Some((path, _)) = fields.iter().find(|(_, shape)| shape == placeholder) else {
        return false;
    };
    let is_constant = |shape: &Value| !shape.as_str().is_some_and(|text| text.starts_with('{'));
    let beside = fields
        .iter()
        .filter(|(other, shape)| other.len() > 1 && other[0] == path[0] && is_constant(shape));
    for (path, value) in beside.cloned().chain([(path.clone(), value)]) {
        if let Value::Object(nested) =
            path.iter().rev().fold(value, |inner, key| json!({ key: inner }))
        {
            template::merge(entry, nested);
        }
    }
    true
}
