//! The agents beyond the core set, with two runs each. Only `.ci/agents --all` installs them.

mod agents;
mod editors;
mod features;
mod guards;
mod guests;
mod loaded;

pub use agents::ALL;

use super::agents::Agent;
use super::machine::Machine;
use super::test_with;
use super::unmarked::own_bytes_in_an_unmarked_repository;
use features::{Feature, it_has_every_feature_that_its_row_does_not_deny};

macro_rules! test_each {
    ($scenario:ident) => {
        test_with!(
            dcode, droid, goose, gptme, grok, hermes, kimi, mastracode, nanocoder, omp,
            openclaw, openhands, vibe, vscode, zed:
            $scenario
        );
    };
}

test_each!(it_has_every_feature_that_its_row_does_not_deny);

test_each!(an_unmarked_repository_gets_nothing);
fn an_unmarked_repository_gets_nothing(machine: &mut Machine, agent: &Agent) {
    let lacks = agents::row(agent.id).lacks;
    let has_no_text = lacks.contains(&Feature::Protocol) && lacks.contains(&Feature::Skill);
    assert_eq!(own_bytes_in_an_unmarked_repository(machine, agent) == 0, has_no_text);
}
