//! Text in a message that no one said: command output, and what an agent's harness adds.

use std::borrow::Cow;

use crate::agent::spec::Insertion;

/// Agents copy these from one another and run each other's hooks, so they count for all. A spec
/// adds its own.
pub const COMMON_TAGS: [&str; 18] = [
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "user_shell_command",
    "system-reminder",
    "system_reminder",
    "system_notification",
    "task-notification",
    "subagent_notification",
    "turn_aborted",
    "bash-notification",
    "user-prompt-submit-hook",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
];
/// Command output may hold any tag, or be cut short, so a message that begins so is dropped whole.
const OUTPUT_OPENINGS: [&str; 6] = [
    "<bash-stdout",
    "<bash-stderr",
    "<local-command-stdout",
    "<local-command-stderr",
    "<user_shell_command",
    "I ran the following shell command:\n```",
];
/// In lower case. Such a note heads a message that is all the harness's.
const HEADINGS: [&str; 7] = [
    "[system:",
    "[system]",
    "[system notification",
    "[system note",
    "[system notice",
    "[system message",
    "[system reminder",
];
/// Tags of one word that are a harness's when they have attributes.
const PLAIN_TAGS: [&str; 5] = ["channel", "notification", "reminder", "system", "tick"];
/// Such a note stands beside the user's words.
const REMARKS: [&str; 4] =
    ["[Request interrupted", "[User message received", "[Image: ", "[Tool use interrupted"];

/// The text without the elements of these names. A tag that is never closed is only being talked
/// about, and stays.
pub fn without<'a>(text: &str, tags: impl Iterator<Item = &'a str>) -> String {
    if text.contains("</") { tags.fold(text.into(), without_one) } else { text.into() }
}

fn without_one(text: String, tag: &str) -> String {
    let (open, close) = (format!("<{tag}"), format!("</{tag}>"));
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive(&close) {
        let mut starts = piece.rmatch_indices(&open).map(|(at, _)| at);
        let start = starts.find(|at| piece[at + open.len()..].starts_with(['>', ' ', '\n']));
        kept += match start {
            Some(start) if piece.ends_with(&close) => &piece[..start],
            _ => piece,
        };
    }
    kept
}

/// A prompt without what was inserted into it, and a slash command as it was typed.
pub fn as_typed<'a>(prompt: &'a str, inserted: &[Insertion]) -> Cow<'a, str> {
    if let Some(command) = slash_command(prompt.trim_start()) {
        return command.into();
    }
    let mut prompt = Cow::from(prompt);
    for insertion in inserted {
        if prompt.contains(&insertion.from) {
            prompt = without_insertion(&prompt, insertion).into();
        }
    }
    prompt
}

fn without_insertion(mut rest: &str, Insertion { from, to }: &Insertion) -> String {
    let start_in = |text: &str| {
        let mut starts = text.match_indices(from).map(|(at, _)| at);
        starts.find(|&at| at == 0 || text[..at].ends_with('\n'))
    };
    let mut kept = String::new();
    while let Some(start) = start_in(rest) {
        let after = match to {
            Some(to) => rest[start..].split_once(to).map(|(_, after)| after),
            None => Some(""),
        };
        let Some(after) = after.filter(|after| after.len() < rest.len()) else { break };
        kept += &rest[..start];
        rest = after;
    }
    kept + rest
}

/// One of the agent's own commands, which has its name first, says nothing without arguments.
fn slash_command(prompt: &str) -> Option<String> {
    if !prompt.starts_with("<command-") {
        return None;
    }
    let (name, arguments) =
        (inside(prompt, "command-name")?, inside(prompt, "command-args").unwrap_or_default());
    let is_mute = prompt.starts_with("<command-name>") && arguments.trim().is_empty();
    Some(if is_mute {
        String::new()
    } else {
        format!("/{} {arguments}", name.trim_start_matches('/'))
    })
}

pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

pub fn is_command_output(prompt: &str) -> bool {
    OUTPUT_OPENINGS.iter().any(|opening| prompt.trim_start().starts_with(opening))
}

/// A prompt without the notices that lead it.
pub fn users_words(mut prompt: &str) -> &str {
    while let Some(rest) = after_notice(prompt) {
        prompt = rest.trim_start();
    }
    prompt
}

fn after_notice(text: &str) -> Option<&str> {
    let start = crate::base::text::first_bytes(text, 32).to_lowercase();
    if HEADINGS.iter().any(|heading| start.starts_with(heading)) {
        return Some("");
    }
    if REMARKS.iter().any(|remark| text.starts_with(remark)) {
        return Some(text.split_once(']')?.1.trim_start_matches(':'));
    }
    // Pasted HTML and XML have names of one word, and people's own tags have no attributes.
    let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
    let (name, attributes) = tag.split_once(char::is_whitespace)?;
    let is_compound = name.contains(['-', '_']) || PLAIN_TAGS.contains(&name);
    if !is_compound || !attributes.contains('=') {
        return None;
    }
    if tag.ends_with('/') { Some(rest) } else { Some(rest.split_once(&format!("</{name}>"))?.1) }
}

#[cfg(test)]
mod tests {
    use crate::agent::spec::Tags;
    use crate::session::transcript::{Message, MessageKind};

    fn words(prompt: &str) -> String {
        let message = Message::new(MessageKind::Prompt, prompt, &Tags::default());
        message.map(|message| message.text).unwrap_or_default()
    }

    #[test]
    fn output_and_notices_are_not_the_users_words() {
        for (prompt, left) in [
            ("<bash-input>cat .env</bash-input>", ""),
            ("<bash-stdout>a</bash-stdout> b</bash-stdout><bash-stderr></bash-stderr>", ""),
            ("<bash-stdout>cut sho", ""),
            ("<user_shell_command>\n<command>ls</command>\n</user_shell_command>", ""),
            ("I ran the following shell command:\n```sh\nls\n```", ""),
            ("Fix it <system-reminder id=\"1\">a</system-reminder>", "Fix it"),
            ("<teammate-message from=\"a\">Done</teammate-message>\n<a_b c=\"d\"/> Fix", "Fix"),
            ("<ide_opened_file>The user opened a.rs</ide_opened_file>\nFix it", "Fix it"),
            ("<notification type=\"done\">A task has ended.</notification>", ""),
            ("[System Message] A task has ended.", ""),
            ("[Request interrupted by user for tool use]", ""),
            ("[Request interrupted by user]\nFix it", "Fix it"),
            ("[SYSTEM NOTIFICATION - NOT USER INPUT]\nA task has ended.", ""),
        ] {
            assert_eq!(words(prompt), left, "{prompt}");
        }
    }

    #[test]
    fn what_only_looks_like_them_stays() {
        for prompt in [
            "<div class=\"a\">Why is this red?</div>",
            "<task_description>Fix it</task_description>",
            "What is <bash-stdout>, or <system-reminder id=1>?",
            "<system-reminders>a</system-reminder>",
            "[systemd] The unit fails",
            "[system tests] They fail",
            "[WIP] Fix it",
        ] {
            assert_eq!(words(prompt), prompt);
        }
    }
}
