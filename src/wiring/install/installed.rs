//! Which agents are set up: those in the record, and those whose files show it.

use clap::ValueEnum;

use super::{Wiring, go_mnemo};
use crate::agent::spec::{AgentSpec, Moment, Registry};
use crate::base::env::Env;
use crate::package::kinds::permissions::TOOLS;
use crate::package::placing::{Choices, HookLevel, Surface, names_its_agent};
use crate::wiring::plan::{Owner, Record, Scope};

pub struct Installed<'a> {
    pub wiring: Wiring<'a>,
    /// If not, the record was lost, or the files came from dotfiles, a clone or the Go mnemo.
    pub recorded: bool,
}

impl<'a> Installed<'a> {
    /// Every profile of every agent that is set up in this scope.
    pub fn all(
        env: &Env,
        registry: &'a Registry,
        record: &Record,
        scope: &Scope,
    ) -> Vec<Installed<'a>> {
        let mut all = Vec::new();
        for spec in &registry.specs {
            let current = Wiring::new(env, spec, scope.clone());
            let recorded = recorded(env, spec, record, scope);
            let known = recorded.iter().any(|(wiring, _)| wiring.same_profile(&current));
            let active = recorded.into_iter().filter(|(_, leaving)| !leaving);
            all.extend(active.map(|(wiring, _)| Installed { wiring, recorded: true }));
            if !known {
                all.extend(discover(current));
            }
        }
        all
    }

    /// The profile that this process's variables name. It has the default choices if it is new.
    pub fn current(
        env: &Env,
        spec: &'a AgentSpec,
        record: &Record,
        scope: &Scope,
    ) -> Installed<'a> {
        let current = Wiring::new(env, spec, scope.clone());
        let mut known = recorded(env, spec, record, scope).into_iter();
        if let Some((wiring, _)) = known.find(|(wiring, _)| wiring.same_profile(&current)) {
            return Installed { wiring, recorded: true };
        }
        discover(current.clone()).unwrap_or(Installed { wiring: current, recorded: false })
    }
}

/// Each with whether it is on its way out.
fn recorded<'a>(
    env: &Env,
    spec: &'a AgentSpec,
    record: &Record,
    scope: &Scope,
) -> Vec<(Wiring<'a>, bool)> {
    let is_its = |owner: &Owner| owner.is_agent(&spec.id) && owner.scope == *scope;
    let installs = record.installs.iter().filter(|install| is_its(&install.owner));
    installs.map(|install| (Wiring::recorded(env, spec, install), install.leaving)).collect()
}

/// Reads the choices off the files.
fn discover(wiring: Wiring) -> Option<Installed> {
    [false, true].into_iter().map(|plugin| wiring.in_full(plugin)).find_map(|full| {
        // One that the user wrote by hand names no agent, and is theirs.
        let entry = full.server_on_disk().map(|(entry, _)| entry).or_else(|| full.stray_server());
        let entry = entry.filter(names_its_agent);
        let has_stop = full.has_hook(Moment::Stop);
        // Hooks that agents share do not show which of them is set up.
        let is_shared = full.spec.hooks.as_ref().is_some_and(|hooks| hooks.shared_as.is_some());
        if entry.is_none() && (is_shared || !has_stop) {
            return None;
        }
        let from_go = entry.as_ref().is_some_and(go_mnemo::wrote);
        let mut others = Moment::value_variants().iter().filter(|moment| **moment != Moment::Stop);
        let has_others = others.any(|moment| full.has_hook(*moment));
        let hooks = match (has_stop, has_others) {
            (true, false) => HookLevel::Minimal,
            (false, false) if !from_go => HookLevel::None,
            _ => HookLevel::All,
        };
        let grants: Vec<_> =
            full.pieces().into_iter().filter(|piece| !piece.grants.is_empty()).collect();
        let names_a_tool =
            entry.is_some_and(|entry| TOOLS.iter().any(|tool| entry.to_string().contains(tool)));
        let granted = names_a_tool
            || grants.iter().any(|piece| piece.surface == Surface::Approval && piece.is_present());
        let approve = from_go || granted || grants.is_empty();
        let choices = Choices { hooks, approve, ..full.choices.clone() };
        Some(Installed { wiring: Wiring { choices, ..full }, recorded: false })
    })
}
