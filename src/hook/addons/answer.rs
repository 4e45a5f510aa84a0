//! What the user's hooks and deny rules say to an event, and how an agent is told.

use anyhow::{Result, bail};
use serde_json::Value;

use crate::agent::spec::{Deny, Limit, Moment};
use crate::base::process::Ended;
use crate::base::text;
use crate::hook::dialect::Dialect;
use crate::hook::reply::{Spoken, merged};
use crate::package::kinds::hook::{Hook, Program};

/// Of each of a hook's outputs, in bytes.
const OUTPUT_LIMIT: usize = 10_000;
/// An object with one of these is an answer in Claude Code's form, and anything else is plain text.
const ANSWER_KEYS: [&str; 6] =
    ["hookSpecificOutput", "decision", "continue", "systemMessage", "suppressOutput", "stopReason"];

#[derive(Default)]
pub struct Answer {
    /// Why the tool, the prompt or the end of the turn must not happen.
    pub denials: Vec<String>,
    /// Why the user must be asked first.
    pub questions: Vec<String>,
    /// For the model.
    pub context: Vec<String>,
    /// For the user.
    pub notices: Vec<String>,
}

impl Answer {
    /// An error is the hook's failure. It quotes nothing of the output, which may hold a secret.
    pub fn of(name: &str, hook: &Hook, ended: &Ended) -> Result<Answer> {
        let (moment, mut answer) = (hook.on.moment(), Answer::default());
        let reason = |text: Option<&str>| match text.map(str::trim) {
            Some(text) if !text.is_empty() => text.to_owned(),
            _ => format!("The hook `{name}` denied this."),
        };
        let is_a_line = matches!(hook.program, Program::Line(_));
        let can_block = moment.precedes_a_tool()
            || moment == Moment::AfterTool
            || (is_a_line && matches!(moment, Moment::Prompt | Moment::Stop));
        match ended.status.code() {
            Some(0) => {}
            Some(2) if can_block => {
                return Ok(Answer { denials: vec![reason(Some(&ended.stderr))], ..answer });
            }
            Some(code) => bail!("it ended with the exit code {code}"),
            None => bail!("a signal ended it"),
        }
        let json: Value =
            serde_json::from_slice(text::without_bom(ended.stdout.as_bytes())).unwrap_or_default();
        if !ANSWER_KEYS.iter().any(|key| json.get(key).is_some()) {
            if !is_a_line || matches!(moment, Moment::SessionStart | Moment::Prompt) {
                answer.context.push(ended.stdout.trim().into());
            }
            return Ok(answer);
        }
        let specific = &json["hookSpecificOutput"];
        let why = [&specific["permissionDecisionReason"], &json["reason"], &json["stopReason"]];
        let why = reason(why.into_iter().find_map(Value::as_str));
        let halts = json["continue"] == false;
        match specific["permissionDecision"].as_str().or(json["decision"].as_str()) {
            // The turn ends anyway, and a denial would make it go on.
            _ if halts && moment == Moment::Stop => {}
            Some("deny" | "block") => answer.denials.push(why),
            _ if halts => answer.denials.push(why),
            Some("ask") => answer.questions.push(why),
            _ if specific["updatedInput"].is_object() => {
                bail!("it would rewrite the tool's input, which mnemo cannot pass on")
            }
            _ => {}
        }
        answer.context.extend(specific["additionalContext"].as_str().map(String::from));
        answer.notices.extend(json["systemMessage"].as_str().map(String::from));
        Ok(answer)
    }

    pub fn add(&mut self, other: Answer) {
        self.denials.extend(other.denials);
        self.questions.extend(other.questions);
        self.context.extend(other.context);
        self.notices.extend(other.notices);
    }

    pub fn speak(mut self, dialect: &Dialect) -> Spoken {
        let (Limit::Bytes(most) | Limit::Characters(most)) =
            dialect.hooks.limit.unwrap_or(Limit::Bytes(OUTPUT_LIMIT));
        let joined = |texts: &[String]| {
            let mut distinct = Vec::new();
            for text in texts.iter().filter(|text| !text.is_empty()) {
                if !distinct.contains(&text.as_str()) {
                    distinct.push(text);
                }
            }
            let whole =
                text::first_bytes(&distinct.join("\n\n"), most.min(OUTPUT_LIMIT)).to_owned();
            if whole.is_empty() { None } else { Some(whole) }
        };
        let event = dialect.event;
        if event.ask.is_none() {
            let denials = self
                .questions
                .drain(..)
                .map(|why| format!("This needs the user's approval: {why}"));
            self.denials.extend(denials);
        }
        let denies = !self.denials.is_empty() && event.deny.is_some();
        let line = match (joined(&self.denials), &event.deny) {
            (Some(reason), Some(Deny::ExitCode(code))) => {
                return Spoken { line: Some(reason), code: *code, denies };
            }
            (Some(reason), Some(Deny::Reply(shape))) => Some(dialect.fill(shape, &reason)),
            // A reply at the end of a turn forces another.
            (reason, _) if event.means == Moment::Stop => {
                reason.and_then(|reason| dialect.reply(&reason))
            }
            _ => match event.ask.as_ref().zip(joined(&self.questions)) {
                Some((shape, why)) => Some(dialect.fill(shape, &why)),
                None => joined(&[self.denials, self.context].concat())
                    .and_then(|text| dialect.reply(&text)),
            },
        };
        let notice =
            joined(&self.notices).and_then(|notice| dialect.notice(&text::printable(&notice)));
        Spoken { line: merged(line, notice), code: 0, denies }
    }
}
