//! mnemo's own hooks.

use clap::ValueEnum;

use super::{Binding, GRACE, SERVED_TIMEOUT, handlers};
use crate::agent::command::{Invocation, Job, Trigger};
use crate::agent::spec::{Hooks, Moment};
use crate::base::problem::Problem;
use crate::package::kinds::permissions;
use crate::package::part::{Body, Placement};
use crate::package::placing::{HookLevel, Target};

/// `mnemo hook`, at each moment that the user chose.
pub struct MemoryHooks;

impl Body for MemoryHooks {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        let Some(hooks) = &target.spec.hooks else { return Ok(Placement::default()) };
        handlers::in_config(target, &MemoryHooks::bindings(target, hooks)).map(Placement::from)
    }
}

impl MemoryHooks {
    pub fn command(target: &Target, moment: Moment) -> Invocation {
        let (agent, from_project) = (target.spec.hook_id().into(), target.project.is_some());
        target.invocation(Job::Hook { agent, moment, from_project })
    }

    /// The chosen moments that the agent has an event for.
    pub fn bindings<'h>(target: &Target, hooks: &'h Hooks) -> Vec<Binding<'h>> {
        let is_chosen = |moment: Moment| match (target.choices.hooks, moment) {
            (HookLevel::None, _) => false,
            (HookLevel::Minimal, _) => moment == Moment::Stop,
            (HookLevel::All, Moment::Approve) => !permissions::allowed_tools(target).is_empty(),
            // Only the user's own hooks serve guards.
            (HookLevel::All, _) => !moment.precedes_a_tool() || target.project.is_none(),
        };
        let mut bindings = Vec::new();
        for &moment in Moment::value_variants().iter().filter(|moment| is_chosen(**moment)) {
            let binding = Binding::new(hooks, moment, MemoryHooks::command(target, moment));
            let Some(mut binding) = binding.filter(|binding| binding.event.means == moment) else {
                continue;
            };
            // The limit is the same whatever the user has, since an agent may trust a handler by its hash.
            if target.project.is_none()
                && Trigger::value_variants().iter().any(|on| on.moment() == moment)
            {
                binding.timeout = Some(SERVED_TIMEOUT + GRACE);
            }
            bindings.push(binding);
        }
        bindings
    }
}
