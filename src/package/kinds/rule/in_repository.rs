//! How a repository's rule reaches an agent that would not read it. mnemo's hooks come first, since they
//! work from any folder and wait for no trust dialog.

use std::path::{Path, PathBuf};

use super::repository_files::read_in;
use super::{HOOK_LIMIT, RULE, Rule, as_file, in_own_form, text};
use crate::agent::spec::{Limit, Moment};
use crate::base::checkout::Checkout;
use crate::base::problem::Problem;
use crate::base::{fs, text::first_bytes};
use crate::edit::{Item, KnownBy};
use crate::package::kinds::expansions::without_outside_files;
use crate::package::kinds::hook;
use crate::package::part::{Part, Placement};
use crate::package::placing::{Piece, Target, Told, texts};
use crate::package::served::{ScopedRule, Served};
use crate::project::vcs::git;

/// Of one rule, in an agent that takes a hook's reply of any length.
const UNCAPPED_LIMIT: usize = 32_000;
/// A session's start and its first prompt each bring some.
const REPLIES: usize = 2;

/// What an agent knows from the rules that it reads by itself.
pub fn told_by<'p>(parts: impl Iterator<Item = &'p Part>) -> Told {
    let told = Told::default();
    parts.filter_map(Part::body_as::<Rule>).for_each(|rule| rule.note_in(&told));
    told
}

/// What always applies is placed first, and a file before those that it imports. A bundle's come last,
/// so that the others are the same where it is not fetched.
pub fn placing_order(part: &Part) -> impl Ord + use<> {
    part.body_as::<Rule>().map(|rule| {
        (
            part.origin.bundle().is_some(),
            !rule.scope().is_empty(),
            std::cmp::Reverse(rule.passages.len()),
        )
    })
}

pub(super) fn place(
    rule: &Rule,
    target: &Target,
    checkout: &Checkout,
    told: &Told,
) -> Result<Placement, Problem> {
    let is_loaded =
        |file: &Option<PathBuf>| file.as_ref().is_some_and(|file| target.loaded.contains(file));
    let news = Vec::from_iter(rule.passages.iter().map(|passage| text::Passage {
        file: None,
        text: if is_loaded(&passage.file) {
            String::new()
        } else {
            told.news(&rule.scope(), &passage.text)
        },
    }));
    let text = text::join(news.iter());
    let Some(file) =
        rule.passages.first().and_then(|first| first.file.as_ref()).filter(|_| !text.is_empty())
    else {
        return Ok(Placement::default());
    };
    let delivery =
        Delivery { rule, target, checkout, told, file, news: &news, text: &text, is_native: false };
    let placement = match delivery.room_in_hooks() {
        Ok(room) if text.len() <= room => delivery.through_hooks(text.clone()),
        room => match delivery.as_own_file().or_else(|| delivery.listed()) {
            Some(placement) => placement,
            None => delivery.cut_to(room?),
        },
    };
    rule.note_in(told);
    Ok(placement)
}

/// An agent reads a subfolder's instructions only below and above the folder in which it was started.
pub(super) fn beside_original(
    rule: &Rule,
    target: &Target,
    checkout: &Checkout,
) -> Option<Vec<Piece>> {
    let (file, text) = (rule.passages.first()?.file.as_ref()?, text::join(rule.passages.iter()));
    rule.folder.as_ref()?;
    let told = &Told::default();
    let delivery =
        Delivery { rule, target, checkout, told, file, news: &[], text: &text, is_native: true };
    let room = delivery.room_in_hooks().ok()?;
    Some(
        if text.len() <= room {
            delivery.through_hooks(text.clone())
        } else {
            delivery.cut_to(room)
        }
        .pieces,
    )
}

impl Rule {
    fn note_in(&self, told: &Told) {
        self.passages.iter().for_each(|passage| told.note(&self.scope(), &passage.text));
    }
}

struct Delivery<'a> {
    rule: &'a Rule,
    target: &'a Target<'a>,
    checkout: &'a Checkout,
    told: &'a Told,
    file: &'a Path,
    /// What the agent lacks of each passage, and all that together.
    news: &'a [text::Passage],
    text: &'a str,
    /// The agent reads the original, wherever it looks for such files.
    is_native: bool,
}

impl Delivery<'_> {
    fn is_for_all_files(&self) -> bool {
        self.rule.scope().is_empty()
    }

    /// In bytes.
    fn room_in_hooks(&self) -> Result<usize, Problem> {
        let hooks = hook::serving(self.target)?;
        let moments: &[Moment] = if self.is_for_all_files() {
            &[Moment::SessionStart, Moment::Prompt]
        } else {
            &[Moment::AfterTool]
        };
        if !moments.iter().any(|moment| hooks.can_speak_at(*moment)) {
            return Err(Problem::new("it has no hook that could give this to its model", ""));
        }
        let room = match hooks.limit {
            Some(Limit::Bytes(most) | Limit::Characters(most)) => HOOK_LIMIT.min(most * 9 / 10),
            None => UNCAPPED_LIMIT,
        };
        let used = if self.is_for_all_files() { self.told.through_hooks() } else { 0 };
        Ok(room.min((REPLIES * room).saturating_sub(used)))
    }

    fn through_hooks(&self, text: String) -> Placement {
        let Delivery { rule, target, .. } = *self;
        let table = if self.is_for_all_files() { "instructions" } else { "rules" };
        if self.is_for_all_files() {
            self.told.add_through_hooks(text.len());
        }
        let is_read_there = |folder: &String| {
            let read =
                read_in(target, &self.checkout.root.join(folder), &target.agent.project.reads);
            read.iter().any(|file| target.env.real(file) == self.file)
        };
        let served = ScopedRule {
            paths: rule.paths.clone(),
            text,
            file: self.checkout.relative(self.file),
            folder: rule.folder.clone(),
            is_read_from_within: self.is_native || rule.folder.as_ref().is_some_and(is_read_there),
            is_read_from_above: self.is_native,
        };
        Served::pieces(target.env, target.agent.hook_id(), [table, target.name], &served).into()
    }

    fn cut_to(&self, room: usize) -> Placement {
        let start = first_bytes(self.text, room);
        let start = start.rsplit_once("\n\n").map_or("", |(whole, _)| whole);
        let file = self.checkout.relative(self.file).unwrap_or_else(|| fs::slashed(self.file));
        let text =
            format!("{start}\n\n[This goes on. Read {file} for the rest before you work here.]");
        let loss = "what is too long for its hooks, which its model is asked to read in the file";
        Placement { losses: vec![loss.into()], ..self.through_hooks(text.trim_start().into()) }
    }

    /// In the agent's folder of rules, which hides no other file.
    fn as_own_file(&self) -> Option<Placement> {
        let (target, instructions) = (self.target, self.target.spec.instructions.as_ref()?);
        let mut borrowed = instructions.reads.iter().filter_map(|folder| target.path(folder));
        if borrowed.any(|folder| target.sections.iter().any(|file| file.starts_with(&folder))) {
            return Some(Placement::default());
        }
        let text = without_outside_files(target.env, self.text);
        let placement = if self.is_for_all_files() {
            as_file(target, instructions, &text).into()
        } else {
            let below = self
                .rule
                .folder
                .iter()
                .map(|folder| format!("{}/**", glob::Pattern::escape(folder)));
            let paths = Vec::from_iter(self.rule.paths.iter().cloned().chain(below));
            in_own_form(target, instructions.scoped.as_ref()?, &paths, &text)
        };
        if placement.pieces.is_empty() { None } else { Some(placement) }
    }

    /// Has the agent's own setting name the original.
    fn listed(&self) -> Option<Placement> {
        let Delivery { rule, target, checkout, .. } = *self;
        let instructions = target.spec.instructions.as_ref()?;
        let list = instructions.list.as_ref()?;
        let config = target.config_path(&list.file, &list.key)?;
        let is_all_new =
            self.news[0].text == rule.passages[0].text && !self.news[0].text.trim().is_empty();
        let has_room = target.seen.value(&config, &list.key).is_none_or(|value| value.is_array());
        let may_change = target.env.is_sharing() || !git::is_tracked(&fs::real(&config));
        if !(is_all_new && has_room && may_change && rule.paths.is_empty()) || rule.is_on_request {
            return None;
        }
        let folder = checkout.root.join(rule.folder.as_deref().unwrap_or_default());
        // A bundle's original is not among the repository's files.
        let copy = target
            .origin
            .bundle()
            .map(|bundle| format!(".agents/bundles/{bundle}/{}.md", target.name));
        let name =
            copy.clone().or_else(|| Some(fs::slashed(self.file.strip_prefix(&folder).ok()?)))?;
        let would_be_read = if list.has_paths {
            rule.folder.is_none()
        } else {
            let is_hidden = target.agent.project.first_only
                && !read_in(target, &folder, &target.agent.project.reads).is_empty();
            !name.contains('/')
                && !is_hidden
                && (rule.folder.is_none() || !instructions.in_subfolders.is_empty())
        };
        if !would_be_read {
            return None;
        }
        let item = Item::Element {
            path: list.key.clone(),
            value: name.into(),
            identity: KnownBy::Equal,
            group: None,
        };
        let mut placement =
            Placement::from(vec![target.config_piece(RULE.surface, &list.file, item)?]);
        if let Some(copy) = copy {
            let text = texts::markdown(without_outside_files(target.env, self.text));
            placement.pieces.insert(0, target.text_piece(RULE.surface, &copy, text)?);
        } else if !instructions.imports && !text::join(self.news[1..].iter()).is_empty() {
            placement.losses.push("what it imports".into());
        }
        Some(placement)
    }
}
