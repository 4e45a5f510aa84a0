//! The files that a spec's pattern names.

use std::path::PathBuf;

use crate::agent::spec::{Paths, files_matching};

const SLUG: &str = "{slug}";

pub struct PathMatch {
    pub path: PathBuf,
    /// The name of the folder that stood for `{slug}`.
    pub slug: Option<String>,
}

/// Each file once. A relative pattern is looked for in each of `trees`.
pub fn expand(paths: &Paths, trees: &[PathBuf], patterns: &[String]) -> Vec<PathMatch> {
    let mut matches: Vec<_> =
        patterns.iter().flat_map(|pattern| expand_one(paths, trees, pattern)).collect();
    matches.sort_by(|a, b| a.path.cmp(&b.path));
    matches.dedup_by(|a, b| a.path == b.path);
    matches
}

fn expand_one(paths: &Paths, trees: &[PathBuf], pattern: &str) -> Vec<PathMatch> {
    let open = pattern.find('*').into_iter().chain(pattern.find(SLUG)).min();
    let fixed = pattern[..open.unwrap_or(pattern.len())].rfind('/').unwrap_or(0);
    let (start, rest) = (&pattern[..fixed], pattern[fixed..].trim_start_matches('/'));
    let mut bases: Vec<_> =
        trees.iter().filter_map(|tree| paths.resolve_in(Some(tree), start)).collect();
    bases.dedup();
    let slug_at = rest.split('/').position(|part| part == SLUG);
    let mut matches = Vec::new();
    for base in bases {
        for path in files_matching(&base, &rest.replace(SLUG, "*")) {
            let slug = slug_at.and_then(|at| path.strip_prefix(&base).ok()?.iter().nth(at));
            let slug = slug.map(|name| name.to_string_lossy().into_owned());
            matches.push(PathMatch { path, slug });
        }
    }
    matches
}
