//! An event as the user's hooks and deny rules see it: what a tool does, and in which marked projects.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agent::payload::Payload;
use crate::base::fs;
use crate::base::shell_line::{self, SimpleCommand};
use crate::hook::dialect::Dialect;
use crate::hook::gate;
use crate::hook::idle::Idle;
use crate::hook::tool_use::Action;
use crate::package::kinds::deny::{self, DenyRule, FileAccess};
use crate::project::Project;

pub struct Occasion<'a> {
    pub dialect: &'a Dialect<'a>,
    pub payload: &'a Payload<'a>,
    pub actions: Vec<Action>,
    /// Those of a shell line that is about to run.
    commands: Vec<SimpleCommand>,
    accesses: Vec<FileAccess>,
    /// The session's come first. Empty only with a `fault`.
    pub projects: Vec<Project>,
    /// The first of them, in the checkout that the session has moved on to.
    pub entered: Option<Project>,
    /// Why the event cannot be judged.
    pub fault: Option<String>,
}

impl<'a> Occasion<'a> {
    /// `unreadable` says why the payload is empty, if it is.
    pub fn of(
        dialect: &'a Dialect<'a>,
        payload: &'a Payload<'a>,
        unreadable: Option<String>,
    ) -> Result<Occasion<'a>, Idle> {
        let (env, actions) = (payload.env, dialect.actions(payload));
        let session = gate::projects(env, dialect, payload, unreadable.is_none(), || ());
        let mut fault = unreadable.map(|cause| format!("cannot read the payload: {cause}"));
        let (mut commands, mut accesses) = (Vec::new(), Vec::new());
        for action in &actions {
            match (action, action.file()) {
                (Action::Shell(line), _) => {
                    match shell_line::commands(line, &dialect.working_folder(payload), &env.home) {
                        Ok(found) => commands.extend(found),
                        Err(error) => fault = Some(error.to_string()),
                    }
                }
                (_, file) => {
                    let is_edit = !matches!(action, Action::Read(_));
                    accesses.extend(file.map(|file| FileAccess::new(file.into(), is_edit)));
                }
            }
        }
        accesses.extend(commands.iter().flat_map(deny::accesses));
        let (projects, idle) = match session {
            Ok(Ok(projects)) => (projects, None),
            Ok(Err(error)) => {
                fault = Some(crate::base::problem::explain(&error));
                (Vec::new(), None)
            }
            Err(idle) => (Vec::new(), Some(idle)),
        };
        let entered =
            projects.first().and_then(|start| gate::entered_checkout(dialect, payload, start));
        let mut occasion =
            Occasion { dialect, payload, actions, commands, accesses, projects, entered, fault };
        occasion.add_projects_of_the_tool();
        match idle {
            Some(idle) if occasion.projects.is_empty() => Err(idle),
            _ => Ok(occasion),
        }
    }

    /// The agent may have been started anywhere.
    fn add_projects_of_the_tool(&mut self) {
        let mut folders = Vec::new();
        if !self.actions.is_empty() {
            folders.push(self.dialect.working_folder(self.payload));
        }
        for SimpleCommand { words, folder, .. } in &self.commands {
            folders.push(folder.clone());
            // As git and make are told where to work.
            folders.extend(
                words.windows(2).filter(|pair| pair[0] == "-C").map(|pair| folder.join(&pair[1])),
            );
        }
        folders.extend(self.accesses.iter().flat_map(|access| access.paths.clone()));
        folders.dedup();
        let mut tried = Vec::<PathBuf>::new();
        for path in folders {
            let path = fs::without_dots(&path);
            if self.projects.iter().any(|project| path.starts_with(&project.place.tree)) {
                continue;
            }
            if let Some(folder) = path.ancestors().find(|folder| folder.is_dir())
                && !tried.iter().any(|other| other == folder)
            {
                // A folder in which no marker counts adds nothing.
                self.projects.extend(Project::peek(self.payload.env, folder).ok());
                tried.push(folder.into());
            }
        }
    }

    /// The one that the session works in comes first.
    pub fn checkouts(&self) -> impl Iterator<Item = &Project> {
        self.entered.iter().chain(&self.projects)
    }

    /// What the model is told, if the rule forbids any of this.
    pub fn denial(&self, whose: &str, name: &str, rule: &DenyRule) -> Option<String> {
        let env = self.payload.env;
        let roots = Vec::from_iter(self.checkouts().map(|project| &*project.place.tree as &Path));
        let command =
            self.commands.iter().find_map(|command| rule.denied_command(command, &env.home));
        let what = command.map(|words| format!("running `{words}`")).or_else(|| {
            let access =
                self.accesses.iter().find(|access| rule.denies_file(access, &roots, &env.home))?;
            Some(format!(
                "{} {}",
                if access.is_edit { "changing" } else { "reading" },
                env.show(&fs::without_dots(&access.file))
            ))
        })?;
        Some(
            format!("{whose} deny rule `{name}` forbids {what}. {}", rule.reason).trim_end().into(),
        )
    }
}
