//! Reading JSON5 as people write it, by way of JSON. Such a file is never edited.

use crate::edit::lines;

/// The same lines, with bare keys and strings in single quotes put into double quotes. All else
/// stays, whether or not it is JSON.
pub fn json5_as_json(text: &[u8]) -> Vec<u8> {
    let mut json = Vec::with_capacity(text.len());
    let mut rest = text;
    loop {
        let word = rest.iter().take_while(|&&byte| is_in_a_word(byte)).count();
        let length = match rest {
            [] => return json,
            [quote @ (b'"' | b'\''), inside @ ..] => {
                rest = copy_string(*quote, inside, &mut json);
                continue;
            }
            [b'/', b'/', ..] => lines::next_line(rest, 0),
            [b'/', b'*', inside @ ..] => lines::find(inside, "*/").map_or(rest.len(), |at| at + 4),
            _ => word.max(1),
        };
        let (token, after) = rest.split_at(length);
        let is_key = word > 0 && after.trim_ascii_start().starts_with(b":");
        let quote: &[u8] = if is_key { b"\"" } else { b"" };
        json.extend([quote, token, quote].into_iter().flatten());
        rest = after;
    }
}

fn is_in_a_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Returns what follows the string. One that is never closed stays so.
fn copy_string<'a>(quote: u8, mut rest: &'a [u8], json: &mut Vec<u8>) -> &'a [u8] {
    json.push(b'"');
    loop {
        let (spelling, after): (&[u8], _) = match rest {
            [] => return rest,
            [byte, after @ ..] if *byte == quote => {
                json.push(b'"');
                return after;
            }
            [b'\\', b'\'', after @ ..] => (b"'", after),
            [b'"', after @ ..] => (b"\\\"", after),
            [b'\\', _, ..] => rest.split_at(2),
            _ => rest.split_at(1),
        };
        json.extend(spelling);
        rest = after;
    }
}

#[test]
fn only_keys_and_quotes_change() {
    for (json5, json) in [
        ("{a: 1, $b_2 : [true], ä:null}", r#"{"a": 1, "$b_2" : [true], "ä":null}"#),
        (r#"{'a': 'it\'s "b: c"\\'}"#, r#"{"a": "it's \"b: c\"\\"}"#),
        (r#"{"a": "it's \"b: //"}"#, r#"{"a": "it's \"b: //"}"#),
        ("// it's a: b\n{/* ' c: */ d: 1,}", "// it's a: b\n{/* ' c: */ \"d\": 1,}"),
        ("{a: 'open\\", "{\"a\": \"open\\"),
        ("/*/", "/*/"),
    ] {
        assert_eq!(lines::string(&json5_as_json(json5.as_bytes())), json);
    }
}
