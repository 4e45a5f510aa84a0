//! Guards of commands, in those of these agents that have a hook before a tool.

use super::ALL;
use crate::real::agents::Agent;
use crate::real::guards::{PROMPT, assert_commands_were_guarded, commands, wire_with_guards};
use crate::real::machine::Machine;
use crate::real::test_with;

test_with!(dcode, droid, goose, grok, hermes, kimi, omp, openhands, vibe: commands_are_guarded);
fn commands_are_guarded(machine: &Machine, agent: &Agent) {
    wire_with_guards(machine, agent);
    let row = ALL.iter().find(|row| row.agent.id == agent.id).unwrap();
    // Headless, these two would refuse the commands themselves.
    let command: &[&str] = match agent.id {
        "dcode" => &["dcode", "--model=anthropic:claude-sonnet-4-5", "--shell-allow-list=all"],
        "vibe" => &["vibe", "--trust", "--auto-approve"],
        _ => agent.command,
    };
    let agent = &Agent { command, ..*agent };

    let requests = machine.start_at_the_root(agent, PROMPT, commands(row.shell.unwrap()).into());

    assert_commands_were_guarded(machine, &requests);
}
