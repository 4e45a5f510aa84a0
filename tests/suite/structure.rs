//! The rules of docs/architecture.md, held against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// Each file under `src/` with its code, tests aside.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let code = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        (path, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())
    };
    let files = paths.filter(|path| !path.ends_with("tests") && !path.ends_with("tests.rs"));
    let files = files.filter(|path| path.extension().is_none_or(|ending| ending == "rs"));
    files.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![code(path)] }).collect()
}

/// As in `["memory", "store", "rows"]`.
type Module = Vec<String>;

/// The paths that a `use` line or an expression spells, with braces multiplied out.
fn spelt_out(path: &str) -> Vec<Module> {
    let Some((start, list)) = path.split_once('{') else {
        return vec![path.split("::").map(|name| name.trim().into()).collect()];
    };
    let names = list.trim_end_matches('}').split(',').filter(|name| !name.trim().is_empty());
    names.flat_map(|name| spelt_out(&format!("{start}{name}"))).collect()
}

/// Each module with the others that it names. A name that a `mod.rs` passes on counts as its source's.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let paths = Regex::new(r"\b(crate|super)(::\w+)*(::\{[^}]*\})?").unwrap();
    let exports =
        Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?use (\w+(?:::\w+)*(?:::\{[^}]*\})?);").unwrap();
    let module_of = |path: &Path| -> Module {
        let names = path.with_extension("");
        let names = names.iter().skip(1).map(|name| name.to_str().unwrap().to_owned());
        names.filter(|name| name != "mod").collect()
    };
    let modules =
        sources(Path::new("src")).into_iter().map(|(path, code)| (module_of(&path), code));
    let modules = BTreeMap::from_iter(modules);
    let mut passed_on = BTreeMap::new();
    for (module, code) in &modules {
        for path in exports.captures_iter(code).flat_map(|found| spelt_out(&found[1])) {
            if modules.contains_key(&[module, &path[..1]].concat()) {
                passed_on.insert(
                    [module, &path[path.len() - 1..]].concat(),
                    [&module[..], &path].concat(),
                );
            }
        }
    }
    let resolve = |mut path: Module| loop {
        let length = (0..=path.len()).rfind(|length| modules.contains_key(&path[..*length]))?;
        match path.get(..=length).and_then(|name| passed_on.get(name)) {
            Some(source) => path = source.clone(),
            None => return Some(path[..length].to_vec()),
        }
    };
    let named_by = |(module, code): (&Module, &String)| {
        let whole = |path: Module| match path.iter().take_while(|name| *name == "super").count() {
            0 => path[1..].to_vec(),
            up => [&module[..module.len() - up], &path[up..]].concat(),
        };
        let spelt = paths.find_iter(code).flat_map(|found| spelt_out(found.as_str()));
        let named = spelt.filter(|path| path.len() > 1).map(whole).filter_map(resolve);
        (module.clone(), named.filter(|other| other != module).collect())
    };
    modules.iter().map(named_by).collect()
}

#[test]
fn a_folder_imports_only_what_the_page_allows() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.split("| In `src/`").nth(1).unwrap().split("\n\n").next().unwrap();
    let names =
        |cell: &'_ str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(String::from));
    let mut allowed: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for row in table.lines().skip(2) {
        let cells = Vec::from_iter(row.split('|'));
        let mut others = [names(cells[1]), names(cells[3]), vec!["base".into()]].concat();
        if cells[3].contains("All above") {
            others.extend(allowed.keys().cloned());
        }
        allowed.insert(others[0].clone(), others);
    }
    for (module, others) in imports() {
        for other in others {
            assert!(allowed[&module[0]].contains(&other[0]), "{module:?} uses {other:?}");
        }
    }
}

/// Among the files and subfolders of one folder, at any depth. Its `mod.rs` holds them together.
#[test]
fn no_imports_run_in_a_circle() {
    let mut edges = BTreeSet::new();
    for (module, others) in imports() {
        for other in others {
            let shared = module.iter().zip(&other).take_while(|(one, other)| one == other).count();
            if let Some((from, to)) = module.get(..=shared).zip(other.get(..=shared)) {
                edges.insert((from.join("::"), to.join("::")));
            }
        }
    }
    // An import is in no circle if nothing leads to its start, or nothing on from its end.
    let mut count = usize::MAX;
    while edges.len() < count {
        count = edges.len();
        let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        edges.retain(|(from, to)| ends.contains(from) && starts.contains(to));
    }
    let circles = Vec::from_iter(edges.iter().map(|(from, to)| format!("{from} uses {to}")));
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn the_editors_know_no_package() {
    for (path, code) in sources(Path::new("src/edit")) {
        assert!(!code.to_lowercase().contains("mnemo"), "{}", path.display());
    }
}

#[test]
fn no_code_names_an_agent() {
    let specs = fs::read_dir("agent-specs").unwrap().map(|entry| entry.unwrap().path());
    let specs = specs.filter(|path| path.is_file());
    let ids: Vec<String> = specs.map(|path| format!("{:?}", path.file_stem().unwrap())).collect();
    for (path, code) in sources(Path::new("src")) {
        assert_eq!(ids.iter().find(|id| code.contains(*id)), None, "{}", path.display());
    }
}

#[test]
fn only_the_models_download_uses_the_network() {
    for (path, code) in sources(Path::new("src")) {
        let connects = ["ureq", "std::net", "tokio::net"].iter().any(|name| code.contains(name));
        assert_eq!(connects, path.ends_with("embedding/download.rs"), "{}", path.display());
    }
}
