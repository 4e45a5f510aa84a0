use super::*;
use Format::Json;

const OURS: &str = r#"{"command":"/bin/mnemo hook a stop"}"#;
const THEIRS: &str = r#"{"command":"lint"}"#;

fn flat() -> Item {
    handler("l", "/bin/mnemo", None)
}

fn grouped() -> Item {
    handler("l", "/bin/mnemo", Some(json!({"matcher": "*"})))
}

/// In `elements`, `O` stands for our handler and `T` for theirs.
fn list(elements: &str) -> String {
    format!(r#"{{"l":[{}]}}"#, elements.replace('O', OURS).replace('T', THEIRS))
}

#[test]
fn a_new_handler_is_appended_in_a_group_of_its_own() {
    round_trips(Json, &[flat()], &[(&list("T"), &list("T,O"))]);
    let after = list(r#"{"hooks":[T]},7,{"matcher":"*","hooks":[O]}"#);
    round_trips(Json, &[grouped()], &[(&list(r#"{"hooks":[T]},7"#), &after)]);
}

#[test]
fn a_handler_is_updated_in_place() {
    let old = r#"{"command":"/old/mnemo","args":["hook","a"],"async":true,"powershell":"x"}"#;
    let new = r#"{"command":"/bin/mnemo hook a stop","async":true,"powershell":"x"}"#;
    let cases = [
        (
            r#"{"matcher":"x","hooks":[H]},{"hooks":[T]}"#,
            r#"{"matcher":"*","hooks":[H]},{"hooks":[T]}"#,
        ),
        (r#"{"matcher":"x","hooks":[H,T]}"#, r#"{"matcher":"x","hooks":[H,T]}"#),
    ];
    for (before, after) in cases {
        let mut file = File::new(Json, list(&before.replace('H', old)));
        let edited = file.want(&[grouped()]);
        assert_eq!((edited.found, edited.shifted), (vec![Condition::Stale], false));
        assert_eq!(file.text(), list(&after.replace('H', new)));
    }
}

#[test]
fn copies_of_ours_are_reduced_to_one() {
    let mut file = File::new(Json, list("O,T,O,O"));
    let edited = file.want(&[flat()]);
    assert_eq!((edited.found, edited.shifted), (vec![Condition::Doubled], false));
    assert_eq!(file.text(), list("O,T"));
}

#[test]
fn a_removal_says_when_it_moves_another_handler() {
    let cases = [
        (r#"{"hooks":[T]},{"hooks":[O]}"#, r#"{"hooks":[T]}"#, false),
        (r#"{"hooks":[O]},{"hooks":[T]}"#, r#"{"hooks":[T]}"#, true),
        (r#"{"hooks":[T,O]},{"hooks":[T]}"#, r#"{"hooks":[T]},{"hooks":[T]}"#, false),
        (r#"{"hooks":[O,T]}"#, r#"{"hooks":[T]}"#, true),
        (r#"{"hooks":[]},{"hooks":[O,O]}"#, r#"{"hooks":[]}"#, false),
    ];
    for (before, after, shifted) in cases {
        let mut file = File { installed: vec![grouped()], ..File::new(Json, list(before)) };
        assert_eq!(file.want(&[]).shifted, shifted, "{before}");
        assert_eq!(file.text(), list(after));
    }
}

#[test]
fn a_broad_sweep_spares_the_handler_that_is_wanted() {
    let identity = KnownBy::Job("hook".into());
    let sweep = Item::Element { path: path("l"), value: Value::Null, identity, group: None };
    let mut file = File::new(Json, list(r#"O,{"command":"mnemo hook b stop"}"#));
    file.installed = vec![sweep];
    assert_eq!(file.want(&[flat()]).found, [Condition::Current]);
    assert_eq!(file.text(), list("O"));
}

#[test]
fn a_handler_is_located_with_its_group() {
    let text = list(r#"{"hooks":[T]},{"matcher":"x","hooks":[T,O]}"#);
    let expected = Located {
        index: 1,
        inner: Some(1),
        value: serde_json::from_str(OURS).unwrap(),
        group: serde_json::from_value(json!({"matcher": "x"})).unwrap(),
    };
    let items = Items { want: &[grouped()], previous: &[], recogniser: &Mnemo };
    assert_eq!(locate(Json, text.as_bytes(), items), Ok(vec![vec![expected]]));
}
