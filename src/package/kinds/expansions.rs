//! What an agent would run or read because a repository's prompt names it.

use crate::base::env::Env;
use crate::base::markdown;
use crate::package::prompt_file::with_spaces_after;

const SHELL: &str = "!`";

/// As `Body::programs`, for a text in Claude Code's spelling.
pub fn shell_lines(text: &str) -> Vec<String> {
    let command = |at: usize| text[at + SHELL.len()..].split('`').next().unwrap_or_default();
    let inline = shell_marks(text).into_iter().map(|at| format!("runs {}", command(at)));
    inline.chain(shell_blocks(text)).collect()
}

/// The same for the code blocks that open with `!`.
pub fn shell_blocks(text: &str) -> Vec<String> {
    let block = |rest: &str| format!("runs {}", rest.split("```").next().unwrap_or(rest).trim());
    text.split("```!").skip(1).map(block).collect()
}

/// One that merely ends a code span, as in `vec!`, is none.
fn shell_marks(text: &str) -> Vec<usize> {
    if !text.contains(SHELL) {
        return Vec::new();
    }
    let prose = markdown::prose(text);
    let opens = |at: &usize| {
        let before = text[..*at].chars().next_back();
        before.is_none_or(char::is_whitespace) || prose.iter().any(|range| range.contains(at))
    };
    text.match_indices(SHELL).map(|(at, _)| at).filter(opens).collect()
}

/// A skill's text, in which no agent runs more than `shell_lines` shows, or reads outside the repository.
pub fn confined(env: &Env, text: &str) -> String {
    let shown = shell_marks(text);
    let others = text.match_indices(SHELL).map(|(at, _)| at).filter(|at| !shown.contains(at));
    without_outside_files(env, &with_spaces_after(text, others))
}

/// Some agents put the file that `@PATH` names into the prompt. A user's own text stays as it is.
pub fn without_outside_files(env: &Env, text: &str) -> String {
    let Some(checkout) = &env.checkout else { return text.into() };
    let leads_out = |at: &usize| {
        let before = text[..*at].chars().next_back();
        let word = text[at + 1..].split(|c: char| c.is_whitespace() || "`,".contains(c)).next();
        let name = word.unwrap_or_default().trim_end_matches(['.', ';', ':', ')', '!', '?']);
        let path = checkout.root.join(name);
        // Shared text is the same on every system, whichever has a folder named like `@/lib`.
        let exists = if env.is_sharing() { path.is_file() } else { path.exists() };
        before.is_none_or(|c| !c.is_alphanumeric() && c != '`')
            && (name.starts_with('~') || name.contains("../") || (exists && !checkout.holds(&path)))
    };
    with_spaces_after(text, text.match_indices('@').map(|(at, _)| at).filter(leads_out))
}
