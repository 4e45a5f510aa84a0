use anyhow::Result;

use crate::base::env::Env;

/// Serve memory to an agent over MCP, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Agents start this; `mnemo setup` tells them how.

Example:
  mnemo mcp --tools=all --agent my-editor")]
pub struct Args {
    /// Which tools to offer
    #[arg(long, value_enum, default_value_t = Tools::Agent)]
    tools: Tools,
    /// Record memories as this agent's [default: $MNEMO_AGENT]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Tools {
    /// The seven everyday tools
    Agent,
    /// Those, with mem_delete and mem_stats; also spelt `all`
    #[value(alias = "all")]
    Admin,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    crate::mcp::serve(env, args.agent, args.tools == Tools::Admin)
}
