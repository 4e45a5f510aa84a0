//! What the user has set up by hand in one agent, as declarations that would give it to the others.

mod harmless;
mod server;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Wiring, texts};
use crate::agent::spec::{MNEMO, Object, Registry};
use crate::base::env::Env;
use crate::base::fs;
use crate::base::markdown::FrontMatter;
use crate::edit::config_file::{FILE_LIMIT, value_in};
use crate::package::addon::{AddonKind, Addons, Declaration, variable_for};
use crate::wiring::plan::Record;

/// One thing of the user's, with the agents that have it just so.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub declaration: Declaration,
    pub agents: Vec<String>,
    /// The variables that now stand for the values that may be secret.
    pub variables: Vec<String>,
    /// Why it cannot be given to others.
    pub obstacle: Option<String>,
    /// The fields that only its own agent knows.
    pub left_behind: Vec<String>,
    /// Another agent has something else under this name.
    pub is_disputed: bool,
    /// Equal for two that are the same, wherever they lie.
    content: String,
}

impl Candidate {
    fn new(kind: AddonKind, name: &str, fields: Object) -> Candidate {
        let mut content = json!(fields);
        content.sort_all_objects();
        Candidate {
            declaration: Declaration { kind, name: name.into(), fields },
            agents: Vec::new(),
            variables: Vec::new(),
            obstacle: None,
            left_behind: Vec::new(),
            is_disputed: false,
            content: content.to_string(),
        }
    }

    fn at(env: &Env, kind: AddonKind, name: &str, path: &Path) -> Candidate {
        Candidate::new(kind, name, Object::from_iter([("path".into(), portable(env, path).into())]))
    }

    /// Two servers may each have an `API_KEY` of their own, which one variable cannot hold.
    fn put_own_name_before(&mut self, variable: &str) {
        let own = variable_for(&self.declaration.name, variable);
        let fields = json!(self.declaration.fields).to_string();
        let fields = fields.replace(&format!("${{{variable}}}"), &format!("${{{own}}}"));
        self.declaration.fields = serde_json::from_str(&fields).unwrap_or_default();
        for name in self.variables.iter_mut().filter(|it| *it == variable) {
            name.clone_from(&own);
        }
    }

    fn is_namesake(&self, other: &Candidate) -> bool {
        let (one, other) = (&self.declaration, &other.declaration);
        (one.kind, &one.name) == (other.kind, &other.name)
    }
}

/// A path that means the same in another home folder.
pub fn portable(env: &Env, path: &Path) -> String {
    match path.strip_prefix(&env.home) {
        Ok(rest) => {
            rest.iter().fold("~".into(), |all, part| format!("{all}/{}", part.to_string_lossy()))
        }
        Err(_) => path.to_string_lossy().into(),
    }
}

/// What the `sources` have, is not declared yet, and one of the `targets` lacks.
pub fn candidates(
    env: &Env,
    registry: &Registry,
    record: &Record,
    sources: &[Wiring],
    targets: &[String],
) -> Vec<Candidate> {
    let addons = Addons::load(env, registry);
    let recorded = record.installs.iter().flat_map(|install| &install.pieces);
    let wired = BTreeSet::from_iter(recorded.map(|piece| piece.package.as_str()));
    let is_known = |Declaration { kind, name, .. }: &Declaration| {
        name.split('-').next() == Some(MNEMO)
            || addons.valid.iter().any(|it| it.kind == *kind && it.name() == name)
            || (wired.contains(name.as_str()) && !addons.valid.iter().any(|it| it.name() == name))
    };
    let mut all: Vec<Candidate> = Vec::new();
    for wiring in sources {
        let found = [wiring.users_servers(), wiring.users_skills(), wiring.users_rules()].concat();
        for mut candidate in found.into_iter().filter(|it| !is_known(&it.declaration)) {
            let id = &wiring.spec.id;
            match all
                .iter_mut()
                .find(|it| it.is_namesake(&candidate) && it.content == candidate.content)
            {
                Some(same) if same.agents.contains(id) => {}
                Some(same) => same.agents.push(id.clone()),
                None => {
                    let refusal =
                        || candidate.declaration.check(env, registry).err().map(|it| it.cause);
                    candidate.obstacle = candidate.obstacle.clone().or_else(refusal);
                    candidate.agents.push(id.clone());
                    all.push(candidate);
                }
            }
        }
    }
    let found = all.clone();
    for candidate in &mut all {
        candidate.is_disputed = found.iter().filter(|it| it.is_namesake(candidate)).count() > 1;
        for variable in candidate.variables.clone() {
            let mut others = found.iter().filter(|it| !it.is_namesake(candidate));
            if others.any(|it| it.variables.contains(&variable))
                || addons.valid.iter().any(|it| it.variables().contains(&*variable))
            {
                candidate.put_own_name_before(&variable);
            }
        }
    }
    all.retain(|it| targets.is_empty() || targets.iter().any(|id| !it.agents.contains(id)));
    all.sort_by_key(|it| (it.declaration.kind, it.declaration.name.clone()));
    all
}

impl Wiring<'_> {
    fn users_servers(&self) -> Vec<Candidate> {
        let (Some(mcp), Some((file, key))) = (&self.spec.mcp, self.server_table()) else {
            return Vec::new();
        };
        let table = self.config_path(file, key).and_then(|path| value_in(&path, key));
        let entries = server::by_name(mcp, table.unwrap_or_default());
        let candidate =
            |(name, entry): (&String, &Value)| server::candidate(mcp, name, entry.as_object()?);
        entries.iter().filter_map(candidate).collect()
    }

    fn users_skills(&self) -> Vec<Candidate> {
        let Some(places) = &self.spec.skill else { return Vec::new() };
        let needed = places.link.iter().chain(&places.copy).filter_map(|folder| self.path(folder));
        let mut folders = Vec::from_iter(needed);
        if folders.is_empty() {
            folders.push(self.shared_skills());
        }
        folders.extend(places.own.iter().filter_map(|folder| self.path(folder)));
        let skills = folders
            .iter()
            .flat_map(|folder| entries(folder))
            .filter(|it| it.join("SKILL.md").is_file());
        let candidate = |skill: PathBuf| {
            let name = skill.file_name()?.to_str()?;
            let source = if skill.is_symlink() { fs::real(&skill) } else { skill.clone() };
            let found = Candidate::at(&self.env, AddonKind::Skill, name, &source);
            Some(Candidate {
                content: fs::tree_digest(&skill).unwrap_or(found.content.clone()),
                ..found
            })
        };
        skills.filter_map(candidate).collect()
    }

    /// The agent's one instruction file, or else those of its rule files that always apply.
    fn users_rules(&self) -> Vec<Candidate> {
        let Some(instructions) = &self.spec.instructions else { return Vec::new() };
        let rule = |name: &str, path: &Path| Candidate::at(&self.env, AddonKind::Rule, name, path);
        if let Some(path) = instructions.section.as_ref().and_then(|file| self.path(file)) {
            let name = format!("{}-instructions", self.spec.id);
            return Vec::from_iter(texts::is_the_users(&path).then(|| rule(&name, &path)));
        }
        let ours = instructions.rule.as_ref().filter(|_| instructions.listed_in.is_none());
        let Some((ours, path)) = ours.and_then(|it| Some((it, self.path(&it.file)?))) else {
            return Vec::new();
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let ending = name.trim_start_matches(MNEMO);
        let candidate = |file: PathBuf| {
            let found = rule(file.file_name()?.to_str()?.strip_suffix(ending)?, &file);
            let text =
                String::from_utf8(fs::read(&file, FILE_LIMIT).ok()??).ok()?.replace("\r\n", "\n");
            let its = FrontMatter::split(&text).0.lines();
            let always =
                its.is_empty() || ours.front_matter.as_ref().is_some_and(|it| its.contains(it));
            let obstacle = (!always)
                .then(|| "it applies only under conditions, and a rule always does".into());
            Some(Candidate { obstacle, ..found })
        };
        entries(path.parent().unwrap_or(&path)).into_iter().filter_map(candidate).collect()
    }
}

fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
