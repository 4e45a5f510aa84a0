//! A step whose place is a link to a folder, or a copy of one.

use std::io;
use std::path::{Path, PathBuf};

use super::{Condition, Refusal, SkipReason, Step};
use crate::base::fs;
use crate::package::placing::{Content, Mirror, Piece};

impl Step {
    pub(super) fn compare_link(&mut self, target: &Path) -> Result<(), Refusal> {
        let leads_there = fs::resolve(&self.real).ok() == fs::resolve(target).ok();
        let link = std::fs::read_link(&self.real).ok();
        // A link that we made for an earlier target, such as one in a home folder that has moved.
        let made_it = |piece: &Piece| matches!(&piece.content, Content::Link(old) if Some(old) == link.as_ref());
        let is_outdated = !leads_there && self.previous.iter().any(|claim| made_it(&claim.piece));
        let is_wanted = !self.wanted.is_empty();
        let is_misspelt = leads_there && self.is_misspelt(link.as_deref());
        let is_taken = !leads_there && !is_outdated && (link.is_some() || self.real.exists());
        if is_wanted && is_taken {
            return Err(SkipReason::NotOurs.because("a file or folder of yours is in the way"));
        }
        for claim in &mut self.wanted {
            claim.found = Some(match (leads_there, is_outdated) {
                _ if is_misspelt => Condition::Stale,
                (true, _) => Condition::Current,
                (_, true) => Condition::Stale,
                _ => Condition::Missing,
            });
        }
        // If the folders above are links to one another, the path is the skill itself.
        let is_the_target =
            || fs::Resolver::default().resolve_folder_of(target).as_ref() == Some(&self.real);
        if !is_taken && (!leads_there || (link.is_some() && !self.is_source && !is_the_target())) {
            self.before =
                link.map(|old| link_line(if is_outdated || is_misspelt { &old } else { target }));
            self.after = if is_wanted {
                Some(link_line(&if is_misspelt { self.spelt(target) } else { target.into() }))
            } else {
                None
            };
        }
        Ok(())
    }

    pub(super) fn compare_mirror(&mut self, mirror: &Mirror) {
        let link = std::fs::read_link(&self.real).ok();
        let exists = self.real.symlink_metadata().is_ok();
        let digest = if link.is_none() && exists { self.digest_of_spare_copy() } else { None };
        let may_be_relative = self.pieces_and_kept().any(|piece| piece.is_relative);
        // Where no link could be made, a copy stands in its place.
        let copied =
            || fs::Tree::read(&mirror.source).ok().map(|tree| tree.digest(&mirror.changes));
        let own_digest = mirror.digest.clone().or_else(|| digest.as_ref().and_then(|_| copied()));
        let mirror = &Mirror { digest: own_digest, ..mirror.clone() };
        let stands_there = |mirror: &&Mirror| match &link {
            Some(target) => {
                *target == mirror.source
                    || (may_be_relative && *target == self.way_to(&mirror.source))
            }
            None => digest.is_some() && digest == mirror.digest,
        };
        // A folder where we made a link is the user's, whatever it holds.
        let was_made = |mirror: &&Mirror| (mirror.as_copy || link.is_some()) && !self.is_source;
        let recorded = self.previous.iter().map(|claim| &claim.piece).chain(&self.kept);
        let ours = recorded.filter_map(Piece::mirror).filter(was_made).find(stands_there).cloned();
        let line = |mirror: &Mirror, is_copy: bool| match &mirror.digest {
            Some(digest) if is_copy => {
                format!("copy of {} ({digest:.8})\n", mirror.source.display()).into_bytes()
            }
            _ => link_line(&mirror.source),
        };
        let before = ours.as_ref().map(|ours| line(ours, link.is_none()));
        let condition = match ours {
            None if exists => Condition::Yours,
            None => Condition::Missing,
            Some(_) if self.is_misspelt(link.as_deref()) && !mirror.as_copy => Condition::Stale,
            Some(_) if stands_there(&mirror) && (link.is_none() || !mirror.as_copy) => {
                Condition::Current
            }
            Some(_) => Condition::Stale,
        };
        self.before = before;
        self.after = match condition {
            _ if self.wanted.is_empty() => None,
            Condition::Yours | Condition::Current => self.before.clone(),
            _ if mirror.as_copy => Some(line(mirror, true)),
            _ => Some(link_line(&self.spelt(&mirror.source))),
        };
        for claim in &mut self.wanted {
            claim.found = Some(condition);
        }
        if condition == Condition::Current && link.is_none() {
            self.note_copy();
        }
    }

    /// Of the folder in this place, if it can be a copy of ours. With its source gone it is the only
    /// one left, and may well be the source itself, moved here.
    fn digest_of_spare_copy(&self) -> Option<String> {
        let is_elsewhere = |source: &PathBuf| {
            source.join("SKILL.md").is_file()
                && !fs::is_same_folder(source, &self.real)
                && !fs::real(&source.join("SKILL.md")).starts_with(&self.real)
        };
        let mut mirrors = self.pieces_and_kept().filter_map(Piece::mirror);
        let is_spare = |mirror: &Mirror| {
            is_elsewhere(&mirror.source) || (mirror.goes_with_source && has_gone(mirror))
        };
        if !mirrors.any(is_spare) || !fs::is_plain_copy(&self.real) {
            return None;
        }
        let tree = if self.pieces().any(|piece| piece.within.is_some()) {
            fs::Tree::in_repository(&self.real, &|_| true)
        } else {
            fs::Tree::read(&self.real)
        };
        tree.ok().map(|tree| tree.digest(&fs::Changes::new()))
    }

    /// Whether a copy is to go whose followed source has gone.
    pub(super) fn is_the_last_copy(&self) -> bool {
        let is_orphan = |mirror: &Mirror| mirror.as_copy && has_gone(mirror);
        self.outcome.is_change()
            && !self.real.is_symlink()
            && self.real.is_dir()
            && self.pieces().filter_map(Piece::mirror).any(is_orphan)
    }

    /// What a new link to this folder says.
    fn spelt(&self, target: &Path) -> PathBuf {
        if self.wanted.iter().any(|claim| claim.piece.is_relative) {
            self.way_to(target)
        } else {
            target.into()
        }
    }

    fn way_to(&self, target: &Path) -> PathBuf {
        let real =
            fs::Resolver::default().resolve_folder_of(target).unwrap_or_else(|| target.into());
        fs::relative(self.real.parent().unwrap_or(&self.real), &real)
    }

    /// Whether a link names this machine's folders where it must not.
    fn is_misspelt(&self, link: Option<&Path>) -> bool {
        link.is_some_and(Path::is_absolute)
            && self.wanted.iter().any(|claim| claim.piece.is_relative)
    }

    /// Has the record say that the place holds a copy, even where a link was wanted.
    fn note_copy(&mut self) {
        for claim in &mut self.wanted {
            if let Content::Mirror(mirror) = &mut claim.piece.content {
                mirror.as_copy = true;
                if mirror.digest.is_none()
                    && let Ok(tree) = fs::Tree::read(&mirror.source)
                {
                    mirror.copy(&tree, mirror.changes.clone());
                }
            }
        }
    }

    pub(super) fn write_folder(&mut self, source: &Path) -> io::Result<()> {
        match (&self.before, self.real.is_symlink()) {
            (None, _) => {}
            (Some(_), true) => fs::remove_link(&self.real)?,
            (Some(_), false) => fs::remove_tree(&self.real)?,
        }
        let mirror = self.pieces().next().and_then(Piece::mirror).cloned();
        match mirror {
            _ if self.after.is_none() => Ok(()),
            Some(mirror) if mirror.as_copy => {
                fs::copy_files(source, &mirror.files, &self.real, &mirror.changes)
            }
            // Windows lets only some users make links.
            Some(mirror) if fs::link_folder(&self.spelt(source), &self.real).is_err() => {
                self.note_copy();
                fs::copy_tree(source, &self.real, &mirror.changes)
            }
            Some(_) => Ok(()),
            None => fs::link_folder(&self.spelt(source), &self.real),
        }
    }
}

/// git leaves a folder behind that holds files which it ignores.
fn has_gone(mirror: &Mirror) -> bool {
    mirror.source.join("SKILL.md").symlink_metadata().is_err()
}

fn link_line(target: &Path) -> Vec<u8> {
    format!("link to {}\n", target.display()).into_bytes()
}
