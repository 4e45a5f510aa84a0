//! A subagent: a helper with a prompt of its own, which the model can start.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, FromArgMatches};

use super::subagent_tools::ToolLimit;
use crate::agent::spec::{Object, Subagents};
use crate::base::problem::Problem;
use crate::package::found::{Findings, plain_name};
use crate::package::part::{Body, Kind, Placement};
use crate::package::placing::{Piece, Surface, Target};
use crate::package::prompt_file::{PromptFile, defused};
use crate::package::table::{Table, declare_path};

/// The fields that mean something only to the subagent's own agent, each with what is lost.
const LOST: [(&str, &str); 6] = [
    ("model", "its model's name"),
    ("hooks", "its hooks"),
    ("skills", "the skills that it starts with"),
    ("mcpServers", "its own servers"),
    ("mcp_servers", "its own servers"),
    ("maxTurns", "its limit on turns"),
];

pub static SUBAGENT: Kind = Kind {
    noun: "subagent",
    label: "subagent",
    heading: "subagents",
    surface: Surface::Kind("subagent"),
    spec_tables: &["subagents"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        Ok(declare_path(env, &Arguments::from_arg_matches(matches)?.file, Path::file_stem))
    },
    read,
    find,
};

/// A helper that the model can start, named after its file
#[derive(Args)]
#[command(after_help = "Example:\n  mnemo add subagent ~/dotfiles/agents/reviewer.md")]
struct Arguments {
    /// A Markdown file, written as for Claude Code
    file: PathBuf,
}

struct Subagent {
    path: PathBuf,
    file: PromptFile,
    tools: ToolLimit,
}

fn prompt_key(subagents: Option<&Subagents>) -> &str {
    subagents.and_then(|subagents| subagents.prompt_key.as_deref()).unwrap_or("prompt")
}

fn read(_: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let path = table.path("subagent", &["format"])?;
    let format = table.format()?;
    let format = format.as_ref().and_then(|spec| spec.subagents.as_ref());
    let file = table.prompt_file("subagent", &path, prompt_key(format))?;
    if file.line("description").is_none() {
        return Err(table.unfit(
            "subagent",
            &path,
            "it has no description",
            "add one to its front matter",
        ));
    }
    Ok(Arc::new(Subagent { path, tools: ToolLimit::read(&file, format), file }))
}

impl Body for Subagent {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        let subagents = target.spec.subagents.as_ref();
        let Some((subagents, path)) =
            subagents.and_then(|spec| Some((spec, target.path(&spec.file)?)))
        else {
            return target.cannot("it has no subagents that mnemo knows");
        };
        // Some agents take only small letters.
        let name = target.name.to_lowercase();
        if subagents.reserved.contains(&name) {
            return target.cannot("it would replace a built-in one of that name");
        }
        let mut fields = subagents
            .fields
            .clone()
            .unwrap_or_else(|| Object::from_iter([("name".into(), name.into())]));
        fields.insert(
            "description".into(),
            defused(&self.file.description(), &subagents.expands).into(),
        );
        let mut text = defused(&self.file.text, &subagents.expands);
        let mut losses = self.tools.write(subagents, &mut fields, &mut text);
        let is_set = |field: &str| self.file.line(field).is_some_and(|value| value != "inherit");
        losses.extend(
            LOST.iter().filter(|(field, _)| is_set(field)).map(|(_, loss)| (*loss).to_owned()),
        );
        let item =
            PromptFile { fields, text, is_lax: false }.to_item(&path, prompt_key(Some(subagents)));
        Ok(Placement { pieces: vec![Piece::new(path, SUBAGENT.surface, item)], losses })
    }

    fn content(&self) -> String {
        self.file.text.clone()
    }

    fn can_be_borrowed(&self, by: &Target) -> bool {
        !self.file.is_lax || !by.is_in_repository()
    }

    fn sources(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }
}

fn find(target: &Target, findings: &mut Findings) {
    let Some(subagents) = &target.spec.subagents else { return };
    let mut all = Vec::new();
    let ours = target.path(&subagents.file);
    if let Some(ours) = &ours {
        let own = findings.files_like(target.env, ours).into_iter();
        all.extend(own.map(|found| found.with("format", &*target.spec.id)));
    }
    for folder in subagents.reads.iter().filter_map(|folder| target.path(folder)) {
        all.extend(findings.further_files(target, &folder, ours.as_deref()));
    }
    for found in all.iter_mut().filter(|found| found.obstacle.is_none()) {
        let file = PromptFile::front_matter(target.seen, &found.place);
        if let Some(name) = file.line("name") {
            found.name = plain_name(&name);
        }
        if file.is_true("disable") || file.is_true("disabled") {
            found.obstacle = Some("it is switched off".into());
        }
    }
    findings.found.extend(all);
}
