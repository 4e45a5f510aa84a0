//! What is known of English beforehand, since a few memories cannot teach it: which words say
//! little, and which ones programmers use for the same thing.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::memory::store::terms::regular;
use crate::memory::store::{root, stem};

/// What people say whatever they talk about.
const EVERYDAY: &str = "able above absolutely accept acceptable according across act actual \
    actually add additional address adjust advice advise afraid afternoon afterwards against ago \
    agree agreed ah aha ahead allow almost alone along already alright alternative although \
    altogether always amazing among amount another answer anybody anymore anyone anything anyway \
    anywhere apart apologies apparently appear appreciate approach appropriate approve area \
    around aside ask assume attempt attention available avoid aware away awesome back bad basic \
    basically become begin beginning behind believe below beside best better beyond big bit \
    bother bottom brief brilliant bring btw bunch bye call cannot cant care careful carry case \
    cause certain certainly chance change check cheers choice choose clarify clear clearly close \
    come comprehensive concern concise confirm confuse consider consistent continue cool correct \
    correctly couple course cover crazy current currently damn day deal decide deep definitely \
    depend describe detail didnt difference different discuss doesnt done dont doubt down dude \
    due earlier early easy effort eg either elaborate else elsewhere end enough ensure entire \
    entirely especially etc even evening eventually ever every everyone everything everywhere \
    exact exactly example excellent except exist expect explain explanation explore extra fact \
    fair fairly fantastic far favor feedback feel few figure final finally find fine finish first \
    five fix focus folks follow forget forward four fresh full fully further future fyi general \
    generally get give glad go goal gonna good goodbye gotcha great guess guy haha half hand \
    happen happy hard hear hello help hey hi high higher hm hmm hold honestly hope hour however \
    huh id idea ideal identify ie im imagine immediately important improve improvement indeed \
    info information inside instead intend interesting investigate involve isnt item itself ive \
    job keep kind kinda know large last late later latest latter lead learn least leave left less \
    lets like likely line little lol long look lot love low main major make manner many matter \
    maybe mean meant meantime mention middle mind mine minor minute mistake moment morning mostly \
    move much myself nah name near nearly neat necessary need neither never nevermind new next \
    nice night nobody none nope normal normally note nothing notice now number obvious obviously \
    odd off offer often oh ok okay old once one only onto oops open opinion opposite original \
    otherwise out outside over overall own part particular past pause people per perfect perhaps \
    person pick piece place plan plenty pls plus plz point possible prefer prepare present pretty \
    previous probably problem proceed progress proper properly proposal propose provide purpose \
    put question quick quickly quite rather read ready real realize really reason recap recent \
    recommend recommendation redo regard regarding regardless relate relevant remain remember \
    remind repeat rest result resume right rough run same satisfy say second see seem sense \
    seriously set several short show side similar simple simply since situation slightly small \
    solid solution solve somehow someone something somewhat somewhere soon sorry sort sound speak \
    specific specifically start stay step still stop straight strange stuff succeed success \
    suggest suggestion summarise summarize summary super suppose sure take talk tell ten thank \
    thats therefore thing think third thorough though three through throughout thus thx time \
    today together tomorrow tonight top totally toward trouble true truly try turn twice two ugh \
    uh um under understand unless until up upon use useful usual usually various versus via vs \
    wait walk wanna want way week weird welcome well whatever whats whenever wherever whether \
    whole wish within without wonder wonderful wont word work worry worse worth wow write wrong \
    ya yeah year yep yes yesterday yet youre yourself yup";

/// What they say to a coding agent whatever the project.
const PROGRAMMING: &str = "agent analyse analysis analyze app application apply assistant \
    behavior behaviour break bug clean cleanup code codebase command comment compare compile \
    complete content copy create debug delete diff directory display document draft edit error \
    execute fail failure feature file folder function generate git handle implement \
    implementation include input inspect issue list logic md message method miss modify option \
    output pass phase print project prompt rebuild refactor remove rename replace repo report \
    repository rerun resolve response restart restore retry return revert rewrite save screenshot \
    script search section simplify skip source spec stage state status support switch \
    task text tidy todo tool undo update user value variable verify";

/// The jobs that every project has, and does in its own way.
const ROUTINES: &str = "branch build commit doc documentation install merge pr pull push review \
    test version";

/// The endings of a word's forms, each with what the word itself ends in.
const ENDINGS: [(&str, &str); 10] = [
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
];

const SYNONYMS: &[&str] = &[
    "add create introduce",
    "argument arg parameter param",
    "auth authentication login credential permission",
    "benchmark performance perf throughput latency slow fast speed",
    "big large huge size",
    "boot start startup launch initialize init",
    "bug defect regression",
    "build compile",
    "bump upgrade update",
    "cache memoize",
    "changelog changes history",
    "ci workflow pipeline",
    "cli command terminal",
    "close shutdown exit quit terminate stop",
    "config configuration setting option flag",
    "crash panic abort segfault",
    "database db sql",
    "delete remove drop",
    "dependency dep package library crate",
    "deprecate obsolete legacy retire",
    "directory dir folder",
    "disable silence suppress skip ignore",
    "doc documentation readme guide manual",
    "duplicate twice double repeat",
    "empty blank null nil",
    "endpoint route url",
    "env environment",
    "error exception throw raise",
    "export expose public",
    "fail break red",
    "flaky intermittent random",
    "format fmt style lint",
    "function fn func method",
    "hang stuck block deadlock freeze",
    "limit cap maximum max",
    "lose disappear vanish missing",
    "memory leak heap allocation",
    "minimum min oldest floor",
    "parallel concurrent thread",
    "pr pull",
    "prod production deploy",
    "release ship publish tag",
    "repo repository",
    "secret password token",
    "security vulnerability cve exploit advisory",
    "timeout deadline expire",
    "timestamp date datetime",
    "unicode utf encoding charset",
    "validate verify check",
];

/// The shortest term that counts as an abbreviation of those that start with it.
pub const ABBREVIATION: usize = 4;

/// How much a word says of what a prompt is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    General,
    /// A topic only for a memory that says how things are done.
    Routine,
    Topic,
}

impl Word {
    /// This goes by the word and not by its stem, which "important" shares with "importer".
    pub fn of(word: &str) -> Word {
        static LISTED: LazyLock<HashMap<&str, Word>> = LazyLock::new(|| {
            let general = [EVERYDAY, PROGRAMMING].into_iter().flat_map(|list| list.split(' '));
            let routines = ROUTINES.split(' ').map(|word| (word, Word::Routine));
            let mut listed = HashMap::with_capacity(800);
            listed.extend(general.map(|word| (word, Word::General)).chain(routines));
            listed
        });
        // As in "option 2" and "plan b". A longer number may be a port or a status.
        if word.len() == 1 || (word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_digit())) {
            return Word::General;
        }
        let listed = uninflected(regular(word)).find_map(|base| LISTED.get(base.as_str()));
        listed.copied().unwrap_or(Word::Topic)
    }
}

/// The word itself, and all that it could be a form of.
fn uninflected(word: &str) -> impl Iterator<Item = String> {
    let bases = ENDINGS
        .iter()
        .filter_map(|(ending, instead)| Some(word.strip_suffix(ending)?.to_owned() + instead));
    // As in "stopped".
    let doubled = ["ed", "ing"].iter().filter_map(|ending| {
        let mut base = word.strip_suffix(ending)?.to_owned();
        let last = base.pop()?;
        if base.ends_with(last) { Some(base) } else { None }
    });
    bases.chain(doubled)
}

/// The other terms that may stand for this one.
pub fn synonyms(term: &str) -> Vec<String> {
    let groups = SYNONYMS.iter().filter(|group| holds(group, term));
    groups.flat_map(|group| group.split(' ')).map(stem).filter(|other| other != term).collect()
}

/// Whether one term is the start of the other, as `config` is of `configur`.
pub fn abbreviates(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    long.starts_with(short) && short.chars().count() >= ABBREVIATION
}

fn holds(words: &str, term: &str) -> bool {
    let root = root(term);
    words
        .split_ascii_whitespace()
        .any(|word| word.as_bytes().starts_with(root) && stem(word) == term)
}

#[test]
fn a_word_counts_like_its_forms_and_not_like_what_is_derived_from_it() {
    let cases = [
        (Word::General, "important except tries applied stopped making broke fixes 2 10 b"),
        (Word::Routine, "commit committed tests built merging"),
        (Word::Topic, "import importer exception compiler provider 404 s3 é 語"),
    ];
    for (expected, words) in cases {
        for word in words.split(' ') {
            assert_eq!(Word::of(word), expected, "{word}");
        }
    }
}
