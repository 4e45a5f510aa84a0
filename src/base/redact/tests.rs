//! Every secret here is made up, and is put together at run time so that no scanner takes it for real.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{MARK, is_secret, text};

const LONG: &str = "Zq7vK2mXw9Lp4RtY8bNc3HdF6gJs1AeU5oWi0TyB";

/// A line is a case, and `⏎` a line end in it. `@K` is a long random value, and `@T` a bot's key.
fn cases(table: &str) -> impl Iterator<Item = String> {
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with("// "));
    lines.map(|line| {
        let line = line.replace('⏎', "\n").replace("@T", &format!("AA{}", &LONG[..33]));
        line.replace("@K", LONG).replace("@P", "PRIVATE KEY")
    })
}

/// What stands between `«` and `»` must go, and nothing else.
#[test]
fn secrets_go_and_the_text_around_them_stays() {
    let mut wrong = Vec::new();
    for case in cases(include_str!("secrets.txt")) {
        let parts = case.split(['«', '»']).enumerate();
        let expected: String =
            parts.map(|(n, part)| if n % 2 == 1 { MARK } else { part }).collect();
        let given = case.replace(['«', '»'], "");
        for (before, after) in [("", ""), ("Here it is:\n", "\n")] {
            let redacted = text(&format!("{before}{given}{after}"));
            if redacted.trim_end() != format!("{before}{expected}") || expected == case {
                wrong.push(format!("{case}\n    {redacted:?}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn code_and_prose_that_only_name_a_secret_stay() {
    let changed = cases(include_str!("harmless.txt")).filter(|case| text(case) != *case);
    let changed: Vec<_> = changed.map(|case| format!("{case}\n    {:?}", text(&case))).collect();
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

#[test]
fn a_setting_is_judged_by_its_name_and_its_value() {
    for (name, value, expected) in [
        ("DB_PASSWORD", "swordfish", true),
        ("Authorization", "Bearer a1b2c3d4", true),
        ("X-Api-Key", LONG, true),
        ("--token", LONG, true),
        ("ANYTHING", &format!("ghp_{LONG}"), true),
        ("DB_URL", "postgres://app:swordfish@db/shop", true),
        ("Authorization", "Bearer ${TRACKER_TOKEN}", false),
        ("API_KEY", "${API_KEY}", false),
        ("API_KEY", "", false),
        ("DB_URL", "postgres://app:${PASSWORD}@db/shop", false),
        ("TOKEN_FILE", "/run/secrets/token", false),
        ("LOG_LEVEL", "debug", false),
    ] {
        assert_eq!(is_secret(name, value), expected, "{name} {value}");
    }
}

#[test]
fn a_secret_longer_than_the_lookahead_goes_whole() {
    let long = LONG.repeat(100);
    for case in ["token=@", "token: '@'", "sk-ant-@", "Authorization: Bearer @", "a://u:@@h"] {
        let redacted = text(&case.replacen('@', &long, 1));
        assert!(redacted.contains(MARK) && !redacted.contains("Zq7"), "{case}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default() })]

    #[test]
    fn any_text_is_redacted_for_good(
        given in r#"(password|_TOKEN|key|Authorization|Bearer|Cookie|curl -u|mysql -p|://|ghp_|Zq7vK2mXw9Lp4RtY8b|</?[pP]rivate>|-----BEGIN PRIVATE KEY-----|value|[ =:;,@"'`<>(){}\\\n$é語“]){0,24}"#
    ) {
        let redacted = text(&given);
        prop_assert_eq!(text(&redacted), redacted);
    }
}
