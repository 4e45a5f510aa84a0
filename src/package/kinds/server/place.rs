//! A server of the user's in an agent's file.

use serde_json::json;

use super::entry::{self, after_settings, passed_on, workspace_variable};
use super::{Reach, Server, options};
use crate::agent::command::Job;
use crate::agent::spec::{Mcp, Object};
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::package::launch::Launch;
use crate::package::part::{Body, Placement};
use crate::package::phrase::Phrase;
use crate::package::placing::{Surface, Target};
use crate::package::served::{ALL_AGENTS, Served, Source};

impl Body for Server {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        let Some((mcp, file, key)) = target.server_table() else {
            let takes_some = target.spec.mcp.is_some();
            return target.cannot(if takes_some {
                "mnemo knows no file for a project's servers in it"
            } else {
                "it takes no MCP servers"
            });
        };
        let mut losses = Vec::new();
        // An agent may merge two entries of one name, and then fail to start.
        let other_name = format!("{}-project", target.name);
        let mut in_file = *target;
        if target.personal_servers.contains(target.name) {
            if target.personal_servers.contains(&other_name) {
                return target.cannot("you have a server of that name for every project");
            }
            losses.push(format!("its name, which a server of yours has, and so as `{other_name}`"));
            in_file.name = &other_name;
        }
        let mut pointer = Vec::new();
        let mut fields = match &self.reach {
            Reach::Remote { .. } if !self.secrets.is_empty() => return Err(self.kept_secret()),
            Reach::Local(_) if !self.secrets.is_empty() && target.env.is_sharing() => {
                return Err(self.kept_secret());
            }
            Reach::Remote { url, headers, is_sse } => {
                entry::remote(mcp, url, headers, *is_sse).or_else(|cause| target.cannot(&cause))?
            }
            Reach::Local(launch) if target.env.is_sharing() => {
                let launch = launch.relative_to_the_start();
                if launch.has_relative_path() {
                    losses.push("a way to start from a subfolder".into());
                }
                self.direct(target, mcp, &launch).ok_or_else(|| {
                    Problem::new("it could start this server only through mnemo", "")
                })?
            }
            // So that it stops as soon as it differs from what was approved.
            Reach::Local(launch) if target.is_in_repository() => {
                require_a_way(target, mcp, launch)?;
                let source = Source::of(target.origin);
                pointer = Served::pieces(target.env, ALL_AGENTS, ["servers", target.name], &source);
                through_mnemo(target, mcp, launch)
            }
            Reach::Local(launch) => {
                require_a_way(target, mcp, launch)?;
                self.direct(target, mcp, launch).unwrap_or_else(|| {
                    let served = |original| {
                        Served::pieces(target.env, ALL_AGENTS, ["servers", target.name], original)
                    };
                    pointer.extend(self.original.iter().flat_map(served));
                    through_mnemo(target, mcp, launch)
                })
            }
        };
        let mut placement = self.options.write(&in_file, mcp, &mut fields)?;
        placement.losses.extend(losses);
        let mut defaults = mcp.defaults.clone();
        defaults.retain(|name, _| !fields.contains_key(name));
        let entry =
            Item::Entry { path: mcp.entry_key(key, in_file.name), fields, defaults, yields: true };
        placement.pieces.extend(pointer);
        placement
            .pieces
            .extend(after_settings(target, target.config_piece(Surface::Mcp, file, entry)));
        Ok(placement)
    }

    fn content(&self) -> String {
        let (words, pairs) = match &self.reach {
            Reach::Local(launch) => (
                Vec::from_iter(
                    [&launch.program].into_iter().chain(&launch.args).chain(&launch.cwd),
                ),
                &launch.env,
            ),
            Reach::Remote { url, headers, .. } => (vec![url], headers),
        };
        let mut pairs = Vec::from_iter(pairs.iter().map(|(name, value)| (name, &value.0)));
        pairs.sort();
        json!([Vec::from_iter(words.iter().map(|word| &word.0)), pairs]).to_string()
    }

    fn programs(&self) -> Vec<String> {
        let mut lines = match &self.reach {
            Reach::Local(launch) => launch.describe(),
            Reach::Remote { url, headers, .. } => {
                let headers = headers
                    .iter()
                    .map(|(name, value)| format!("with the header {name}: {}", value.0));
                [format!("connects to {}", url.0)].into_iter().chain(headers).collect()
            }
        };
        lines.extend(self.options.describe());
        lines
    }

    fn launch(&self) -> Option<&Launch> {
        if let Reach::Local(launch) = &self.reach { Some(launch) } else { None }
    }

    fn phrases(&self) -> Vec<&Phrase> {
        match &self.reach {
            Reach::Local(launch) => launch.phrases().collect(),
            Reach::Remote { url, headers, .. } => headers
                .iter()
                .map(|(_, value)| value)
                .chain([url])
                .chain(self.options.phrases())
                .collect(),
        }
    }
}

impl Server {
    fn kept_secret(&self) -> Problem {
        let references = Vec::from_iter(self.secrets.iter().map(|name| format!("${{{name}}}")));
        Problem::new(
            "its entry has a value that may be secret, which is never copied",
            format!("put {} in its place there, and set that variable", references.join(" and ")),
        )
    }

    /// The entry that starts the program itself. `None` unless it is sure to get just what was declared,
    /// and nothing would be written that must stay out of the file.
    fn direct(&self, target: &Target, mcp: &Mcp, launch: &Launch) -> Option<Object> {
        let home = target.env.home.to_string_lossy();
        let names_home = || launch.phrases().any(|phrase| phrase.0.contains(&*home));
        if !self.secrets.is_empty()
            || launch.names_the_project()
            || (mcp.starts_elsewhere && !target.is_in_repository() && launch.needs_the_project())
            || (target.choices.is_portable() && names_home())
        {
            return None;
        }
        let mut entry = entry::direct(mcp, launch)?;
        let is_put = |folder: &Phrase| {
            folder.variables().next().is_none()
                && options::put(mcp, &mut entry, "{cwd}", folder.0.clone().into())
        };
        if launch.cwd.as_ref().is_none_or(is_put) { Some(entry) } else { None }
    }
}

fn require_a_way(target: &Target, mcp: &Mcp, launch: &Launch) -> Result<(), Problem> {
    let knows_no_project =
        mcp.starts_elsewhere && mcp.workspace.is_none() && !target.is_in_repository();
    if knows_no_project && launch.per_project {
        target.cannot("it starts servers outside the project, so none can be for chosen projects")
    } else if knows_no_project && launch.needs_the_project() {
        target.cannot(
            "it starts servers outside the project, where a relative path would mean another",
        )
    } else if mcp.variables.inherits_none && launch.variables().next().is_some() {
        target.cannot("it passes none of your variables on to a local server")
    } else {
        Ok(())
    }
}

/// The entry holds nothing of the declaration but the names of its variables, which some agents
/// would not pass on otherwise.
fn through_mnemo(target: &Target, mcp: &Mcp, launch: &Launch) -> Object {
    let names = Vec::from_iter(launch.variables());
    let from_project = target.is_in_repository();
    let needs_project = !from_project && (launch.per_project || launch.needs_the_project());
    let mut variables = if needs_project { workspace_variable(mcp) } else { Object::new() };
    // An unset variable stops some agents, so one that the server can do without is left to be inherited.
    let is_needed = |name: &&&str| {
        !mcp.variables.inherits_all
            || (!launch.per_project
                && !from_project
                && launch.phrases().any(|phrase| phrase.required().any(|its| its == **name)))
    };
    variables.extend(names.iter().filter(is_needed).filter_map(|name| passed_on(mcp, name)));
    let command = target.invocation(Job::Serve { addon: target.name.into(), from_project });
    let mut entry = entry::local(mcp, &command.program, &command.args(), variables);
    entry::inherit(mcp, &mut entry, &names);
    entry
}
