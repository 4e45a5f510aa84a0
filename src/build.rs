//! Compiles in every file of `agent-specs/`, so that a new agent needs no Rust. Each also goes in as
//! JSON, since parsing TOML would be most of what a hook costs outside a marked project.

#[path = "agent/spec/overlay.rs"]
mod overlay;

use std::{env, error::Error, fs, path::Path};

use serde_json::{Value, json};

/// A file's name without `.toml`, its text, and what that says.
type SpecFile = (String, String, Value);

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=agent-specs");
    widen_stack_on_windows()?;
    start_quickly_on_linux()?;
    let dialects = files("agent-specs/dialects")?.into_iter();
    let dialects: Value = dialects.map(|(name, _, hooks)| (name, hooks)).collect();
    let rows: String = files("agent-specs")?.into_iter().map(|file| row(file, &dialects)).collect();
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("dialects.json"), dialects.to_string())?;
    Ok(fs::write(Path::new(&out).join("specs.rs"), format!("&[{rows}]"))?)
}

/// To the 8 MB of other systems. The TOML reader needs more than Windows' 1 MB for the deepest file
/// that it accepts.
fn widen_stack_on_windows() -> Result<(), env::VarError> {
    if env::var("CARGO_CFG_TARGET_OS")? == "windows" {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV")? == "msvc";
        let flag = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);
    }
    Ok(())
}

/// Starting is most of what a hook costs.
fn start_quickly_on_linux() -> Result<(), env::VarError> {
    if env::var("TARGET")?.ends_with("-linux-gnu") {
        // Loading `libgcc_s` would take a thirtieth of an idle hook's time.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        // Moving the program to a random address would take a quarter. Its heap, its stack and the C
        // library still lie at random ones.
        if !env::var("CARGO_CFG_TARGET_FEATURE")?.contains("crt-static") {
            println!("cargo::rustc-link-arg-bins=-no-pie");
        }
    }
    Ok(())
}

fn files(folder: &str) -> Result<Vec<SpecFile>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let Some(stem) = name.strip_suffix(".toml") else { continue };
        let source = fs::read_to_string(format!("{folder}/{name}"))?;
        let value = toml_edit::de::from_str(&source)
            .map_err(|error| format!("{folder}/{name}: {error}"))?;
        files.push((stem.to_owned(), source, value));
    }
    files.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(files)
}

fn row((id, source, mut spec): SpecFile, dialects: &Value) -> String {
    for table in overlay::WITH_DIALECT {
        overlay::apply_dialect(&mut spec, table, dialects);
    }
    let dialect = json!({ "name": spec["name"], "hooks": spec["hooks"] }).to_string();
    let whole = spec.to_string();
    let in_repository = overlay::in_repository(spec).to_string();
    format!(
        "BuiltIn {{ id: {id:?}, source: {source:?}, whole: {whole:?}, in_repository: {in_repository:?}, dialect: {dialect:?} }},"
    )
}
