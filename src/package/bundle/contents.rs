//! The parts in one version of a bundle, found as an agent's own are and bounded as a checkout's.

use std::path::{Path, PathBuf};

use super::{BUNDLE, Bundle, commands};
use crate::agent::spec::{self, AgentSpec};
use crate::base::checkout::Checkout;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::edit::config_file::value_in;
use crate::package::bundle_folders::home_of;
use crate::package::kinds::KINDS;
use crate::package::kinds::skill::{MAIN_FILE, SKILL};
use crate::package::placing::{Choices, Origin, Seen, Target};
use crate::package::prompt_file::PromptFile;
use crate::package::{Found, Held, Holdings, Kind, Part};

const MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", "plugin.json"];

pub struct Contents<'b> {
    bundle: &'b Bundle,
    root: PathBuf,
    /// It has the bundle in place of a checkout.
    env: Env,
    layout: AgentSpec,
}

impl<'b> Contents<'b> {
    /// Of its working version. `None` if it has none, or waits for approval.
    pub fn of(env: &Env, bundle: &'b Bundle) -> Result<Option<Self>, Problem> {
        let root = if bundle.is_allowed(env) { bundle.working(env) } else { None };
        root.map(|root| Contents::at(env, bundle, &root)).transpose()
    }

    pub(super) fn at(env: &Env, bundle: &'b Bundle, root: &Path) -> Result<Self, Problem> {
        let layout = spec::parse("layout.toml", BUNDLE.noun, include_str!("layout.toml"));
        let mut layout = layout.map_err(|error| Problem::of(&error, ""))?.in_repository().clone();
        // A folder of skills has them at its root.
        if let Some(skills) = &mut layout.skill
            && !skills.link.as_ref().is_some_and(|folder| root.join(folder).is_dir())
        {
            skills.link = Some(".".into());
        }
        // A plugin may list its servers with no key above them.
        if let Some(mcp) = &mut layout.mcp
            && value_in(&root.join(&mcp.file), &mcp.key).is_none()
        {
            mcp.key.clear();
        }
        let env = env.within(Checkout::of_bundle(root));
        Ok(Contents { bundle, root: root.into(), env, layout })
    }

    pub fn part(&self, kind: &'static Kind, name: &str) -> Option<Part> {
        self.holdings(kind).held.into_iter().map(|held| held.part).find(|part| part.name == name)
    }

    pub(super) fn is_empty(&self) -> bool {
        let mut all = KINDS.into_iter().map(|kind| self.holdings(kind));
        all.all(|holdings| holdings.held.is_empty() && holdings.faults.is_empty())
    }

    pub fn holdings(&self, kind: &'static Kind) -> Holdings {
        let (choices, seen) = (Choices::default(), Seen::default());
        let target = Target::new(&self.env, &self.layout, &choices, &seen);
        let mut findings = Holdings::find(&target, &|_, _| false, kind);
        if self.root.join(MAIN_FILE).is_file() {
            // A skill's own folders may have any name.
            if !MANIFESTS.iter().any(|file| self.root.join(file).is_file()) {
                findings.found.clear();
            }
            if *kind == SKILL && findings.found.is_empty() {
                findings.found.push(self.as_one_skill());
            }
        }
        findings.found.retain(|found| !found.name.eq_ignore_ascii_case("readme"));
        let held =
            findings.found.into_iter().map(|found| self.read(&target, kind, found)).collect();
        let named = |Problem { cause, hint }| {
            Problem::new(format!("in the bundle `{}`, {cause}", self.bundle.name), hint)
        };
        Holdings {
            held,
            faults: findings.faults.into_iter().map(named).collect(),
            looked_at: Vec::new(),
        }
    }

    fn as_one_skill(&self) -> Found {
        // What cannot be read here is reported when it is read as a part.
        let file = PromptFile::read(&self.root.join(MAIN_FILE), "").unwrap_or_default();
        Found::at(&self.env, file.line("name").as_ref().unwrap_or(&self.bundle.name), &self.root)
    }

    fn read(&self, target: &Target, kind: &'static Kind, mut found: Found) -> Held {
        // No agent has the layout's id, and the usual format is the right one.
        found.fields.shift_remove("format");
        for fields in [&mut found.fields].into_iter().chain(&mut found.secret_fields) {
            commands::anchor(&self.root, fields);
        }
        let (name, root, place) =
            (self.bundle.name.clone(), self.root.clone(), found.place.clone());
        let mut held = Held::read(target, kind, found);
        held.part.origin = Origin::Bundle { name, root, place };
        held
    }

    /// Whether the part names a folder that only this machine has.
    pub fn is_named_by(&self, held: &Held) -> bool {
        let home = fs::slashed(home_of(&self.root));
        held.content.iter().chain(&held.part.body.programs()).any(|text| text.contains(&home))
    }

    /// A sentence if its manifest has parts in further places.
    pub fn passed_over(&self) -> Option<String> {
        let manifest = value_in(&self.root.join(MANIFESTS[0]), &[])?;
        let usual = ["skills", "commands", "agents", "hooks/hooks.json", ".mcp.json"];
        let fields =
            ["skills", "commands", "agents", "hooks", "mcpServers"].map(|key| &manifest[key]);
        let paths = fields
            .iter()
            .flat_map(|field| field.as_array().map_or(std::slice::from_ref(*field), Vec::as_slice));
        let others = paths.filter_map(|path| path.as_str()).filter(|path| {
            !usual.iter().any(|usual| Path::new(path.trim_start_matches("./")).starts_with(usual))
        });
        let others = Vec::from_iter(others);
        if others.is_empty() {
            return None;
        }
        let others = text::one_line(&text::some_of(&others));
        Some(format!(
            "The bundle `{}` also names {others}, where mnemo looks for no parts.",
            self.bundle.name
        ))
    }
}
