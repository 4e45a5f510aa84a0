use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::edit_and_refresh;
use crate::agent::command::{Trigger, nested};
use crate::agent::spec::Object;
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::cli::change::Mode;
use crate::cli::choose;
use crate::cli::ui::Exit;
use crate::package::Phrase;
use crate::package::addon::{AddonKind, Declaration, relative_scripts};
use crate::wiring::install::portable;

/// Give every agent a server, skill, rule or hook of yours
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
    #[command(flatten)]
    mode: Mode,
}

#[derive(clap::Subcommand)]
enum What {
    /// An MCP server: a command after `--`, or an address
    #[command(
        after_help = "Examples:\n  mnemo add server db -- db-mcp --read-only\n  mnemo add server tracker --url https://tracker.example.com/mcp \\\n    --header 'Authorization: Bearer ${TRACKER_TOKEN}'"
    )]
    Server {
        /// What agents will know it by
        name: String,
        /// A variable for a local server; '${NAME}' refers to one of yours
        #[arg(long, value_name = "KEY=VALUE", conflicts_with = "url")]
        env: Vec<String>,
        /// The address of a remote server
        #[arg(long)]
        url: Option<String>,
        /// A header for a remote server
        #[arg(long, value_name = "KEY: VALUE", requires = "url", conflicts_with = "command")]
        header: Vec<String>,
        /// The program and its arguments
        #[arg(last = true, required_unless_present = "url", conflicts_with = "url")]
        command: Vec<String>,
    },
    /// A skill, named after its folder
    #[command(after_help = "Example:\n  mnemo add skill ~/dotfiles/skills/review")]
    Skill {
        /// The folder that holds its SKILL.md
        dir: PathBuf,
    },
    /// Instructions for every project, named after their file
    #[command(after_help = "Example:\n  mnemo add rule ~/dotfiles/style.md")]
    Rule {
        /// A Markdown file
        file: PathBuf,
    },
    /// A program that runs at an event, in marked projects
    #[command(
        after_help = "Example:\n  mnemo add hook guard --on before-shell -- ~/bin/guard --strict"
    )]
    Hook {
        /// What agents will know it by
        name: String,
        /// When it runs
        #[arg(long, value_name = "EVENT")]
        on: Trigger,
        /// How long it may take [default: 10]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u32>,
        /// The program and its arguments
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let registry = choose::registry(env);
    let mut declaration = args.what.declaration(env)?;
    if args.per_project {
        declaration.fields.insert("per_project".into(), true.into());
    }
    if let Some(ids) =
        choose::only(&registry, &args.agent)?.filter(|ids| ids.len() < registry.specs.len())
    {
        declaration.fields.insert("agents".into(), ids.into());
    }
    declaration.check(env, &registry)?;
    let Declaration { kind, name, .. } = &declaration;
    let mut place = String::new();
    let mut report = edit_and_refresh(env, &registry, args.mode, &[name], |file| {
        place = file.shown();
        match file.declarations(name)?.iter().find(|it| it.kind == *kind) {
            None => Ok(file.declare(&declaration)?),
            Some(same) if *same == declaration => Ok(()),
            Some(_) => bail!(Problem::new(
                format!("{place} has another {} named `{name}`", kind.noun()),
                format!(
                    "change it there and run `mnemo setup refresh`, or first run `mnemo remove {name}`"
                ),
            )),
        }
    })?;
    let verb = if args.mode.dry_run { "would be" } else { "is" };
    report.notes.insert(0, format!("The {} `{name}` {verb} declared in {place}.", kind.noun()));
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

impl What {
    fn declaration(self, env: &Env) -> Result<Declaration> {
        let at = |path: &Path| whole_path(env, path);
        let (kind, name, fields) = match self {
            What::Server { name, url: Some(url), header, .. } => (
                AddonKind::Server,
                name,
                json!({ "url": url, "headers": pairs(&header, ':', "--header")? }),
            ),
            What::Server { name, env: variables, command, .. } => {
                let command = with_whole_paths(env, command);
                let (first, args) = (command.first(), command.get(1..));
                (
                    AddonKind::Server,
                    name,
                    json!({ "command": first, "args": args, "env": pairs(&variables, '=', "--env")? }),
                )
            }
            What::Hook { name, on, timeout, command } => {
                let command = with_whole_paths(env, command);
                (
                    AddonKind::Hook,
                    name,
                    json!({ "on": on.name(), "command": command, "timeout": timeout }),
                )
            }
            What::Skill { dir } => {
                let path = at(&dir);
                (
                    AddonKind::Skill,
                    name_of(path.file_name()),
                    json!({ "path": portable(env, &path) }),
                )
            }
            What::Rule { file } => {
                let path = at(&file);
                (
                    AddonKind::Rule,
                    name_of(path.file_stem()),
                    json!({ "path": portable(env, &path) }),
                )
            }
        };
        let mut fields = fields.as_object().cloned().unwrap_or_default();
        fields.retain(|_, value| ![Value::Null, json!([]), json!({})].contains(value));
        Ok(Declaration { kind, name, fields })
    }
}

/// Links stay as they were named, unless only following them tells where `..` leads.
fn whole_path(env: &Env, path: &Path) -> PathBuf {
    let path = env.cwd.join(path);
    if path.iter().any(|part| part == "..") { fs::real(&path) } else { path.components().collect() }
}

/// The command will run in other folders, where its words must still name the files that they name here.
fn with_whole_paths(env: &Env, words: Vec<String>) -> Vec<String> {
    let scripts = relative_scripts(&Vec::from_iter(words.iter().map(String::as_str)))
        .iter()
        .filter(|script| !script.is_in_shell_line)
        .map(|script| script.position)
        .collect::<Vec<_>>();
    let with_whole_path = |(position, word): (usize, &String)| {
        let (option, value) = match word.split_once('=') {
            Some((option, value)) if option.starts_with('-') => (format!("{option}="), value),
            _ => (String::new(), word.as_str()),
        };
        let path = whole_path(env, value.as_ref());
        let names_a_file = match position {
            0 => value.contains(std::path::is_separator),
            _ if scripts.contains(&position) => path.exists(),
            _ => value.contains(['.', '/']) && path.is_file(),
        };
        if !names_a_file || value.starts_with(['~', '$']) {
            word.clone()
        } else if option.is_empty() {
            portable(env, &path)
        } else {
            format!("{option}{}", path.display())
        }
    };
    words.iter().enumerate().map(with_whole_path).collect()
}

/// Whether a value looks like a reference in another program's spelling, such as `$TOKEN`.
fn has_lookalike(fields: &Object) -> bool {
    let mut texts = fields.values().flat_map(nested).filter_map(Value::as_str);
    texts.any(|text| {
        let phrase = Phrase(text.into());
        text.trim_start_matches("Bearer ").starts_with('$') && phrase.variables().next().is_none()
    })
}

/// A file's name may hold what an add-on's may not.
fn name_of(file: Option<&std::ffi::OsStr>) -> String {
    let name = file.unwrap_or_default().to_string_lossy().replace(['.', ' '], "-");
    name.trim_matches('-').into()
}

/// The error does not quote the text, which may be a secret.
fn pairs(texts: &[String], separator: char, flag: &str) -> Result<Object> {
    let mut pairs = Object::new();
    for text in texts {
        let Some((key, value)) = text.split_once(separator) else {
            let cause = format!("{flag} takes a name and a value");
            bail!(Exit::Usage(Problem::new(cause, format!("put `{separator}` between them"))));
        };
        pairs.insert(key.trim().into(), if separator == ':' { value.trim() } else { value }.into());
    }
    Ok(pairs)
}
