//! Which agents join a project, and which leave it.

use anyhow::{Result, bail};

use super::Args;
use crate::agent::spec::{AgentSpec, Registry};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::cli::choose;
use crate::cli::ui::Exit;
use crate::project::Place;

pub struct Agents<'r> {
    pub joining: Vec<&'r AgentSpec>,
    /// As the marker spells them. One may have no spec on this machine.
    pub leaving: Vec<String>,
    /// They were neither named nor left as they are, so the user has yet to agree.
    pub are_proposed: bool,
}

impl<'r> Agents<'r> {
    /// The named ones; else those picked on a terminal; else the detected ones.
    pub fn choose(env: &Env, registry: &'r Registry, place: &Place, args: &Args) -> Result<Self> {
        let marker = place.readable_marker();
        let present = marker.as_ref().map_or(&[][..], |marker| &marker.agents);
        let is = |listed: &String, spec: &AgentSpec| id_of(registry, listed) == spec.id;
        if marker.is_none() && !args.drop.is_empty() {
            let root = env.show(&place.root);
            let cause = format!("{root} is not opted in, so it has no agent to drop");
            bail!(Problem::new(cause, "run this in a project that is"));
        }
        for name in &args.without {
            let is_addon = marker.as_ref().is_some_and(|marker| marker.addons.contains(name));
            if !is_addon && registry.named(name).is_some() {
                let cause = format!("`{name}` is an agent, and --without takes an add-on");
                bail!(Exit::Usage(Problem::new(cause, format!("run `mnemo init --drop {name}`"))));
            }
        }

        let names = args.names.all();
        if !names.is_empty() || (args.amends() && marker.is_some()) {
            let leaving = dropped(registry, present, &args.drop)?;
            let mut joining = choose::named(registry, &names)?;
            let unwanted = Vec::from_iter(args.drop.iter().map(|name| id_of(registry, name)));
            joining.retain(|spec| !unwanted.contains(&spec.id));
            return Ok(Agents { joining, leaving, are_proposed: false });
        }
        let is_present = |spec: &AgentSpec| present.iter().any(|listed| is(listed, spec));
        let question = "Which agents work here?";
        let mut joining =
            choose::picked_or_detected(env, registry, &args.mode, question, is_present)?;
        let mut leaving = Vec::new();
        if args.mode.may_ask() {
            let is_unticked = |listed: &&String| {
                registry.named(listed).is_some() && !joining.iter().any(|spec| is(listed, spec))
            };
            leaving = present.iter().filter(is_unticked).cloned().collect();
            // A teammate's agent stays in the project, but needs no setup on this machine.
            joining.retain(|spec| !is_present(spec) || spec.is_detected(env));
        }
        Ok(Agents { joining, leaving, are_proposed: true })
    }
}

/// The project's agents that these names mean.
fn dropped(registry: &Registry, present: &[String], names: &[String]) -> Result<Vec<String>> {
    let has_no_spec = |name: &String| registry.named(name).is_none() && present.contains(name);
    let (mut ids, known): (Vec<_>, Vec<_>) = names.iter().cloned().partition(has_no_spec);
    ids.extend(choose::only(registry, &known)?.unwrap_or_default());
    Ok(present.iter().filter(|listed| ids.contains(&id_of(registry, listed))).cloned().collect())
}

fn id_of(registry: &Registry, name: &str) -> String {
    registry.named(name).map_or(name, |spec| &spec.id).into()
}
