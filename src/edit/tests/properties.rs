//! What must hold for any document. Every case is made from its seed, so a failure repeats.

use super::generate::{Dice, document};
use super::*;

const CASES: u64 = 150;

pub fn items(format: Format, program: &str) -> Vec<Item> {
    let server = entry("s.mnemo", server_fields(program));
    let named = entry("named.[name=mnemo]", server_fields(program));
    let shared = [server, named, equal("allow", "a"), equal("allow", "z"), setting("version", 1)];
    let own = match format {
        Format::Json | Format::Yaml => vec![
            handler("hooks.stop", program, Some(json!({"matcher": program}))),
            handler("hooks.start", program, None),
        ],
        Format::Toml => vec![
            setting("f.v", true),
            handler("start", program, None),
            entry("f.list.[id=x]", json!({"command": program})),
            entry("s.second", json!({"command": [program], "a": {"b": 1}})),
        ],
        Format::Text => {
            let line = Item::Line { text: ".mnemo".into() };
            return vec![part("mnemo:", program), part("mnemo:claude-", "```\né\n```\n"), line];
        }
    };
    shared.into_iter().chain(own).collect()
}

fn for_each_document(test: impl Fn(File, &mut Dice)) {
    for format in FORMATS {
        for seed in 0..CASES {
            let mut dice = Dice(seed);
            test(File { bytes: document(format, &mut dice), ..File::missing(format) }, &mut dice);
        }
    }
}

/// The file as read by code that is not ours.
fn meaning(file: &File) -> Value {
    use jsonc_parser::JsonValue;
    fn convert(value: JsonValue) -> Value {
        match value {
            JsonValue::Object(map) => map.into_iter().map(|(k, v)| (k, convert(v))).collect(),
            JsonValue::Array(list) => list.into_iter().map(convert).collect(),
            JsonValue::String(string) => string.into(),
            JsonValue::Number(number) => serde_json::from_str(number).unwrap(),
            JsonValue::Boolean(boolean) => boolean.into(),
            JsonValue::Null => Value::Null,
        }
    }
    let text = lines::string(without_bom(file.bytes.as_deref().unwrap_or_default()));
    if file.format == Format::Toml {
        return toml_edit::de::from_str(&text).unwrap();
    }
    if file.format == Format::Yaml {
        let documents = yaml_rust2::YamlLoader::load_from_str(&text).unwrap();
        return documents.first().map(from_yaml).filter(Value::is_object).unwrap_or(json!({}));
    }
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    jsonc_parser::parse_to_value(&text, &options).unwrap().map_or(json!({}), convert)
}

fn from_yaml(value: &yaml_rust2::Yaml) -> Value {
    use yaml_rust2::Yaml;
    match value {
        Yaml::Hash(map) => map.iter().map(|(k, v)| (k.as_str().unwrap(), from_yaml(v))).collect(),
        Yaml::Array(list) => list.iter().map(from_yaml).collect(),
        Yaml::String(text) => text.as_str().into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Boolean(truth) => (*truth).into(),
        _ => Value::Null,
    }
}

/// What installing an item means, on plain values.
fn install(root: &mut Value, item: &Item) {
    fn merge(target: &mut Value, value: &Value) {
        match value {
            Value::Object(map) => map.iter().for_each(|(key, v)| merge(&mut target[key], v)),
            _ => *target = value.clone(),
        }
    }
    let (key, parents) = item.path().unwrap().split_last().unwrap();
    let parent = parents.iter().fold(root, |value, key| &mut value[key]);
    if let (Some((field, name)), Item::Entry { fields, .. }) =
        (crate::edit::syntax::named::parse(key), item)
    {
        let mut list = parent.as_array().cloned().unwrap_or_default();
        if !list.iter().any(|member| member[field] == name) {
            list.push(json!({ field: name }));
        }
        merge(list.iter_mut().find(|member| member[field] == name).unwrap(), &json!(fields));
        *parent = list.into();
        return;
    }
    let had = parent.get(key).is_some();
    match (item, &mut parent[key]) {
        (Item::Entry { fields, .. }, target) => merge(target, &json!(fields)),
        (Item::Setting { value, .. }, target) if !had => *target = value.clone(),
        (Item::Element { value, group, .. }, target) => {
            let mut list = target.as_array().cloned().unwrap_or_default();
            let element = match group {
                Some(group) => json!({"matcher": group.fields["matcher"], "hooks": [value]}),
                None => value.clone(),
            };
            if !list.contains(&element) {
                list.push(element);
            }
            *target = list.into();
        }
        _ => {}
    }
}

#[test]
fn installing_means_what_it_should_to_another_parser() {
    for_each_document(|mut file, dice| {
        if file.format != Format::Text {
            let want = dice.some(&items(file.format, "/bin/mnemo"));
            let mut expected = meaning(&file);
            want.iter().for_each(|item| install(&mut expected, item));
            file.want(&want);
            assert_eq!(meaning(&file), expected, "{}", file.text());
        }
    });
}

#[test]
fn installing_only_inserts_bytes() {
    for_each_document(|mut file, dice| {
        let before = file.clone();
        let edited = file.want(&dice.some(&items(file.format, "/bin/mnemo")));
        if !edited.found.contains(&Condition::Stale) {
            let mut after = file.bytes.iter().flatten();
            let mut staying = before.bytes.clone().unwrap_or_default();
            if file.format == Format::Yaml {
                // An empty value gives way to its first member.
                let empty = ["{}\r\n", "{}\n", "{}", "[]", "null"];
                staying = empty
                    .iter()
                    .fold(lines::string(&staying), |text, blank| {
                        text.replace(&format!(" {blank}"), "").replace(blank, "")
                    })
                    .into();
            }
            let kept = staying.iter().all(|byte| after.any(|other| other == byte));
            assert!(kept, "{:?} became {:?}", before.text(), file.text());
        }
    });
}

#[test]
fn any_series_of_runs_can_be_undone_exactly() {
    for_each_document(|mut file, dice| {
        let before = file.bytes.clone();
        let mut history = vec![file.text()];
        for _ in 0..=dice.below(4) {
            let program = dice.pick(&["/bin/mnemo", "/moved/mnemo"]);
            file.want(&dice.some(&items(file.format, program)));
            history.push(file.text());
        }
        history.push(file.uninstall());
        assert!(file.bytes == before, "{history:#?}");
    });
}

#[test]
fn a_run_killed_before_its_write_changes_no_outcome() {
    for_each_document(|mut file, dice| {
        let before = file.bytes.clone();
        let all = items(file.format, "/bin/mnemo");
        let mut history = vec![file.text()];
        for _ in 0..3 {
            let want = dice.some(&all);
            if dice.one_in(2) {
                file.want(&want);
            } else {
                file.undo = file.attempt(&want).unwrap().undo.covering(&file.undo);
                file.installed.extend(want);
            }
            history.push(file.text());
        }
        history.push(file.uninstall());
        assert!(file.bytes == before, "{history:#?}");
    });
}

#[test]
fn without_a_record_nothing_that_runs_mnemo_is_left() {
    for_each_document(|mut file, _| {
        file.want(&items(file.format, "/moved/mnemo"));
        let left = file.sweep(&items(file.format, "/bin/mnemo"));
        assert!(!left.contains("/moved/mnemo"), "{left}");
    });
}
