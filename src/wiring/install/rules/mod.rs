//! What `init` puts into a project, and `deinit` takes out.

mod imports;
mod placement;
mod projections;
mod removal;

use std::path::{Path, PathBuf};

use super::Wiring;
use crate::agent::spec::{AgentSpec, Registry, Rule};
use crate::base::env::Env;
use crate::base::fs;
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{Item, Signature};
use crate::package::placing::{Choices, Piece, Surface};
use crate::project::vcs::git;
use crate::project::{MARKER, Marker, Place};
use crate::wiring::plan::{Goal, Install, Owner, Record, Scope};

pub struct Rules<'a> {
    pub env: &'a Env,
    pub registry: &'a Registry,
    pub record: &'a Record,
    pub place: &'a Place,
    pub marker: &'a Marker,
    /// The block to show in the projections, for a plan that will not be applied.
    pub preview: Option<&'a str>,
}

impl Rules<'_> {
    pub fn goal(&self) -> Goal {
        let (mut notes, mut sweep) = (Vec::new(), Vec::new());
        let mut pieces = Vec::from_iter(self.marker_ignore());
        pieces.push(self.marker_piece());
        if !self.marker.no_rules {
            let protocol = self.protocol(&mut notes).into_iter();
            pieces
                .extend(protocol.map(|piece| Piece { inherited: self.inherits(&piece), ..piece }));
            sweep.extend(self.agents().flat_map(|spec| self.leftovers(spec)));
        }
        pieces.extend(self.projections(&mut notes));
        for link in pieces.iter().filter(|piece| is_link_as_text(&piece.path)) {
            let file = self.env.show(&link.path);
            notes.push(format!(
                "{file} is a link that git checked out as text, so it is left as it is."
            ));
        }
        pieces.retain(|piece| !self.is_untouchable(piece));
        sweep.retain(|piece| !self.is_untouchable(piece));
        let frozen = self.recorded().filter(|piece| self.is_untouchable(piece)).cloned().collect();
        Goal { sweep, frozen, notes, ..Goal::new(self.install(pieces)) }
    }

    /// For `context --write`: only the marker and the projections are touched.
    pub fn projection_goal(&self) -> Goal {
        let mut notes = Vec::new();
        let mut pieces = vec![self.marker_piece()];
        pieces.extend(self.projections(&mut notes));
        let others = self.recorded().filter(|old| !pieces.iter().any(|new| new.is_like(old)));
        let frozen = others.cloned().collect();
        Goal { frozen, notes, ..Goal::new(self.install(pieces)) }
    }

    /// A tracked file is left as it is under `--private`, and a tracked projection or link always.
    fn is_untouchable(&self, piece: &Piece) -> bool {
        let only_if_untracked = self.marker.private || piece.surface == Surface::Projection;
        (only_if_untracked && self.place.tracks(&piece.path)) || is_link_as_text(&piece.path)
    }

    /// Whether a teammate committed it before `init` came to it here.
    fn inherits(&self, piece: &Piece) -> bool {
        if let Some(known) = self.recorded().find(|known| known.is_like(piece)) {
            return known.inherited;
        }
        let unrecorded_init = || {
            !self.knows_rules()
                && self.place.marker_path().exists()
                && !self.place.marker_is_tracked()
        };
        piece.is_present() && self.place.tracks(&piece.path) && !unrecorded_init()
    }

    fn owner(&self) -> Owner {
        let scope = Scope::Rules { root: self.place.root.clone(), tree: self.place.tree.clone() };
        Owner { scope, agent: None, variables: Default::default() }
    }

    fn recorded(&self) -> impl Iterator<Item = &Piece> {
        self.record.pieces_of(&self.owner()).iter()
    }

    fn knows_rules(&self) -> bool {
        let mut pieces =
            self.record.checkouts(&self.place.root).flat_map(|install| &install.pieces);
        pieces.any(|piece| piece.surface == Surface::Rules)
    }

    fn install(&self, pieces: Vec<Piece>) -> Install {
        let project = Some(self.marker.id.to_string());
        Install { project, pieces, ..Install::new(self.owner(), Choices::default()) }
    }

    fn agents(&self) -> impl Iterator<Item = &AgentSpec> {
        self.marker.agents.iter().filter_map(|id| self.registry.named(id))
    }

    fn path(&self, file: &str) -> PathBuf {
        self.place.tree.join(file)
    }

    fn leftovers(&self, spec: &AgentSpec) -> Vec<Piece> {
        Wiring::new(self.env, spec, self.owner().scope).leftovers()
    }

    /// A marker that already says the right thing keeps its bytes.
    fn marker_piece(&self) -> Piece {
        let path = self.place.marker_path();
        let text = match String::from_utf8(fs::read_or_empty(&path, FILE_LIMIT)) {
            Ok(text) if self.place.readable_marker().as_ref() == Some(self.marker) => text,
            _ => self.marker.render(),
        };
        Piece::new(path, Surface::Marker, Item::File { text, signature: Signature::Place })
    }

    fn marker_ignore(&self) -> Option<Piece> {
        if !self.place.marker_is_in_checkout() {
            None
        } else if self.marker.private || is_link_as_text(&self.place.root.join(".gitignore")) {
            self.exclusion(MARKER)
        } else {
            Some(ignore_line(&self.place.root, ".gitignore", MARKER))
        }
    }

    /// A line in the ignore list that all worktrees share and no commit holds.
    fn exclusion(&self, line: &str) -> Option<Piece> {
        Some(ignore_line(self.place.git_dir.as_ref()?, "info/exclude", line))
    }

    /// git knows a file by its real path, also in a linked folder.
    fn hiding(&self, rule: &Rule) -> Option<Piece> {
        let real = fs::resolve(&self.path(&rule.file)).ok()?;
        self.exclusion(&git::ignore_pattern(real.strip_prefix(&self.place.tree).ok()?))
    }
}

fn is_link_as_text(path: &Path) -> bool {
    git::is_link_as_text(&fs::real(path))
}

fn ignore_line(folder: &Path, file: &str, line: &str) -> Piece {
    let item = Item::Line { text: line.into() };
    Piece::new(folder.join(file), Surface::Ignore, item).inside(Some(folder))
}
