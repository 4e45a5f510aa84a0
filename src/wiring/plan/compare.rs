//! Reading a step's file to find what is to happen to it. Nothing here writes.

use std::collections::HashMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use super::step::distinct;
use super::{Outcome, Refusal, SkipReason, Step};
use crate::base::fs;
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{self, Edited, Format, Item, Items, JsonExtension, UndoInfo};
use crate::package::placing::{Content, Piece};

impl Step {
    pub(super) fn evaluate(&mut self, undo: &UndoInfo) {
        self.before = None;
        self.after = None;
        self.undo = undo.clone();
        self.outcome = self.compare().unwrap_or_else(Outcome::Skipped);
    }

    fn compare(&mut self) -> Result<Outcome, Refusal> {
        let leaves = |project| !stays_in(project, &self.real);
        if self.pieces().filter_map(|piece| piece.within.as_deref()).any(leaves) {
            return Err(SkipReason::Outside.because("it leads outside the project or into .git"));
        }
        self.check_for_rivals()?;
        let content = self.pieces().next().map(|piece| piece.content.clone());
        match content {
            Some(Content::Item(format, _)) => self.compare_file(format)?,
            Some(Content::Link(target)) => self.compare_link(&target)?,
            Some(Content::Mirror(mirror)) => self.compare_mirror(&mirror),
            None => {}
        }
        let outcome = match (&self.before, &self.after) {
            (before, after) if before == after => return Ok(Outcome::Unchanged),
            (None, _) => Outcome::Created,
            (_, None) => Outcome::Removed,
            _ => Outcome::Updated,
        };
        if self.is_read_only() {
            Err(SkipReason::ReadOnly.because("it is read-only"))
        } else {
            Ok(outcome)
        }
    }

    /// Parts may share a file, and a setting or a list's element that both need, but no other place in it.
    fn check_for_rivals(&self) -> Result<(), Refusal> {
        let is_whole = |piece: &Piece| matches!(piece.item(), None | Some(Item::File { .. }));
        let wanted = || self.wanted.iter().map(|claim| &claim.piece);
        let all = || wanted().chain(&self.kept);
        let whole = Vec::from_iter(all().filter(|piece| is_whole(piece)));
        // Of the pieces with one place and content, two parts' are enough to find a rival for any.
        let mut by_slot: HashMap<_, Vec<&Piece>> = HashMap::new();
        for piece in all() {
            let in_slot = by_slot.entry(piece.item().map(Item::place)).or_default();
            let alike = || in_slot.iter().filter(|known| known.content == piece.content);
            if alike().count() < 2 && alike().all(|known| known.name != piece.name) {
                in_slot.push(piece);
            }
        }
        for piece in wanted() {
            let is_foreign = |other: &&Piece| other.name != piece.name;
            let is_shared = |other: &Piece| {
                matches!(piece.item(), Some(Item::Setting { .. } | Item::Element { .. }))
                    && piece.content == other.content
            };
            let rival = if is_whole(piece) {
                all().find(is_foreign)
            } else {
                let in_slot = by_slot.get(&piece.item().map(Item::place)).into_iter().flatten();
                let in_the_way = in_slot.filter(|other| !is_shared(other)).chain(&whole);
                in_the_way.copied().find(is_foreign)
            };
            if let Some(rival) = rival {
                let (one, other) = (&piece.name, &rival.name);
                let cause = format!("`{one}` and `{other}` both claim the same place in it");
                return Err(SkipReason::Contested.because(cause));
            }
        }
        Ok(())
    }

    fn compare_file(&mut self, format: Format) -> Result<(), Refusal> {
        let want = distinct(&self.wanted);
        let previous: Vec<Item> =
            self.previous.iter().filter_map(|claim| claim.piece.item().cloned()).collect();
        let whole = want.iter().any(|item| matches!(item, Item::File { .. }));
        let is_alike =
            |piece: &Piece| matches!(piece.content, Content::Item(its, _) if its == format);
        let mixed = !self.wanted.iter().all(|claim| is_alike(&claim.piece));
        if mixed || (whole && want.len() > 1) {
            return Err(SkipReason::NotOurs
                .because("a link makes it the same file as another that mnemo writes"));
        }
        if self.real.is_dir() || self.nearest_parent().is_some_and(Path::is_file) {
            let in_the_way = SkipReason::NotOurs.because("a file or folder of yours is in the way");
            return if want.is_empty() { Ok(()) } else { Err(in_the_way) };
        }
        let before =
            fs::read(&self.real, FILE_LIMIT).map_err(|error| SkipReason::Failed.because(error))?;
        let tests = Piece::tests(self.pieces());
        let items = Items { want: &want, previous: &previous, recogniser: &tests };
        // A power cut may leave a new generated file empty.
        let is_lost = before.as_deref() == Some(&[]) && !previous.is_empty() && self.is_generated();
        let content = if is_lost { None } else { before.as_deref() };
        let edited = edit::reconcile(format, content, items, &self.undo).or_else(|refusal| {
            self.as_json5(refusal, before.as_deref().unwrap_or_default(), items)
        })?;
        let found: HashMap<_, _> = want.iter().map(Item::place).zip(edited.found).collect();
        for claim in &mut self.wanted {
            claim.found = claim.piece.item().and_then(|item| found.get(&item.place()).copied());
        }
        self.after = match &before {
            Some(before) => self.sparing_the_users(before, edited.after)?,
            None => edited.after,
        };
        self.before = before;
        self.undo = edited.undo;
        self.shifts_others = edited.shifted;
        self.strays = edited.strays;
        self.undo.keep_only_for(want.iter().chain(self.kept.iter().filter_map(Piece::item)));
        if format == Format::Json {
            self.unreadable = self.beyond_the_agent();
        }
        Ok(())
    }

    /// Goes by the mode, since root may write what its owner has protected, and by trying, since a
    /// rename would replace another user's file all the same.
    fn is_read_only(&self) -> bool {
        let protected =
            |path: &Path| path.metadata().is_ok_and(|metadata| metadata.permissions().readonly());
        let denied = |path: &Path| {
            let opened = File::options().append(true).open(path);
            opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        };
        // Windows sets that flag on ordinary folders.
        (self.link_target().is_none() && (protected(&self.real) || denied(&self.real)))
            || (cfg!(unix) && self.nearest_parent().is_some_and(protected))
    }

    /// The closest path above this one that exists.
    fn nearest_parent(&self) -> Option<&Path> {
        self.real.ancestors().skip(1).find(|folder| folder.exists())
    }

    /// Where the agent reads JSON5, a file that is no JSON need not be broken. It is fine if it needs no edit.
    fn as_json5(&self, refusal: Refusal, bytes: &[u8], items: Items) -> Result<Edited, Refusal> {
        let mut traits = self.pieces().filter_map(|piece| piece.traits.as_ref());
        let reads_json5 = traits.any(|traits| traits.accepts.contains(&JsonExtension::Json5));
        if !reads_json5 || edit::keys(Format::Json, bytes).err().as_ref() != Some(&refusal) {
            return Err(refusal);
        }
        let json = edit::json5_as_json(bytes);
        match edit::reconcile(Format::Json, Some(&json), items, &self.undo) {
            Ok(edited) if edited.after == Some(json) => {
                Ok(Edited { after: Some(bytes.into()), ..edited })
            }
            _ => {
                let cause =
                    format!("it may be JSON5, which mnemo does not edit ({})", refusal.cause);
                Err(Refusal { kind: SkipReason::Unsupported, cause, ..refusal })
            }
        }
    }

    fn beyond_the_agent(&self) -> Vec<(Option<usize>, String)> {
        let traits = self.wanted.iter().find_map(|claim| claim.piece.traits.as_ref());
        let (Some(traits), Some(bytes)) = (traits, &self.after) else { return Vec::new() };
        let accepts = |extension: &JsonExtension| traits.accepts.contains(extension);
        let refused = edit::extensions(bytes)
            .into_iter()
            .filter(|(extension, _)| !accepts(extension) && !accepts(&JsonExtension::Json5));
        let mut faults: Vec<_> =
            refused.map(|(extension, line)| (Some(line), describe(extension).to_owned())).collect();
        if !traits.top_level_keys.is_empty() {
            let mut keys = edit::keys(Format::Json, bytes).unwrap_or_default();
            keys.retain(|key| !traits.top_level_keys.contains(key));
            faults.extend(keys.iter().map(|key| (None, format!("the top-level key `{key}`"))));
        }
        faults
    }
}

fn describe(extension: JsonExtension) -> &'static str {
    match extension {
        JsonExtension::Comments => "a comment",
        JsonExtension::TrailingCommas => "a trailing comma",
        JsonExtension::Bom => "a byte order mark",
        JsonExtension::Empty => "no content",
        JsonExtension::Json5 => "JSON5",
    }
}

fn stays_in(project: &Path, real: &Path) -> bool {
    real.strip_prefix(project)
        .is_ok_and(|rest| !rest.iter().any(|part| part.eq_ignore_ascii_case(".git")))
}
