//! What the model answers, and in which order.

use serde_json::Value;

use super::Request;

#[derive(Debug)]
pub struct Reply {
    pub(super) content: Content,
    /// How much of the context the model reports as used.
    pub(super) input_tokens: u32,
    unless_sent: Option<&'static str>,
    pub(super) is_rate_limit: bool,
    repeats_check_words: bool,
}

#[derive(Debug)]
pub(super) enum Content {
    Text(String),
    Call { tool: String, arguments: Value },
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Content::Text(text.into()))
    }

    /// Calls the offered tool with the shortest name that holds `tool`.
    pub fn call(tool: &str, arguments: Value) -> Self {
        let tool = tool.to_owned();
        Self::new(Content::Call { tool, arguments })
    }

    /// Repeats the words of `mnemo verify` that the request holds.
    pub fn check_words() -> Self {
        Self { repeats_check_words: true, ..Self::text("") }
    }

    /// Answers this request, and all after it, with status 429.
    pub fn rate_limit() -> Self {
        Self { is_rate_limit: true, ..Self::text("") }
    }

    /// Reports a context larger than any model's, which makes an agent compact.
    pub fn filling_the_context(mut self) -> Self {
        self.input_tokens = 2_000_000;
        self
    }

    /// Waits for a request without `words`. A subagent's lacks its parent's prompt.
    pub fn unless_sent(mut self, words: &'static str) -> Self {
        self.unless_sent = Some(words);
        self
    }

    fn new(content: Content) -> Self {
        Self {
            content,
            input_tokens: 10,
            unless_sent: None,
            is_rate_limit: false,
            repeats_check_words: false,
        }
    }

    fn fits(&self, request: &Request) -> bool {
        self.unless_sent.is_none_or(|words| !request.holds(words))
    }
}

#[derive(Default)]
pub(super) struct Script {
    replies: Vec<Reply>,
    missing_tool: Option<String>,
    is_limited: bool,
}

impl Script {
    pub fn new(replies: Vec<Reply>) -> Self {
        Self { replies, ..Self::default() }
    }

    pub fn reply_to(&mut self, request: &Request) -> Reply {
        let Some(next) = self.replies.iter().position(|reply| reply.fits(request)) else {
            return if self.is_limited { Reply::rate_limit() } else { Reply::text("Done.") };
        };
        let mut reply = self.replies.remove(next);
        self.is_limited |= reply.is_rate_limit;
        if reply.repeats_check_words {
            let word = regex_lite::Regex::new("mnemo-check-[0-9a-f]{8}").unwrap();
            let words = Vec::from_iter(word.find_iter(&request.text).map(|found| found.as_str()));
            reply.content = Content::Text(format!("I see: {}", words.join(", ")));
        }
        if let Content::Call { tool, .. } = &mut reply.content {
            let Some(name) = request.offered_name(tool) else {
                self.missing_tool = Some(format!("{tool} is not among {:?}", request.tools));
                return Reply::text("That tool is missing.");
            };
            *tool = name.to_owned();
        }
        reply
    }

    pub fn is_played(&self) -> bool {
        self.replies.is_empty()
    }

    pub fn assert_played(&self) {
        if let Some(problem) = &self.missing_tool {
            panic!("{problem}");
        }
        let left = &self.replies;
        assert!(left.is_empty(), "the agent never asked for {left:?}");
    }
}
