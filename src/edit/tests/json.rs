use super::*;
use Format::Json;

#[test]
fn an_entry_is_written_in_the_style_of_the_file() {
    let cases = [
        ("", "{\n  \"m\": {\n    \"x\": 1\n  }\n}\n"),
        ("{}", "{\n  \"m\": {\n    \"x\": 1\n  }\n}"),
        ("{ }\n", "{\n  \"m\": {\n    \"x\": 1\n  }\n }\n"),
        ("{\n\n}", "{\n  \"m\": {\n    \"x\": 1\n  }\n\n}"),
        ("// mine", "// mine\n{\n  \"m\": {\n    \"x\": 1\n  }\n}"),
        (r#"{"a":1.10}"#, r#"{"a":1.10,"m":{"x":1}}"#),
        (r#"{ "a": 1e999, }"#, r#"{ "a": 1e999, "m": {"x": 1}, }"#),
        (r#"{"é":"日\ud83d"}"#, r#"{"é":"日\ud83d","m":{"x":1}}"#),
        (r#"{"a":1,"a":2}"#, r#"{"a":1,"a":2,"m":{"x":1}}"#),
        (
            "\u{feff}{\r\n\t\"a\": 123456789012345678901234567890\r\n}",
            "\u{feff}{\r\n\t\"a\": 123456789012345678901234567890,\r\n\t\"m\": {\r\n\t\t\"x\": 1\r\n\t}\r\n}",
        ),
        (
            "{\n    \"a\": 1 // why\n    // later\n}\n",
            "{\n    \"a\": 1, // why\n    \"m\": {\n        \"x\": 1\n    }\n    // later\n}\n",
        ),
        ("{\n \"a\" : 1,\n}", "{\n \"a\" : 1,\n \"m\" : {\n  \"x\" : 1,\n },\n}"),
    ];
    round_trips(Json, &[entry("m", json!({"x": 1}))], &cases);
}

#[test]
fn an_element_is_written_in_the_style_of_its_list() {
    let cases = [
        (r#"{"l":[]}"#, r#"{"l":["x"]}"#),
        ("{\n  \"l\": [1, 2]\n}", "{\n  \"l\": [1, 2, \"x\"]\n}"),
        ("{\n  \"l\": []\n}", "{\n  \"l\": [\n    \"x\"\n  ]\n}"),
        ("{\n  \"l\": [ ]\n}", "{\n  \"l\": [\n    \"x\"\n  ]\n}"),
        ("{\n  \"l\": [ // none\n  ]\n}", "{\n  \"l\": [ // none\n    \"x\"\n  ]\n}"),
        (r#"{"l":["x","x"]}"#, r#"{"l":["x","x"]}"#),
    ];
    round_trips(Json, &[equal("l", "x")], &cases);
}

#[test]
fn what_cannot_be_edited_is_refused_with_its_line() {
    let deep = "[".repeat(100_000);
    let cases: &[(&[u8], _, _)] = &[
        (b"{\n\"a\": 1\n\"b\": 2}", Some(3), "`\"` stands where `,` or `}` should be"),
        (b"{'a': 1}", Some(1), "a key in double quotes"),
        (b"{\"a\": 01}", Some(1), "`1` stands where"),
        (b"{\"a\":\n", Some(2), "it ends where a value should be"),
        (b"{\"a\": \"C:\\Users\"}", Some(1), "backslash"),
        (b"{\xc2\xa0}", Some(1), "U+00A0"),
        (b"{} {}", Some(1), "more after the end"),
        (b"{/*", Some(1), "never closed"),
        (b"// a\r{}", Some(1), "carriage return"),
        (b"[]", Some(1), "the top level is a list, not an object"),
        (b"{\n\"s\": []}", Some(2), "`s` is a list, not an object"),
        (b"{\"s\": null}", Some(1), "`s` is null, not an object"),
        (b"{\"s\": {\"mnemo\": \"x\"}}", Some(1), "`s.mnemo` is a string, not an object"),
        (b"{\"s\": {},\n\"\\u0073\": {}}", Some(2), "the key `s` appears twice"),
        (b"{\"s\": {\"mnemo\": {\"args\": 1,\n\"args\": 2}}}", Some(2), "`args` appears twice"),
        (b"{\n\"a\": \"\xe9\"}", Some(2), "not UTF-8"),
        (b"\xff\xfe{\0}\0", None, "UTF-16"),
        (deep.as_bytes(), Some(1), "nested more than"),
    ];
    refuses(Json, server("s.mnemo"), cases);
    refuses(Json, equal("l", "x"), &[(b"{\"l\": {}}", Some(1), "`l` is an object, not a list")]);
}

#[test]
fn removing_what_is_absent_changes_nothing() {
    let items = [server("s.mnemo"), equal("s.l", "x"), setting("s.v", "x")];
    for text in ["", "{}", "[1]", r#"{"s":[]}"#, r#"{"s":{}}"#, r#"{"s":{"mnemo":1,"l":{}}}"#] {
        assert_eq!(File::new(Json, text).sweep(&items), text);
    }
    assert_eq!(File::missing(Json).sweep(&items), "(no file)");
}

#[test]
fn what_the_user_added_since_stays() {
    let ours = "\"m\": {\n      \"x\": 1\n    }";
    let cases = [
        (format!("{ours},\n    \"b\": 2"), "\n    \"b\": 2"),
        (format!("\"b\": 2, // mine\n    {ours}"), "\n    \"b\": 2 // mine"),
        (format!("{ours}, \"b\": 2"), "\n    \"b\": 2"),
        (format!("// above\n    {ours} // beside"), "\n    // above\n    // beside"),
    ];
    for (edited, left) in cases {
        let mut file = File::missing(Json);
        file.want(&[entry("s.m", json!({"x": 1}))]);
        file.edit(ours, &edited);
        assert_eq!(file.uninstall(), format!("{{\n  \"s\": {{{left}\n  }}\n}}\n"));
    }
}

#[test]
fn a_container_that_the_user_had_stays_when_emptied() {
    let mut file = File::new(Json, r#"{"s":{"a":1}}"#);
    file.want(&[server("s.mnemo")]);
    file.edit(r#""a":1,"#, "");
    assert_eq!(file.uninstall(), r#"{"s":{}}"#);
}

#[test]
fn without_a_record_emptied_containers_and_files_go() {
    let items =
        [setting("v", 1), server("s.mnemo"), handler("hooks.stop", "mnemo", Some(json!({})))];
    for (before, after) in [("{}", "(no file)"), (r#"{"a":1,"s":{}}"#, r#"{"a":1,"v":1}"#)] {
        let mut file = File::new(Json, before);
        file.want(&items);
        assert_eq!(file.sweep(&items), after);
    }
}

#[test]
fn a_setting_goes_unless_it_was_theirs_or_may_be_needed() {
    let items = [setting("version", 1), handler("hooks.stop", "mnemo", None)];
    for before in
        [r#"{"version":2}"#, r#"{"version":1}"#, r#"{"hooks":{"stop":[{"command":"x"}]}}"#]
    {
        let mut file = File::new(Json, before);
        file.want(&items);
        assert_eq!(file.uninstall(), before);
    }
    let mut file = File::new(Json, r#"{"hooks":{"stop":[]}}"#);
    file.want(&items);
    file.edit("[", r#"[{"command":"x"},"#);
    assert_eq!(file.uninstall(), r#"{"hooks":{"stop":[{"command":"x"}]},"version":1}"#);
}

#[test]
fn a_trace_ahead_of_the_file_is_harmless() {
    let foreign = r#"{"s":{"mnemo":{"command":"npx"}}}"#;
    for (planned_on, now) in [(r#"{"a":1}"#, r#"{"s":{ }}"#), ("{}", foreign), (foreign, foreign)] {
        let mut file = File::new(Json, planned_on);
        file.want(&[server("s.mnemo")]);
        file.bytes = Some(now.into());
        assert_eq!(file.clone().uninstall(), now);
        file.want(&[server("s.mnemo")]);
        assert_eq!(file.uninstall(), now);
    }
}

#[test]
fn reading_needs_no_edit() {
    let text = "\u{feff}{\"a\": {\"b\": [1, {\"c\": null},\n]}, // hm\n\"d\": 2}".as_bytes();
    assert_eq!(get(Json, text, &path("a.b")), Ok(Some(json!([1, {"c": null}]))));
    assert_eq!(get(Json, text, &path("d.e")), Ok(None));
    assert_eq!(get(Json, text, &[]), Ok(Some(json!({"a": {"b": [1, {"c": null}]}, "d": 2}))));
    assert_eq!(keys(Json, text), Ok(path("a.d")));
    let taken =
        [(JsonExtension::Bom, 1), (JsonExtension::TrailingCommas, 1), (JsonExtension::Comments, 2)];
    assert_eq!(extensions(text), taken);
    assert_eq!(extensions(b" \n"), [(JsonExtension::Empty, 1)]);
    assert_eq!(extensions(br#"{"url": "http://a/*,]"}"#), []);
}

#[test]
fn the_stored_form_of_a_trace_is_stable() {
    let mut file = File::new(Json, r#"{"l":[ ],"m":{"x":0.0}}"#);
    file.want(&[equal("l", "x"), entry("m", json!({"x": 1})), setting("v", 1)]);
    let notes = json!([
        [[], "theirs"],
        [["l"], {"empty": " "}],
        [["l", "=\"x\""], "ours"],
        [["m"], "theirs"],
        [["m", "x"], {"replaced": "0.0"}],
        [["v"], {"set-among": 1}],
    ]);
    assert_eq!(json!(file.undo), json!({"notes": notes}));
}

#[test]
fn members_off_our_paths_cost_the_outline_nothing() {
    let others =
        |prefix| (0..1000).map(|n| format!(r#""{prefix}{n}": [{n}],"#)).collect::<String>();
    let text = format!(r#"{{{} "s": {{{}}}, {}}}"#, others("a"), others("b"), others("c"));
    let root = syntax::json_scan::outline(text.as_bytes(), &PathSet::from_iter([path("s.mnemo")]))
        .unwrap();
    assert_eq!((root.children.len(), root.children[2].children.len(), root.scalars), (5, 2, 3000));
    let mut file = File::new(Format::Json, &text);
    file.want(&[server("s.mnemo")]);
    assert_eq!(file.uninstall(), text);
}
