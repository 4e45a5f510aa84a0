//! The items under a "Key Learnings" heading in a reply.

use crate::base::markdown::outside_fences;

const MOST: usize = 20;
/// Anything shorter is a word such as "None", not a learning.
const SHORTEST_BYTES: usize = 12;
const LONGEST_BYTES: usize = 4096;

pub fn find(reply: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut position = Position::Outside;
    for line in outside_fences(reply) {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        position = match (position, item(text)) {
            _ if is_our_heading(text) => Position::UnderHeading,
            (Position::Outside, _) => Position::Outside,
            (Position::InList { margin, .. }, _) if text.is_empty() => {
                Position::InList { margin, gap: true }
            }
            (Position::InList { margin, .. }, _) if indent > margin + 1 => {
                continued(&mut items, text, margin)
            }
            (_, Some(item)) => {
                items.push(item.into());
                Position::InList { margin: indent, gap: false }
            }
            _ if text.starts_with('#') || text.starts_with("---") => Position::Outside,
            (Position::InList { margin, gap: false }, None)
                if text.starts_with(char::is_lowercase) =>
            {
                continued(&mut items, text, margin)
            }
            (Position::InList { .. }, None) => Position::Outside,
            // One line may introduce the list.
            (Position::UnderHeading, None) if text.is_empty() || text.ends_with(':') => position,
            (Position::UnderHeading, None) => Position::Outside,
        };
    }
    items.retain(|item| (SHORTEST_BYTES..=LONGEST_BYTES).contains(&item.len()));
    items.truncate(MOST);
    items
}

#[derive(Clone, Copy)]
enum Position {
    Outside,
    UnderHeading,
    /// `margin` is the items' indent, and `gap` says that the last line was blank.
    InList {
        margin: usize,
        gap: bool,
    },
}

fn continued(items: &mut [String], text: &str, margin: usize) -> Position {
    if let Some(last) = items.last_mut() {
        last.extend([" ", text]);
    }
    Position::InList { margin, gap: false }
}

/// The two words alone on a line, however they are dressed: `## Key Learnings:`, `**Key learning**`.
fn is_our_heading(line: &str) -> bool {
    let words = line.trim_matches(|c: char| !c.is_alphabetic());
    let named =
        ["key learnings", "key learning"].iter().any(|name| words.eq_ignore_ascii_case(name));
    named && !line.starts_with(['>', '`', '"', '-'])
}

fn item(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•'])
    };
    Some(rest?.strip_prefix([' ', '\t'])?.trim())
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
