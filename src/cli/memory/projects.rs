use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::display::fit;
use super::project_store::{self, Intent, change, project_named};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::change::Consent;
use crate::cli::prompt;
use crate::cli::ui::{self, BOLD, DIM, Exit, paint};
use crate::memory::{ProjectInfo, ProjectMemory, Store, Time};
use crate::project::Folders;
use crate::session;

/// List, rename, merge and delete projects
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo projects rename api shop-api")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the projects (the default)
    #[command(after_help = "Example:\n  mnemo projects list --json")]
    List,
    /// Give a project another name
    #[command(after_help = "Example:\n  mnemo projects rename api shop-api")]
    Rename {
        /// Its id or present name
        project: String,
        /// Its new name
        name: String,
    },
    /// Move one project's memories and history into another
    #[command(after_help = "Example:\n  mnemo projects merge shop-api-old shop-api")]
    Merge {
        /// The project to empty, by id or name
        from: String,
        /// The project that gets it all
        into: String,
    },
    /// Erase a project's memories and history for good
    #[command(alias = "remove", after_help = "Example:\n  mnemo projects delete shop-api-old")]
    Delete {
        /// Its id or name
        project: String,
        /// Only say what would be erased
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let action = args.action.unwrap_or(Action::List);
    let intent = match action {
        Action::List => Intent::Read,
        Action::Delete { dry_run, .. } => Intent::Change.unless(dry_run),
        _ => Intent::Change,
    };
    let store = intent.open(env)?;
    let (result, sentence) = match action {
        Action::List => return list(env, &store, args.json),
        Action::Rename { project, name } => {
            let old = project_named(env, &store, &project)?;
            store.rename(&old.id, &name)?;
            let new = project_named(env, &store, &old.id)?;
            (json!(new), format!("Renamed {} to {}.", old.name, new.name))
        }
        Action::Merge { from, into } => {
            let (from, into) =
                (project_named(env, &store, &from)?, project_named(env, &store, &into)?);
            let all = ProjectMemory::without_checkout(store, None)?;
            let tally = change(&all, |change| change.merge(&from.id, &into.id))?;
            let mut sentence = format!("Merged {} into {}.", from.name, into.name);
            for folder in Folders::load(env)?.holders(&from.id) {
                let (folder, id) = (env.show(folder), &into.id);
                sentence += &format!(
                    "\nTo share that memory with {folder}, run there:\n  mnemo init --id {id}"
                );
            }
            (json!(tally), sentence)
        }
        Action::Delete { project, dry_run } => {
            let project = project_named(env, &store, &project)?;
            delete(env, store, project, args.consent.yes, dry_run)?
        }
    };
    if args.json {
        return ui::json(&result);
    }
    say!("{}", ui::hang("", &sentence));
    Ok(())
}

fn delete(
    env: &Env,
    store: Store,
    project: ProjectInfo,
    yes: bool,
    dry_run: bool,
) -> Result<(Value, String)> {
    let ProjectInfo { id, name, memories } = project;
    let turns = store.count_turns(&id)?;
    let result =
        json!({ "id": id, "name": name, "memories": memories, "turns": turns, "dry_run": dry_run });
    let what = format!(
        "{}, with {} and {} of history",
        text::one_line(&name),
        text::count(memories as usize, "memory", "memories"),
        text::count(turns, "turn", "turns")
    );
    if dry_run {
        return Ok((result, format!("This would erase {what}.")));
    }
    if !yes {
        let cause = format!("this erases {what}, for good");
        let usage = Exit::Usage(Problem::new(cause, "add --yes to do that"));
        ensure!(ui::is_interactive(), usage);
        ensure!(prompt::no_or_yes(&format!("Erase {what}, for good?"))?, Exit::Cancelled);
    }
    session::forget_all_unstored(env, &id, &store.sessions(&id, Time(i64::MIN))?)?;
    change(&ProjectMemory::without_checkout(store, Some(&id))?, |change| change.delete_project())?;
    let mut sentence = format!("Erased {what}.");
    for folder in Folders::load(env)?.holders(&id) {
        let folder = env.show(folder);
        sentence += &format!("\n{folder} starts empty, unless you run `mnemo deinit` there.");
    }
    Ok((result, sentence))
}

fn list(env: &Env, store: &Store, json: bool) -> Result<()> {
    let (projects, folders) = (project_store::projects(env, store)?, Folders::load(env)?);
    if json {
        let with_folders = |ProjectInfo { id, name, memories }: &ProjectInfo| {
            let folders: Vec<_> = folders.holders(id).collect();
            json!({ "id": id, "name": name, "memories": memories, "folders": folders })
        };
        return ui::json(&projects.iter().map(with_folders).collect::<Vec<_>>());
    }
    if projects.is_empty() {
        remark!("No projects yet. Run `mnemo init` in one.");
    }
    for ProjectInfo { id, name, memories } in &projects {
        let count = text::count(*memories as usize, "memory", "memories");
        say!("{}  {count}", paint(BOLD, fit(name, 60)));
        say!("    {}", paint(DIM, text::one_line(id)));
        folders.holders(id).for_each(|folder| say!("    {}", paint(DIM, env.show(folder))));
    }
    Ok(())
}
