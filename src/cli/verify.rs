use std::io::{self, Read};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::change::Consent;
use super::ui::{self, BAD, BOLD, DIM, Exit, GOOD, hang, paint};
use super::{choose, progress};
use crate::agent::planted::{Channel, Planted};
use crate::agent::spec::AgentSpec;
use crate::base::env::Env;
use crate::base::fs::MB;
use crate::base::problem::Problem;
use crate::base::text;
use crate::doctor::Inventory;
use crate::verify::{self, Arrival, PROMPT, Verdict, Verification};
use crate::wiring::plan::Record;

/// The lines of one paste come sooner after each other than this.
const PASTE_GAP: Duration = Duration::from_millis(300);

/// Prove that mnemo reaches an agent's model
#[derive(clap::Args)]
#[command(after_help = "It plants a random word in each of the agent's channels (hook, server, \
instructions, skill), and prints a prompt that asks the model for them.

Examples:
  mnemo verify cursor
  mnemo verify codex --run")]
pub struct Args {
    /// The agent, by id or alias
    agent: String,
    /// Judge the model's reply and take the words out; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    answer: Option<String>,
    /// Ask through the agent's own headless command, which costs one turn
    #[arg(long, conflicts_with = "answer")]
    run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let registry = choose::registry(env);
    let spec = choose::one(&registry, &args.agent)?;
    let inventory = Inventory::take(env, &registry, Ok(Record::load(env)?), None)?;
    let verification = Verification::of(&inventory, spec)?;
    let (planted, answer) = if let Some(answer) = args.answer {
        (verification.planted()?, if answer == "-" { read_input()? } else { answer })
    } else if args.run {
        let command = verification.headless()?;
        let planted = verification.plant()?;
        remark!("Running `{}`, which costs one turn of your model.", spec.headless.join(" "));
        match progress::during("Waiting for its answer", || verification.ask(command)) {
            Ok(answer) => (planted, answer),
            Err(error) => return verification.withdraw().and(Err(error)),
        }
    } else {
        let planted = verification.plant()?;
        if args.json {
            let Planted { agent, channels, .. } = planted;
            return ui::json(&json!({ "agent": agent, "prompt": PROMPT, "channels": channels }));
        }
        let waits = ui::is_interactive() && !args.consent.yes;
        print_prompt(spec, waits);
        if !waits {
            return Ok(());
        }
        let answer = read_pasted(&planted);
        (planted, answer)
    };
    let hint = format!("give the model's reply to `mnemo verify {} --answer`", spec.id);
    ensure!(!answer.trim().is_empty(), Problem::new("the answer is empty", hint));

    let verdict = verification.judge(&planted, &answer, args.run)?;
    if args.json {
        print_json(spec, &verdict)?;
    } else {
        print(spec, &verdict);
    }
    if verdict.result.missing.is_empty() { Ok(()) } else { Err(Exit::Reported.into()) }
}

/// The line for the agents that have never been checked.
pub fn unverified(ids: &[&str]) -> Option<String> {
    let which = if ids.len() > 2 { format!("{} agents", ids.len()) } else { text::some_of(ids) };
    Some(format!("not verified: {which}; run `mnemo verify {}`", ids.first()?))
}

fn print_prompt(spec: &AgentSpec, waits: bool) {
    let lead = "in this project, or restart it, and give it this prompt in a new conversation:";
    say!("{}\n\n{PROMPT}\n", hang("", &format!("Start {} {lead}", spec.name)));
    if waits {
        say!("Then paste its reply here, and press Enter.");
    } else {
        say!("Then run `mnemo verify {} --answer 'ITS REPLY'`.", spec.id);
    }
}

fn read_input() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(MB + 1).read_to_end(&mut bytes).context("cannot read the answer")?;
    let too_long = Problem::new("the answer is larger than 1 MB", "give only the model's reply");
    ensure!(bytes.len() as u64 <= MB, too_long);
    Ok(text::decode_lossy(&bytes).into())
}

/// A reply has empty lines of its own, and what is left unread would go to the user's shell. So it
/// ends only after a pause, and then with every word or with a lone Enter.
fn read_pasted(planted: &Planted) -> String {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line + "\n"))
    });
    let mut answer = String::new();
    while let Ok(mut paste) = lines.recv() {
        paste.extend(std::iter::from_fn(|| lines.recv_timeout(PASTE_GAP).ok()));
        answer += &paste;
        if answer.trim().is_empty() {
            continue;
        }
        if paste.trim().is_empty() || verify::missing_from(planted, &answer).is_empty() {
            break;
        }
        remark!("{}", paint(DIM, "Press Enter if that was all."));
    }
    answer
}

fn print(spec: &AgentSpec, Verdict { channels, result }: &Verdict) {
    for (channel, arrival) in channels {
        let line = |style, word: &str, text: &str| {
            say!("{}", hang(&paint(style, format!("{word:<9}")), &(channel.name() + text)));
        };
        match arrival {
            Arrival::Arrived => line(GOOD, "arrived", ""),
            Arrival::Unused => line(DIM, "unused", ": it has none that reaches its model"),
            Arrival::Missing(Problem { cause, hint }) => {
                line(BAD.bold(), "missing", &format!(": {cause}"));
                say!("{}", hang(&paint(DIM, format!("{:9}-> ", "")), hint));
            }
        }
    }
    let version = result.version.as_ref().map_or(String::new(), |version| format!(" {version}"));
    let verdict = if result.missing.is_empty() { "verified" } else { "not verified" };
    say!("\n{}", paint(BOLD, format!("{}{version} is {verdict}.", spec.name)));
}

fn print_json(spec: &AgentSpec, Verdict { channels, result }: &Verdict) -> Result<()> {
    let channel = |(channel, arrival): &(Channel, Arrival)| match arrival {
        Arrival::Arrived => json!({ "channel": channel, "state": "arrived" }),
        Arrival::Unused => json!({ "channel": channel, "state": "unused" }),
        Arrival::Missing(Problem { cause, hint }) => {
            json!({ "channel": channel, "state": "missing", "cause": cause, "fix": hint })
        }
    };
    ui::json(&json!({
        "agent": spec.id,
        "verified": result.missing.is_empty(),
        "at": result.at,
        "version": result.version,
        "channels": Vec::from_iter(channels.iter().map(channel)),
    }))
}
