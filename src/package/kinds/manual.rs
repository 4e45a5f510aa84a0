//! Skills that only the user can start. They never go into the shared folder, whose other readers may
//! ignore the mark.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::spec::{Object, leaves, template};
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::edit::config_file::value_in;
use crate::package::part::Placement;
use crate::package::placing::{Piece, Surface, Target};
use crate::package::prompt_file::PromptFile;

/// Claude Code's mark, which `addons.toml` understands in any skill.
pub const FLAG: &str = "disable-model-invocation";
const LOSS: &str = "being only yours to start";

/// The folder of skills that is this agent's alone.
pub fn own_folder(target: &Target) -> Option<PathBuf> {
    let skills = target.spec.skill.as_ref()?;
    [&skills.own, &skills.copy, &skills.link]
        .into_iter()
        .flatten()
        .find_map(|folder| target.path(folder))
}

pub fn is_kept(target: &Target) -> bool {
    target.spec.skill.as_ref().is_some_and(|skills| skills.manual.is_some())
}

/// Nothing if the agent keeps the mark. Otherwise it gets the part only if the user allows that.
pub fn losses(target: &Target, cause: &str) -> Result<Vec<String>, Problem> {
    if is_kept(target) { Ok(Vec::new()) } else { target.weakened(cause, LOSS) }
}

/// Whether front matter with these fields keeps the agent's model from starting a skill.
pub fn heeds(target: &Target, fields: &Object) -> bool {
    let manual = target.spec.skill.as_ref().and_then(|skills| skills.manual.as_ref());
    manual.is_some_and(|manual| {
        manual.file.is_none()
            && manual.fields.iter().all(|(name, mark)| fields.get(name) == Some(mark))
    })
}

/// The mark that every manual skill gets from mnemo, whichever agent it is for.
pub fn usual_mark() -> Object {
    Object::from_iter([(FLAG.into(), true.into())])
}

/// For an agent that sees these skills in another's folder and ignores their mark.
pub fn hide(target: &Target, names: &[String], placement: &mut Placement) {
    match names.iter().map(|name| denial(target, name)).collect::<Option<Vec<_>>>() {
        Some(rules) => placement.pieces.extend(rules),
        None => {
            placement.losses.retain(|loss| loss != LOSS);
            let cause = "since the agent sees it in another's folder and ignores its mark";
            placement.losses.push(format!("{LOSS}, {cause}"));
        }
    }
}

fn denial(target: &Target, name: &str) -> Option<Piece> {
    let table = target.spec.skill.as_ref()?.denied_in.as_ref()?;
    let file = target.config_path(&table.file, &table.key)?;
    // A word such as `allow` may stand in a table's place, and leaves no room for a rule.
    let is_word = |depth| {
        target.seen.value(&file, &table.key[..depth]).is_some_and(|value| !value.is_object())
    };
    if (1..=table.key.len()).any(is_word) {
        return None;
    }
    let path = [&table.key[..], &[name.into()]].concat();
    target.config_piece(Surface::Skill, &table.file, Item::Pair { path, value: "deny".into() })
}

/// The fields of `SKILL.md` that mark it.
pub fn front_matter(target: &Target) -> Object {
    let mut fields = usual_mark();
    let manual = target.spec.skill.iter().flat_map(|skills| &skills.manual);
    fields.extend(
        manual.filter(|manual| manual.file.is_none()).flat_map(|manual| manual.fields.clone()),
    );
    fields
}

/// The further file that marks it, if the agent needs one. It keeps what the `skill` has there.
pub fn file(target: &Target, skill: Option<&Path>) -> Option<(PathBuf, String)> {
    let manual = target.spec.skill.as_ref()?.manual.as_ref()?;
    let file = manual.file.as_ref()?;
    let original = skill.map(|skill| skill.join(file)).filter(|path| target.env.may_read(path));
    let earlier = original.and_then(|path| value_in(&path, &[]));
    let mut fields = earlier.and_then(|value| value.as_object().cloned()).unwrap_or_default();
    template::merge(&mut fields, manual.fields.clone());
    Some((file.into(), yaml(&fields, "")))
}

fn yaml(fields: &Object, indent: &str) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Object(inner) if !inner.is_empty() => {
            format!("{indent}{name}:\n{}", yaml(inner, &format!("{indent}  ")))
        }
        _ => format!("{indent}{name}: {value}\n"),
    };
    fields.iter().map(line).collect()
}

/// Whether one of the agent's own skills has the agent's own mark.
pub fn is_marked(target: &Target, skill: &Path) -> bool {
    let Some(manual) = target.spec.skill.as_ref().and_then(|skills| skills.manual.as_ref()) else {
        return false;
    };
    let fields = match &manual.file {
        Some(file) => value_in(&skill.join(file), &[]),
        // The skill's own reading sees the usual mark, and reports what cannot be read.
        None if manual.fields.contains_key(FLAG) => None,
        None => PromptFile::read(&skill.join("SKILL.md"), "").ok().map(|file| file.fields.into()),
    };
    let has = |(path, mark): &(Vec<String>, Value)| {
        fields.as_ref().and_then(|fields| path.iter().try_fold(fields, |value, key| value.get(key)))
            == Some(mark)
    };
    leaves(&manual.fields).iter().all(has)
}
