//! The items under a "Key Learnings" heading in a reply.

use crate::base::markdown;

const MOST: usize = 20;
/// Anything shorter is a word such as "None", not a learning.
const SHORTEST_BYTES: usize = 12;
const LONGEST_BYTES: usize = 4096;

pub fn find(reply: &str) -> Vec<String> {
    // Most replies have none, and need no parsing.
    if reply.lines().find_map(our_heading).is_none() {
        return Vec::new();
    }
    let sections = markdown::sections(reply, our_heading);
    let items = sections.iter().skip(1).flat_map(|section| first_list(section.text));
    items.filter(|item| (SHORTEST_BYTES..=LONGEST_BYTES).contains(&item.len())).take(MOST).collect()
}

/// The two words alone on a line, however they are dressed: `## Key Learnings:`, `**Key learning**`.
fn our_heading(line: &str) -> Option<&str> {
    let words = line.trim_matches(|c: char| !c.is_alphabetic());
    let named =
        ["key learnings", "key learning"].iter().any(|name| words.eq_ignore_ascii_case(name));
    if named && !line.trim().starts_with(['>', '`', '"', '-']) { Some(words) } else { None }
}

/// The items with which a text starts, each on one line and without its code blocks.
fn first_list(text: &str) -> Vec<String> {
    let text = as_markdown(text);
    let text = String::from_iter(markdown::lines_outside_code(&text).iter().map(|(_, line)| *line));
    let introduces = |block: &markdown::Block| {
        !block.is_item && block.text.ends_with(':') && !block.text.starts_with('#')
    };
    let blocks = markdown::blocks(&text).into_iter().skip_while(introduces);
    let one_line = |text: &str| {
        Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())).join(" ")
    };
    blocks.take_while(|block| block.is_item).map(|item| one_line(item.text)).collect()
}

/// Models indent whole lists, mark items with `•`, and go on below a list without a blank line.
fn as_markdown(text: &str) -> String {
    let margin = &text[..text.len() - text.trim_start().len()];
    let margin = margin.rsplit('\n').next().unwrap_or(margin);
    let mut mended = String::new();
    for line in text.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)) {
        if !line.starts_with(|c: char| c.is_whitespace() || c.is_lowercase()) {
            mended.push('\n');
        }
        let is_bullet = line.trim_start().starts_with('•');
        mended += &(line.replacen('•', "-", usize::from(is_bullet)) + "\n");
    }
    mended
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::agent::payload::tests::seeded;

    #[test]
    fn items_are_found_however_the_list_is_written() {
        let cases = [
            "## Key Learnings\n1. Dates must be in UTC\n2) Run make first, always",
            "**Key learnings:**\r\n\r\n- Dates must be in UTC\r\n\r\n- Run make first, always\r\n",
            "### 🔑 Key Learnings\nTwo things:\n  * Dates must be\n    in UTC\n  * Run make\nfirst, always",
            "Key Learnings:\n    • Dates must be in UTC\n    ```\n    - make\n    ```\n    • Run make first, always\nNext steps:\n- Not one of the learnings",
            "Key Learning\n- Dates must be in UTC\n- None\n## Next\n- Not one of the learnings\n# Key Learnings\n- Run make first, always\n\nAlso:\n- Not one of the learnings",
        ];
        for reply in cases {
            assert_eq!(find(reply), ["Dates must be in UTC", "Run make first, always"], "{reply}");
        }
    }

    #[test]
    fn a_heading_that_is_quoted_or_mentioned_has_no_items() {
        let cases = [
            "````md\n```\n## Key Learnings\n- Only an example of one\n```\n````",
            "> ## Key Learnings\n- Only an example of one",
            "I was told to write Key Learnings\n- Only an example of one",
            "## Key Learnings\nNone today.\n\n- Only an example of one",
        ];
        for reply in cases {
            assert_eq!(find(reply), [""; 0], "{reply}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_reply_gives_few_items_of_one_line(reply in "(# Key Learnings\n|\n|- |1\\. |```|  |é|•|some long words){0,60}") {
            let items = find(&reply);
            prop_assert!(items.len() <= MOST && items.iter().all(|item| !item.contains('\n')));
        }
    }
}
