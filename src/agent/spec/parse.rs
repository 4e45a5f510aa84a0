//! Reading a spec from a file, with the line of whatever is wrong.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use serde_path_to_error::Segment;
use toml_edit::Document;

use super::built_in::BuiltIn;
use super::overlay::{WITH_DIALECT, apply_dialect, overlay};
use super::validate::{self, Fault, require, require_or};
use super::{AgentSpec, MNEMO, template, version_1};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::edit::{self, Format};

const VERSION: u64 = 2;
const DIALECTS: &str = include_str!(concat!(env!("OUT_DIR"), "/dialects.json"));

pub fn parse_file(env: &Env, path: &Path) -> Result<AgentSpec> {
    let shown = env.show(path);
    let bytes = fs::read(path, fs::MB).with_context(|| format!("cannot read {shown}"))?;
    let bytes =
        bytes.with_context(|| Problem::new(format!("{shown} does not exist"), "check the path"))?;
    let source = text::decode(&bytes)
        .map_err(|_| Problem::new(format!("{shown} is not UTF-8"), "save it as that"))?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(AgentSpec { user_file: Some(path.into()), ..parse(&shown, &stem, &source)? })
}

pub fn parse(shown: &str, stem: &str, source: &str) -> Result<AgentSpec> {
    let at = |offset: Option<usize>, cause: &str, hint: &str| {
        let line = text::line_at(source.as_bytes(), offset.unwrap_or(0));
        Problem::new(format!("{shown}:{line}: {cause}"), hint)
    };
    let faulty = |Fault { near, problem }| at(source.find(&near), &problem.cause, &problem.hint);
    // This limits the depth, which serde does not.
    edit::keys(Format::Toml, source.as_bytes()).map_err(|refusal| {
        Problem::new(format!("{shown}:{}: {}", refusal.line.unwrap_or(1), refusal.cause), "")
    })?;
    let mut own = toml_edit::de::from_str(source)
        .map_err(|error| at(error.span().map(|span| span.start), error.message(), ""))?;
    version_1::upgrade(&mut own);
    let whole = expand(own, stem).map_err(faulty)?;
    let named = template::fill_value(&whole, &[("name", MNEMO)]);
    let spec: AgentSpec = serde_path_to_error::deserialize(named)
        .map_err(|error| at(offset_of(source, error.path()), &error.inner().to_string(), ""))?;
    let spec = AgentSpec { source: source.into(), expanded: whole.to_string(), ..spec };
    validate::validate(&spec, stem).map_err(faulty)?;
    Ok(spec)
}

/// The spec with all that it builds on.
fn expand(own: Value, stem: &str) -> Result<Value, Fault> {
    require(own["version"].as_u64().is_none_or(|version| version <= VERSION), "version", || {
        "this spec format needs a newer mnemo".into()
    })?;
    let dialects: Value = serde_json::from_str(DIALECTS).unwrap_or_default();
    for name in WITH_DIALECT.iter().filter_map(|table| own[table]["dialect"].as_str()) {
        require_or(dialects.get(name).is_some(), "dialect", || {
            let known = dialects.as_object().into_iter().flat_map(|all| all.keys().cloned());
            let hint = format!("use one of {}", Vec::from_iter(known).join(", "));
            Problem::new(format!("`{name}` is no dialect"), hint)
        })?;
    }
    let mut spec = match own["extends"].as_str() {
        Some(id) => base(id, stem)?,
        None => Value::Null,
    };
    overlay(&mut spec, &own);
    // A base has its own dialect applied already.
    for table in WITH_DIALECT.into_iter().filter(|table| own[table]["dialect"].is_string()) {
        apply_dialect(&mut spec, table, &dialects);
    }
    Ok(spec)
}

/// Another agent takes over neither the built-in one's other names nor its evidence.
fn base(id: &str, stem: &str) -> Result<Value, Fault> {
    let whole = BuiltIn::find(id).and_then(|spec| serde_json::from_str(spec.whole).ok());
    let cause = format!("no built-in agent has the id `{id}`");
    let problem = Problem::new(cause, "`mnemo agents` lists them");
    let mut base: super::Object = whole.ok_or(Fault { near: "extends".into(), problem })?;
    if id != stem {
        let own = ["aliases", "probed", "loaded", "why_not_probed", "successor"];
        base.retain(|key, _| !own.contains(&key.as_str()));
        base.insert("id".into(), stem.into());
    }
    Ok(base.into())
}

/// Where the file has the deepest key of this path.
fn offset_of(source: &str, path: &serde_path_to_error::Path) -> Option<usize> {
    let document = Document::parse(source).ok()?;
    let (mut item, mut offset) = (document.as_item(), None);
    for segment in path {
        let next = match segment {
            Segment::Seq { index } => item.get(index),
            Segment::Map { key } | Segment::Enum { variant: key } => item.get(key),
            Segment::Unknown => None,
        };
        let Some(next) = next else { break };
        item = next;
        offset = item.span().map(|span| span.start).or(offset);
    }
    offset
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::spec::Registry;
    use crate::agent::spec::built_in::BUILT_IN;

    #[test]
    fn each_built_in_spec_is_valid_and_the_same_as_its_source() {
        for built_in @ BuiltIn { id, source, .. } in BUILT_IN {
            let parsed = parse(id, id, source).unwrap();
            assert!(parsed.extends.is_none(), "{id}: agents diverge, so each stands alone");
            assert_eq!(format!("{:?}", built_in.spec().unwrap()), format!("{parsed:?}"));
            let dialect = Registry::load_dialect(None, id).unwrap();
            assert_eq!(format!("{:?}", dialect.hooks), format!("{:?}", parsed.hooks));
        }
    }

    #[test]
    fn no_built_in_spec_names_a_package() {
        for BuiltIn { id, whole, .. } in BUILT_IN {
            // A command to run, the off switch and a shim's section are the program's, whatever the package.
            let programs_own = ["`mnemo ", "MNEMO_OFF", "/sections/mnemo"];
            let rest =
                programs_own.iter().fold(whole.to_string(), |rest, own| rest.replace(own, ""));
            assert!(!rest.to_lowercase().contains(MNEMO), "{id}");
        }
    }
}
