use anyhow::{Result, bail};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Value, json};

use super::{edit_and_refresh, scoped};
use crate::agent::command::nested;
use crate::agent::spec::Object;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::cli::choose;
use crate::cli::mode::Mode;
use crate::cli::ui::Exit;
use crate::package::bundle::{BUNDLE, Bundle, Fetched};
use crate::package::placing::Surface;
use crate::package::{AddonFile, Declaration, Kind, Phrase, declarable};

/// Give every agent a server, skill, rule, command, subagent, hook or bundle
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo add server db --env 'DB_URL=${SHOP_DB_URL}' -- db-mcp")]
pub struct Args {
    #[command(subcommand)]
    what: What,
    /// Only these agents, by id or alias [default: all that are set up]
    #[arg(long, global = true, value_name = "ID", value_delimiter = ',')]
    agent: Vec<String>,
    /// Run it only in projects that choose it with `init --with`
    #[arg(long, global = true)]
    per_project: bool,
    /// Declare it for this repository, in .agents/addons.toml
    #[arg(long, global = true)]
    project: bool,
    #[command(flatten)]
    mode: Mode,
}

/// A subcommand for each kind.
struct What(&'static Kind, ArgMatches);

impl clap::Subcommand for What {
    fn augment_subcommands(command: Command) -> Command {
        command.subcommands(declarable().map(|kind| {
            let command = (kind.arguments)(Command::new(kind.noun));
            if matches!(kind.surface, Surface::Mcp | Surface::Hooks) {
                return command;
            }
            // Only what runs can be for chosen projects. This takes the global flag's place.
            let flag = Arg::new("per_project").long("per-project").action(ArgAction::SetTrue);
            command.arg(flag.hide(true))
        }))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        What::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        declarable().any(|kind| kind.noun == name)
    }
}

impl clap::FromArgMatches for What {
    fn from_arg_matches(matches: &ArgMatches) -> Result<What, clap::Error> {
        let named =
            |kind: &'static Kind| Some(What(kind, matches.subcommand_matches(kind.noun)?.clone()));
        declarable().find_map(named).ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        What::from_arg_matches(matches).map(|what| *self = what)
    }
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let registry = choose::registry(env);
    let scoped = &scoped(env, args.project)?;
    let mut declaration = args.what.declaration(scoped)?;
    if args.per_project {
        declaration.fields.insert("per_project".into(), true.into());
    }
    if let Some(ids) =
        choose::only(&registry, &args.agent)?.filter(|ids| ids.len() < registry.specs.len())
    {
        declaration.fields.insert("agents".into(), ids.into());
    }
    let part = declaration.check(scoped, &registry)?;
    let fetched = part
        .body_as()
        .map(|bundle| pin(scoped, bundle, &mut declaration, args.mode))
        .transpose()?;
    let Declaration { kind, name, .. } = &declaration;
    let only_this = [name.as_str()];
    let mut place = String::new();
    let mut report = edit_and_refresh(
        [env, scoped],
        &registry,
        args.mode,
        if fetched.is_some() { None } else { Some(&only_this) },
        |file| {
            place = file.shown();
            match file.declarations(name)?.iter().find(|other| other.kind == *kind) {
                None => Ok(file.declare(&declaration)?),
                Some(same) if *same == declaration => Ok(()),
                Some(_) => bail!(Problem::new(
                    format!("{place} has another {} named `{name}`", kind.label),
                    format!(
                        "change it there and run `mnemo setup refresh`, or first run `mnemo remove {name}`"
                    ),
                )),
            }
        },
    )?;
    let verb = if args.mode.dry_run { "would be" } else { "is" };
    report.notes.insert(0, format!("The {} `{name}` {verb} declared in {place}.", kind.label));
    if has_lookalike(&declaration.fields) {
        report.notes.push(
            "A value that begins with `$` is passed on as it is. Only `${NAME}` refers to a variable."
                .into(),
        );
    }
    if args.per_project {
        report
            .next_steps
            .push(format!("Run `mnemo init --with {name}` in each project that should have it."));
    }
    report.finish()
}

/// Fetches the bundle, and puts its commit into the declaration. One that is declared already keeps its pin.
fn pin(env: &Env, bundle: &Bundle, declaration: &mut Declaration, mode: Mode) -> Result<Fetched> {
    let declared = AddonFile::read(env)?.part(&BUNDLE, &bundle.name)?;
    let earlier = declared.as_ref().and_then(|part| part.body_as::<Bundle>());
    if earlier.is_some_and(|earlier| !earlier.has_the_source_of(bundle)) {
        bail!(Problem::new(
            format!("there is another bundle named `{}`", bundle.name),
            format!("choose another with --name, or first run `mnemo remove {}`", bundle.name),
        ));
    }
    crate::cli::bundles::announce(bundle);
    let mut fetched = match earlier.unwrap_or(bundle).fetch_pinned(env)? {
        Some(pinned) => pinned,
        None => bundle.fetch_latest(env)?,
    };
    declaration.fields.insert("commit".into(), fetched.commit.clone().into());
    if !mode.dry_run {
        fetched.keep()?;
        bundle.allow(env)?;
    }
    Ok(fetched)
}

impl What {
    fn declaration(&self, env: &Env) -> Result<Declaration> {
        let What(kind, matches) = self;
        let (name, fields) =
            (kind.declare)(env, matches).map_err(|error| Exit::Usage(Problem::of(&error, "")))?;
        let mut fields = fields.as_object().cloned().unwrap_or_default();
        fields.retain(|_, value| ![Value::Null, json!([]), json!({})].contains(value));
        Ok(Declaration { kind, name, fields })
    }
}

/// Whether a value looks like a reference in another program's spelling, such as `$TOKEN`.
fn has_lookalike(fields: &Object) -> bool {
    let mut texts = fields.values().flat_map(nested).filter_map(Value::as_str);
    texts.any(|text| {
        let phrase = Phrase(text.into());
        text.trim_start_matches("Bearer ").starts_with('$') && phrase.variables().next().is_none()
    })
}
