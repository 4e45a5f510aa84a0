//! A few words about each agent, within a screen however many there are.

use super::Report;
use crate::base::text;
use crate::cli::ui::{self, DIM, hang, paint};
use crate::wiring::plan::Goal;

const MOST_ROWS: usize = 8;
const NARROWEST_TITLE: usize = 16;

impl Report<'_> {
    /// A row for each. Of many agents, those with the same words share one, and the last are only counted.
    pub(super) fn agent_rows(&self, rows: Vec<(&Goal, String)>) -> Vec<String> {
        let rows = Vec::from_iter(rows.into_iter().map(|(goal, words)| (self.title(goal), words)));
        if self.mode.verbose || rows.len() <= MOST_ROWS {
            let titles = rows.iter().map(|(agent, _)| agent.chars().count());
            let width = titles.fold(NARROWEST_TITLE, usize::max);
            return rows
                .iter()
                .map(|(agent, words)| hang(&format!("  {agent:<width$} "), words))
                .collect();
        }
        let mut groups = text::grouped(rows.into_iter().map(|(agent, words)| (words, agent)));
        groups.sort_by_key(|(_, agents)| std::cmp::Reverse(agents.len()));
        let rest = groups.split_off(groups.len().min(MOST_ROWS));
        let row = |(words, agents): &(String, Vec<String>)| {
            ui::wrap(ui::width(), "  ", "    ", &format!("{}: {words}", agents.join(", ")))
        };
        let mut lines = Vec::from_iter(groups.iter().map(row));
        if !rest.is_empty() {
            let count = rest.iter().map(|(_, agents)| agents.len()).sum();
            let more = text::count(count, "more agent", "more agents");
            lines.push(paint(DIM, format!("  and {more} (--verbose lists them)")));
        }
        lines
    }
}
