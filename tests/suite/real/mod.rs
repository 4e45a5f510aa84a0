//! Real agents, wired by the real binary, against a scripted model. `.ci/agents` runs these.

mod addons;
mod agents;
mod cited;
mod claims;
mod cost;
mod files;
mod follow;
mod guards;
mod handover;
mod hookless;
mod installed;
mod machine;
mod marked;
mod model;
mod more;
mod opencode_2;
mod other_tools;
mod past;
mod scopes;
mod seal;
mod unmarked;
mod verify;

/// Makes a module named after a scenario, with one sealed test of it per agent.
macro_rules! test_with {
    (every agent: $scenario:ident) => {
        test_with!(claudecode, codex, copilot, gemini, kilo, opencode, pi, qwen: $scenario);
    };
    ($($agent:ident),+: $scenario:ident) => {
        mod $scenario {
            use crate::real::{agents::Agent, machine::Machine};
            $(
                #[test]
                fn $agent() {
                    let agent = Agent::named(stringify!($agent));
                    Machine::sealed(|machine| super::$scenario(machine, agent));
                }
            )+
        }
    };
}
use test_with;
