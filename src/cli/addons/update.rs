//! `mnemo update`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use similar::TextDiff;
use walkdir::WalkDir;

use super::{edit_and_refresh, scoped};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::problem::{self, Problem};
use crate::base::{fs, text};
use crate::cli::mode::Mode;
use crate::cli::report::Report;
use crate::cli::ui::{self, BOLD, Exit, paint};
use crate::cli::{choose, prompt};
use crate::package::Addons;
use crate::package::bundle::{BUNDLE, Bundle, Fetched};

/// Move bundles to their latest commits, after showing what has changed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mnemo update\n  mnemo update house --dry-run")]
pub struct Args {
    /// Only this bundle [default: yours, and this repository's that you have approved]
    name: Option<String>,
    /// Only this repository's
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    mode: Mode,
}

struct Update {
    bundle: Bundle,
    latest: Fetched,
    files: Vec<ChangedFile>,
}

struct ChangedFile {
    path: String,
    /// `added`, `changed` or `removed`.
    state: &'static str,
    diff: String,
}

pub fn run(env: &Env, Args { name, project, mode }: Args) -> Result<()> {
    let registry = choose::registry(env);
    let name = name.as_deref().map(|name| name.trim_start_matches("bundle:"));
    // Outside a project there are only the user's.
    let scopes = if project {
        vec![scoped(env, true)?]
    } else {
        Vec::from_iter([env.clone()].into_iter().chain(scoped(env, true)))
    };
    let (mut described, mut is_declared, mut has_failed) = (Vec::new(), false, false);
    for scope in &scopes {
        let addons = Addons::load(scope, &registry);
        addons.problems().iter().for_each(|problem| ui::warn(&problem.explain()));
        for bundle in Bundle::all_of(&addons.bundles)
            .filter(|bundle| name.is_none_or(|name| name == bundle.name))
        {
            is_declared = true;
            // To update all is not to ask for an address that the user may never have seen.
            if name.is_none() && !bundle.is_allowed(scope) {
                ui::warn(&format!(
                    "This repository's bundle `{}` waits for `mnemo trust`.",
                    bundle.name
                ));
                continue;
            }
            match Update::fetch(scope, bundle) {
                Ok(mut update) => {
                    let report = update.apply([env, scope], &registry, mode)?;
                    has_failed |= report.as_ref().is_some_and(|report| report.verdict().is_err());
                    described.push(update.describe(scope, report));
                }
                Err(error) => {
                    ui::warn(&problem::explain(&error));
                    has_failed = true;
                }
            }
        }
    }
    if let Some(name) = name {
        let cause = format!("there is no bundle named `{}`", text::one_line(name));
        ensure!(is_declared, Problem::new(cause, "`mnemo add bundle URL` adds one"));
    }
    if mode.json {
        ui::json(&json!({ "bundles": described }))?;
    } else if !is_declared {
        say!("There is no bundle to update. `mnemo add bundle URL` adds one.");
    }
    if has_failed { Err(Exit::Reported.into()) } else { Ok(()) }
}

impl Update {
    fn fetch(scope: &Env, bundle: &Bundle) -> Result<Update> {
        crate::cli::bundles::announce(bundle);
        let latest = bundle.fetch_latest(scope)?;
        // The pinned commit may be gone from its server, and then all counts as new.
        let pinned = bundle.fetch_pinned(scope).unwrap_or_default();
        let files = changes(pinned.as_ref().map(|pinned| &*pinned.folder), &latest.folder);
        Ok(Update { bundle: bundle.clone(), latest, files })
    }

    fn moves_the_pin(&self) -> bool {
        self.bundle.commit.as_ref() != Some(&self.latest.commit)
    }

    fn apply<'a>(
        &mut self,
        [env, scope]: [&'a Env; 2],
        registry: &'a Registry,
        mode: Mode,
    ) -> Result<Option<Report<'a>>> {
        if !mode.json {
            self.show(mode);
        }
        if mode.dry_run {
            return Ok(None);
        } else if mode.may_ask() && self.moves_the_pin() {
            prompt::confirm(|| self.show_diffs())?;
        }
        self.latest.keep()?;
        self.bundle.allow(scope)?;
        let report = edit_and_refresh([env, scope], registry, mode, None, |file| {
            let declared = file.declarations(&self.bundle.name)?;
            for mut declaration in declared.into_iter().filter(|declared| *declared.kind == BUNDLE)
            {
                declaration.fields.insert("commit".into(), self.latest.commit.clone().into());
                file.declare(&declaration)?;
            }
            Ok(())
        })?;
        if !mode.json && (self.moves_the_pin() || report.plan.changes().next().is_some()) {
            say!();
            // The caller asks for the verdict, once the other bundles have had their turn.
            let _ = report.finish();
        }
        Ok(Some(report))
    }

    fn show(&self, mode: Mode) {
        let (name, latest) = (paint(BOLD, &self.bundle.name), &self.latest.commit);
        match &self.bundle.commit {
            Some(pinned) if pinned == latest => say!("{name} is up to date, at {latest:.12}."),
            Some(pinned) => say!("{name} moves from {pinned:.12} to {latest:.12}."),
            None => say!("{name} is pinned at {latest:.12}."),
        }
        for ChangedFile { path, state, .. } in &self.files {
            say!("  {state:8} {}", text::one_line(path));
        }
        if mode.dry_run || mode.verbose {
            self.show_diffs();
        }
    }

    fn show_diffs(&self) {
        for ChangedFile { path, diff, .. } in &self.files {
            say!("\n{}\n{}", paint(BOLD, text::one_line(path)), text::printable(diff.trim_end()));
        }
    }

    fn describe(&self, scope: &Env, report: Option<Report>) -> Value {
        let file = |file: &ChangedFile| json!({ "path": file.path, "state": file.state });
        json!({
            "name": self.bundle.name,
            "scope": if scope.checkout.is_some() { "project" } else { "user" },
            "from": self.bundle.commit,
            "to": self.latest.commit,
            "files": Value::from_iter(self.files.iter().map(file)),
            "sync": report.as_ref().map(Report::as_json),
        })
    }
}

fn changes(old: Option<&Path>, new: &Path) -> Vec<ChangedFile> {
    let mut paths = BTreeSet::new();
    for root in old.into_iter().chain([new]) {
        let files =
            WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        paths.extend(
            files.filter_map(|file| Some(fs::slashed(file.path().strip_prefix(root).ok()?))),
        );
    }
    let compare = |path: String| {
        let [before, after] = [old, Some(new)].map(|root| std::fs::read(root?.join(&path)).ok());
        let state = match (&before, &after) {
            _ if before == after => return None,
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        };
        let diff = match [before, after].map(|bytes| String::from_utf8(bytes.unwrap_or_default())) {
            [Ok(before), Ok(after)] => {
                let patience = std::time::Duration::from_secs(2);
                TextDiff::configure()
                    .timeout(patience)
                    .diff_lines(&before, &after)
                    .unified_diff()
                    .to_string()
            }
            _ => "It is no text.".into(),
        };
        Some(ChangedFile { path, state, diff })
    };
    paths.into_iter().filter_map(compare).collect()
}
