use anyhow::Result;
use textwrap::core::display_width;

use super::arguments::Filters;
use super::display;
use super::project_store::Common;
use crate::base::env::Env;
use crate::base::text;
use crate::cli::ui::{self, ACCENT, DIM, WARN, paint};
use crate::memory::{Memory, ProjectMemory, Standing};

/// From this many columns on, there is room to wrap a title under its own start.
const ROOMY: usize = 60;

/// List memories, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo list --type decision --limit 5")]
pub struct Args {
    /// Show at most this many
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: usize,
    /// List what `mnemo restore` can bring back: forgotten memories, and shared ones whose file went
    #[arg(long)]
    forgotten: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let filter = args.filters.into_filter(env);
    let project = args.common.open_for(env, &filter)?;
    let list = if args.forgotten { ProjectMemory::forgotten } else { ProjectMemory::list };
    let mut memories = list(&project, &filter, args.limit.saturating_add(1))?;
    let more = memories.len() > args.limit;
    memories.truncate(args.limit);
    if args.common.json {
        return display::say_json(&memories);
    }
    let width = memories.iter().map(|memory| memory.id.to_string().len() + 1).max().unwrap_or(0);
    memories.iter().for_each(|memory| say_row(memory, width));
    if more {
        remark!("There are more; raise --limit to see them.");
    } else if args.forgotten {
        let hint = "`mnemo restore ID` brings one back.";
        remark!("{}", if memories.is_empty() { "No forgotten memory to list." } else { hint });
    } else if project.count()? == 0 && !project.forgotten(&filter, 1)?.is_empty() {
        remark!("No memories to list. `mnemo list --forgotten` shows those that can be restored.");
    } else if project.count()? == 0 {
        remark!("No memories to list. Add one with `mnemo save TITLE CONTENT`.");
    } else if memories.is_empty() {
        remark!("No memory passes these filters. Leave one out to see more.");
    }
    Ok(())
}

/// One line if it fits, as it always does in a pipe. `width` is that of the longest number.
fn say_row(memory: &Memory, width: usize) {
    let id = format!("{:>width$}", format!("#{}", memory.id));
    let lead = format!("{}  {}  ", paint(ACCENT, id), paint(DIM, memory.updated_at.date()));
    let plain = Memory { standing: Standing::default(), ..memory.clone() };
    let labels = text::one_line(&format!("({}) by {}", plain.labels(), memory.origin.agent));
    let columns = ui::columns().unwrap_or(usize::MAX);
    let indent = " ".repeat(if columns < ROOMY { width + 2 } else { display_width(&lead) });
    let title = ui::flow(&lead, &indent, &text::one_line(&memory.title));
    let used = title.lines().last().map_or(0, display_width);
    if used + 1 + display_width(&labels) <= columns {
        say!("{title} {}", paint(DIM, labels));
    } else {
        say!("{title}\n{}", paint(DIM, ui::flow(&indent, &indent, &labels)));
    }
    for warning in memory.standing.warnings() {
        say!("{}", paint(WARN, ui::flow(&indent, &indent, &warning)));
    }
}
