//! Arguments, prompts and printing. A file per command.

#[macro_use]
mod ui;

mod addons;
mod agents;
mod bundles;
mod change;
mod choose;
mod completions;
mod deinit;
mod demo;
mod doctor;
mod help;
mod hook;
mod init;
mod man;
mod mcp;
mod memory;
mod mode;
mod model;
mod plugin;
mod progress;
mod projections;
mod prompt;
mod report;
mod same_repository;
mod setup;
mod status;
mod sync;
mod verify;
mod wrap;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::agent::command::Arguments;
use crate::base::env::{Env, Overrides};
use crate::base::{breakage, process};
use memory::{
    backup, context, edit, export, forget, import, list, pin, projects, restore, review, save,
    search, sessions, share, show,
};

/// Set up once, and every coding agent has it, in the projects that you mark
#[derive(Parser)]
#[command(name = "mnemo", bin_name = "mnemo", version, max_term_width = 80)]
#[command(after_help = "`mnemo help COMMAND` explains one command.

Examples:
  mnemo demo
  mnemo setup && mnemo init && mnemo doctor")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    folders: Overrides,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Setup(setup::Args),
    Init(init::Args),
    Deinit(deinit::Args),
    Sync(sync::Args),
    Trust(sync::trust::Args),
    Status(status::Args),
    Doctor(doctor::Args),
    Verify(verify::Args),
    Add(addons::add::Args),
    Remove(addons::remove::Args),
    Update(addons::update::Args),
    Follow(addons::follow::Args),
    Adopt(addons::adopt::Args),
    Addons(addons::grid::Args),
    Agents(agents::Args),
    Plugin(plugin::Args),
    Save(save::Args),
    Search(search::Args),
    List(list::Args),
    Show(show::Args),
    Edit(edit::Args),
    Pin(pin::Args),
    Forget(forget::Args),
    Restore(restore::Args),
    Review(review::Args),
    /// Move memories to files in .agents/memory, for the team
    #[command(after_help = "Example:\n  mnemo share 12 15")]
    Share(share::Args),
    /// Delete shared memories' files, and keep them on this machine
    #[command(after_help = "Example:\n  mnemo unshare 12")]
    Unshare(share::Args),
    Context(context::Args),
    Sessions(sessions::Args),
    Projects(projects::Args),
    Export(export::Args),
    Import(import::Args),
    Backup(backup::Args),
    Model(model::Args),
    Hook(hook::Args),
    Mcp(mcp::Args),
    Run(addons::start::RunArgs),
    Serve(addons::start::ServeArgs),
    Completions(completions::Args),
    Man(man::Args),
}

/// Runs the program with this process's arguments.
pub fn run() -> ExitCode {
    let arguments = Arguments::scan(std::env::args_os().skip(1));
    if let Some(call) = hook::call(&arguments) {
        return crate::hook::run(&call);
    }
    addons::start::run_hook(arguments).unwrap_or_else(run_command)
}

/// Its stack frame is large, and a hook must not pay for those pages.
#[inline(never)]
fn run_command() -> ExitCode {
    ui::finish(dispatch(help::parse()))
}

fn dispatch(cli: Cli) -> Result<()> {
    // The demo must not so much as look for the user's folders.
    if let Some(Command::Demo(_)) = cli.command {
        return demo::run();
    }
    let env = Env::detect(&cli.folders)?;
    let checkout = cli.folders.path.clone();
    let result = execute(&env, cli);
    let Some(command) = env.var(process::IN_BACKGROUND) else { return result };
    let error = result.as_ref().err();
    // The command has noted the cause, which this error does not hold.
    if error.is_some_and(|error| matches!(error.downcast_ref(), Some(ui::Exit::Reported))) {
        return result;
    }
    breakage::note_exit(&env, command, checkout.as_deref(), error).and(result)
}

fn execute(env: &Env, cli: Cli) -> Result<()> {
    match cli.command.unwrap_or(Command::Status(status::Args::default())) {
        Command::Status(args) => status::run(env, args),
        Command::Setup(args) => setup::run(env, args),
        Command::Init(args) => init::run(env, args, cli.folders.path.is_some()),
        Command::Deinit(args) => deinit::run(env, args),
        Command::Sync(args) => sync::run(env, args),
        Command::Trust(args) => sync::trust::run(env, args),
        Command::Doctor(args) => doctor::run(env, args),
        Command::Verify(args) => verify::run(env, args),
        Command::Add(args) => addons::add::run(env, args),
        Command::Remove(args) => addons::remove::run(env, args),
        Command::Update(args) => addons::update::run(env, args),
        Command::Follow(args) => addons::follow::run(env, args),
        Command::Adopt(args) => addons::adopt::run(env, args),
        Command::Addons(args) => addons::grid::run(env, args),
        Command::Agents(args) => agents::run(env, args),
        Command::Plugin(args) => plugin::run(env, args),
        Command::Save(args) => save::run(env, args),
        Command::Search(args) => search::run(env, args),
        Command::List(args) => list::run(env, args),
        Command::Show(args) => show::run(env, args),
        Command::Edit(args) => edit::run(env, args),
        Command::Pin(args) => pin::run(env, args),
        Command::Forget(args) => forget::run(env, args),
        Command::Restore(args) => restore::run(env, args),
        Command::Review(args) => review::run(env, args),
        Command::Share(args) => share::share(env, args),
        Command::Unshare(args) => share::unshare(env, args),
        Command::Context(args) => context::run(env, args),
        Command::Sessions(args) => sessions::run(env, args),
        Command::Projects(args) => projects::run(env, args),
        Command::Export(args) => export::run(env, args),
        Command::Import(args) => import::run(env, args),
        Command::Backup(args) => backup::run(env, args),
        Command::Model(args) => model::run(env, args),
        // `run` takes every hook call before clap sees it, and the demo is taken above.
        Command::Hook(_) | Command::Run(_) | Command::Demo(_) => Ok(()),
        Command::Serve(args) if args.project => crate::mcp::serve_from_repository(env, &args.name),
        Command::Serve(args) => crate::mcp::serve_addon(env, &args.name),
        Command::Mcp(args) => mcp::run(env, args),
        Command::Man(args) => man::run(args),
        Command::Completions(args) => completions::run(args),
    }
}
