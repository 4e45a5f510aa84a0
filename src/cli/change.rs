//! The one way in which a command changes files: plan, show, ask, apply, report.

use anyhow::Result;

use super::mode::Mode;
use super::report::Report;
use super::{progress, prompt};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::wiring::plan::{self, Plan, Record, Request};
use crate::wiring::sync;

pub const READING: &str = "Reading your agents' files";

/// Every command that changes something takes this, even one that never asks, so that a script
/// need not know which do.
#[derive(clap::Args)]
pub struct Consent {
    /// Ask nothing
    #[arg(long, short, global = true)]
    pub yes: bool,
}

pub struct Change<'a> {
    pub env: &'a Env,
    pub registry: &'a Registry,
    pub mode: Mode,
    /// Ask before writing, if someone is there to answer.
    pub confirm: bool,
}

impl<'a> Change<'a> {
    /// The request is made again under the lock, since another run may have come first.
    pub fn run(&self, mut request: impl FnMut(&Record) -> Result<Request>) -> Result<Report<'a>> {
        let report = |plan| Report::new(self.env, self.registry, plan, self.mode);
        if self.mode.dry_run {
            return self.preview(&mut request);
        }
        if self.confirm && self.mode.may_ask() {
            let preview = self.preview(&mut request)?;
            if preview.plan.changes().next().is_some() {
                preview.print_summary();
                prompt::confirm(|| preview.print_diffs())?;
            }
        }
        let lock = progress::during("Waiting for another mnemo", || plan::lock(self.env))?;
        let mut plan = self.plan(&mut request)?;
        if plan.repair(self.env, &lock) {
            plan = self.plan(&mut request)?;
        }
        progress::during("Writing your agents' files", || {
            plan.apply(self.env, &lock)?;
            if plan.changes_personal_servers() {
                sync::everywhere(self.env, plan.record(), &lock)?;
            }
            anyhow::Ok(())
        })?;
        Ok(report(plan))
    }

    /// What `run` would do now.
    pub fn preview(
        &self,
        mut request: impl FnMut(&Record) -> Result<Request>,
    ) -> Result<Report<'a>> {
        Ok(Report::new(self.env, self.registry, self.plan(&mut request)?, self.mode))
    }

    /// For a request about what is installed. If nothing is, not even the data folder is made.
    pub fn revise(
        &self,
        mut request: impl FnMut(&Record) -> Result<Request>,
    ) -> Result<Report<'a>> {
        if !self.env.data_dir.exists() {
            let plan = self.plan(&mut request)?;
            if plan.steps.is_empty() {
                return Ok(Report::new(self.env, self.registry, plan, self.mode));
            }
        }
        self.run(request)
    }

    fn plan(&self, request: &mut impl FnMut(&Record) -> Result<Request>) -> Result<Plan> {
        progress::during(READING, || {
            let record = Record::load(self.env)?;
            let request = request(&record)?;
            Ok(Plan::new(record, request))
        })
    }
}
