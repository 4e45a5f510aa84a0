//! Damaged and arbitrary bytes are refused or edited exactly. `MNEMO_FUZZ=FIRST..END` sets the seeds.

use super::generate::{Dice, document};
use super::properties::items;
use super::*;

/// Each tips some parser into another state.
#[rustfmt::skip]
const TOKENS: &[&[u8]] = &[
    b"{", b"}", b"[", b"]", b"\"", b"'", b",", b":", b"=", b".", b"#", b"//", b"/*", b"*/", b"\\",
    b"\r", b"\x0c", b"\0", b"\xff", b"\xc3\xa9", b"\xef\xbb\xbf", b"0", b"null", b"{}", b"[]",
    b"\"\"\"", b"'''", b"```", b"~~~", b"- ", b"s", b"mnemo", b".mnemo", b"\"s\":", b"\"mnemo\":",
    b"\"hooks\":", b"\"\\u0073\":", b"\"\":", b"[s]", b"[[s]]", b"[s.mnemo]", b"allow=", b"\n",
    b"<!-- mnemo:start -->", b"<!-- mnemo:end -->", b"s:", b": ", b"  ", b"&a ", b"*a", b"!t ", b"|", b">",
    b"? ", b"~", b"---\n", b"...\n", b"[[named]]",
];

/// These often leave a file valid, so that the editors get to work on it.
const TRIVIA: [&str; 10] =
    [" ", "\t", "\r", "\n", "\r\n", "\n\n", "/**/", "//\n", "#\n", "\"\":0,"];

fn mutate(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let mut span = |longest: usize| {
        let start = dice.below(bytes.len() + 1);
        start..bytes.len().min(start + dice.below(longest))
    };
    let (target, source) = (span(3), span(60));
    let (target, junk) = match dice.below(14) {
        0 => (source, Vec::new()),
        1 => (target, bytes[source].to_vec()),
        2 => (target, vec![dice.below(256) as u8]),
        3 => (target, Vec::new()),
        4..8 => (target, dice.pick(TOKENS).to_vec()),
        _ => (target.start..target.start, dice.pick(&TRIVIA).into()),
    };
    bytes.splice(target, junk);
}

/// Returns whether the file was accepted.
fn check(format: Format, seed: u64) -> bool {
    let dice = &mut Dice(seed);
    let all = items(format, "/bin/mnemo");
    let mut file = File { bytes: document(format, dice), ..File::missing(format) };
    let installed = dice.one_in(5);
    if installed {
        file.want(&all);
    }
    let bytes = file.bytes.get_or_insert_default();
    if !installed && dice.one_in(4) {
        *bytes = (0..dice.below(12)).flat_map(|_| dice.pick(TOKENS)).copied().collect();
    }
    (0..=dice.below(3)).for_each(|_| mutate(bytes, dice));

    // The readers may say anything, but not panic.
    let _ =
        (extensions(bytes), keys(format, bytes), get(format, bytes, &[]), section(bytes, "mnemo:"));
    drop(locate(format, bytes, Items { want: &all, previous: &[], recogniser: &Mnemo }));

    let (before, text) = (file.bytes.clone(), file.text());
    for want in [&[][..], &all] {
        if let Err(refusal) = file.attempt(want) {
            let lines = 1 + text.matches('\n').count();
            assert!(refusal.line.is_none_or(|line| line <= lines), "{seed}: {refusal}");
            assert_ne!(refusal, Refusal::unsafe_edit(), "{seed}: {text:?}");
            return false;
        }
    }
    // What already bears our marks is taken over, and does not come back.
    let had_ours =
        installed || before.as_deref().is_some_and(|text| section(text, "mnemo:").is_some());
    file.want(&all);
    file.uninstall();
    assert!(had_ours || file.bytes == before, "{seed}: {text:?} became {:?}", file.text());
    true
}

#[test]
fn any_bytes_are_edited_exactly_or_refused() {
    let seeds = std::env::var("MNEMO_FUZZ").unwrap_or("0..500".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    for format in FORMATS {
        let accepted = seeds.clone().filter(|&seed| check(format, seed)).count();
        assert!(accepted > 0, "no {format:?} file got as far as an edit");
    }
}
