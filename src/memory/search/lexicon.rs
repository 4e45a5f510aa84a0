//! What is known of English beforehand, since a few memories cannot teach it: which words say
//! little, and which ones programmers use for the same thing.

use crate::memory::store::{root, stem};

const EVERYDAY: &str = "able above actually add ago ahead allow almost already always another \
    answer anyone anything around ask away back bad best better big bit call case change check \
    come continue cool day difference different done down easy else end enough even ever every \
    everything example explain far few find fine first fix get give go good great half happen \
    hard hello help hey hi high hmm idea instead keep kind know large last late later least leave \
    less like line little long look lot make many maybe mean much name need never new next nice \
    nope nothing now number off often oh ok okay old once one only open out over own part people \
    perfect place point possible put quite rather read real really reason right run same say \
    second see seem set short show side simple since small someone something soon sorry start \
    still stop sure take tell thank thing think three through time today together try turn twice \
    two under until up use wait want way week well without word work wow write wrong yeah yep yes \
    yet";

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

/// Whether people use this term whatever they talk about.
pub fn is_everyday(term: &str) -> bool {
    holds(EVERYDAY, term)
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
