//! `mnemo --help`, with the commands in groups. clap itself can only list them flat.

use clap::error::{ContextKind, ContextValue, Error};
use clap::{Command, CommandFactory, Parser};

use super::Cli;
use super::ui::{BOLD, hang, paint};

const GROUPS: [(&str, &str); 8] = [
    ("Getting started", "demo setup init status doctor verify deinit"),
    ("Add-ons, given to every agent", "follow add remove update adopt addons"),
    ("A repository's setup", "sync trust"),
    ("Memories", "save search list show edit pin forget restore review share unshare context"),
    ("Sessions and data", "sessions projects import export backup model"),
    ("Agents", "agents plugin"),
    ("Run by agents", "hook mcp run serve"),
    ("Reference", "completions man"),
];

/// Exits if the command line is wrong, or asks for help.
pub fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // Laying out the groups takes time that a command which needs no help is spared.
        let in_groups = grouped().try_get_matches().err();
        with_setup_tip(in_groups.unwrap_or(error)).exit()
    })
}

/// People look for `uninstall` and `refresh` at the top.
fn with_setup_tip(mut error: Error) -> Error {
    if let Some(ContextValue::String(name)) = error.get(ContextKind::InvalidSubcommand)
        && let Some(setup) = Cli::command().find_subcommand("setup")
        && setup.find_subcommand(name).is_some()
    {
        let tip = ContextValue::String(format!("setup {name}"));
        error.insert(ContextKind::SuggestedSubcommand, tip);
    }
    error
}

/// It hides the commands, so that clap does not list them again.
fn grouped() -> Command {
    let cli = Cli::command();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (title, names) in GROUPS {
        template += &(paint(BOLD.underline(), format!("{title}:")) + "\n");
        for command in names.split(' ').filter_map(|name| cli.find_subcommand(name)) {
            let lead = format!("  {} ", paint(BOLD, format!("{:<12}", command.get_name())));
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            template += &(hang(&lead, &about) + "\n");
        }
        template += "\n";
    }
    cli.help_template(template + "{all-args}{after-help}")
        .override_usage("mnemo [OPTIONS] [COMMAND]")
        .mut_subcommands(|command| command.hide(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let cli = Cli::command();
        let visible = cli.get_subcommands().filter(|command| !command.is_hide_set());
        let mut commands = Vec::from_iter(visible.map(Command::get_name));
        let mut grouped = Vec::from_iter(GROUPS.iter().flat_map(|(_, names)| names.split(' ')));
        commands.sort();
        grouped.sort();
        assert_eq!(grouped, commands);
    }
}
