//! What someone said, without what the agent or mnemo put around it.

use serde::{Deserialize, Serialize};

use super::{learnings, notices};
use crate::agent::spec::Tags;
use crate::base::redact::{self, KnownSecrets};
use crate::base::text::first_bytes;
use crate::memory::{Role, TEXT_LIMIT, redacted_start, turn_fingerprint};

/// All that mnemo injects is inside one of these.
const OWN_TAGS: [&str; 3] = ["mnemo-note", "mnemo-memory", "mnemo-handover"];
/// How much of one message is looked at.
const SCANNED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MessageKind {
    Prompt,
    Response,
    Summary,
    /// Those of a reply that is not archived, one to a line.
    Learnings,
}

impl MessageKind {
    /// Whose turn it is in the archive, if it goes there.
    pub fn role(self) -> Option<Role> {
        match self {
            MessageKind::Prompt => Some(Role::User),
            MessageKind::Response => Some(Role::Assistant),
            MessageKind::Summary | MessageKind::Learnings => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub kind: MessageKind,
    /// Redacted, and never empty.
    pub text: String,
    /// The user put some of it between `<private>` tags.
    #[serde(skip)]
    pub had_private_part: bool,
    /// It is a copy of something that must not be kept.
    #[serde(skip)]
    pub is_withheld: bool,
    /// It was said within a turn, beside the prompt and the replies: an interjection or a plan.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_aside: bool,
    /// Those that the user typed in it.
    #[serde(skip)]
    secrets: KnownSecrets,
}

impl PartialEq for Message {
    fn eq(&self, other: &Message) -> bool {
        (self.kind, &self.text) == (other.kind, &other.text)
    }
}

impl Message {
    pub fn of_redacted(kind: MessageKind, text: String) -> Message {
        let secrets = KnownSecrets::default();
        Message {
            kind,
            text,
            had_private_part: false,
            is_withheld: false,
            is_aside: false,
            secrets,
        }
    }

    pub fn with_aside(self, is_aside: bool) -> Message {
        Message { is_aside, ..self }
    }

    pub fn begins_turn(&self) -> bool {
        self.kind == MessageKind::Prompt && !self.is_aside
    }

    pub fn new(kind: MessageKind, text: &str, tags: &Tags) -> Option<Message> {
        let text = first_bytes(text, SCANNED_BYTES);
        if kind == MessageKind::Prompt && notices::is_command_output(text) {
            return None;
        }
        let typed = if kind == MessageKind::Prompt {
            Some(notices::as_typed(text, &tags.inserted))
        } else {
            None
        };
        let text = typed.as_deref().unwrap_or(text);
        let common = OWN_TAGS.into_iter().chain(notices::COMMON_TAGS);
        let text = notices::without(text, common.chain(tags.ignore.iter().map(String::as_str)));
        let wrapper = match kind {
            MessageKind::Prompt => tags.prompt.as_deref(),
            MessageKind::Response | MessageKind::Learnings => None,
            MessageKind::Summary => tags.summary.as_deref(),
        };
        let words = wrapper.and_then(|tag| notices::inside(&text, tag)).unwrap_or(&text).trim();
        let words = if kind == MessageKind::Prompt { notices::users_words(words) } else { words };
        // Redacting a pasted log would outlast a prompt's deadline, and only a reply's end can matter.
        let text =
            if kind == MessageKind::Response { redact::text(words) } else { redacted_start(words) };
        if text.is_empty() {
            return None;
        }
        let mut message = Message::of_redacted(kind, text);
        if kind == MessageKind::Prompt {
            message.had_private_part = redact::has_private_part(words);
            if message.text.contains(redact::MARK) {
                message.secrets = KnownSecrets::in_text(first_bytes(words, TEXT_LIMIT));
            }
        }
        Some(message)
    }

    /// Takes out the secrets of the conversation so far, to which it adds its own.
    pub fn redact_echoes(&mut self, known: &mut KnownSecrets) {
        known.learn(&self.secrets);
        known.redact(&mut self.text);
    }

    /// `None` unless it is a turn.
    pub fn fingerprint(&self) -> Option<String> {
        Some(turn_fingerprint(self.kind.role()?, &self.text))
    }

    /// What may be kept of it. Without an archive, that is only what becomes a memory.
    pub fn kept(self, archive: bool) -> Option<Message> {
        match self.kind {
            MessageKind::Prompt if !archive => None,
            MessageKind::Response if !archive => {
                let kept =
                    Message::of_redacted(MessageKind::Learnings, self.learnings().join("\n"));
                if kept.text.is_empty() { None } else { Some(kept) }
            }
            _ => Some(self),
        }
    }

    pub fn holds_memory(&self) -> bool {
        self.kind == MessageKind::Summary || !self.learnings().is_empty()
    }

    pub fn learnings(&self) -> Vec<String> {
        match self.kind {
            MessageKind::Response => learnings::find(&self.text),
            MessageKind::Learnings => self.text.lines().map(String::from).collect(),
            MessageKind::Prompt | MessageKind::Summary => Vec::new(),
        }
    }
}

pub fn fingerprints<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<String> {
    messages.into_iter().filter_map(Message::fingerprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_speakers_words_remain() {
        let tags = Tags { prompt: Some("q".into()), ignore: vec!["x".into()], ..Tags::default() };
        let said =
            |text| Message::new(MessageKind::Prompt, text, &tags).map(|message| message.text);
        assert_eq!(said("<x>a</x>time <q>\nfix <x>b</x>it\n</q>").unwrap(), "fix it");
        assert_eq!(
            said("why <mnemo-memory>?\n<mnemo-memory>a</mnemo-memory>").unwrap(),
            "why <mnemo-memory>?"
        );
        assert_eq!(said("<mnemo-note>\nSave.\n</mnemo-note>\n"), None);
    }

    #[test]
    fn a_long_prompt_is_cut_but_not_through_a_secret() {
        let start = "x".repeat(crate::memory::TEXT_LIMIT - 12);
        let prompt = format!("{start} ghp_{} and more", "a1".repeat(18));
        let message = Message::new(MessageKind::Prompt, &prompt, &Tags::default()).unwrap();
        assert_eq!(message.text.strip_prefix(&start), Some(" [redacted] "));
    }
}
