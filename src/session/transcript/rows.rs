//! The words in a transcript's row.

use super::message::MessageKind;
use crate::agent::payload::Payload;
use crate::agent::spec::{OneOrMore, Rows, Transcript};

/// One kind of row that holds words.
pub struct RowKind<'a> {
    pub kind: MessageKind,
    pub rows: &'a Rows,
    /// They were said within a turn, beside its prompt and its replies.
    pub is_aside: bool,
}

impl<'a> RowKind<'a> {
    pub fn all_of(format: &'a Transcript) -> Vec<RowKind<'a>> {
        let Transcript { user, assistant, summary, plans, interjections, .. } = format;
        RowKind::list([user, assistant, summary], plans, interjections)
    }

    pub fn list(
        [user, assistant, summary]: [&'a Option<Rows>; 3],
        plans: &'a [Rows],
        interjections: &'a [Rows],
    ) -> Vec<RowKind<'a>> {
        let kinds = [
            (MessageKind::Prompt, user.as_slice(), false),
            (MessageKind::Response, assistant.as_slice(), false),
            (MessageKind::Summary, summary.as_slice(), false),
            (MessageKind::Response, plans, true),
            (MessageKind::Prompt, interjections, true),
        ];
        let each = |(kind, rows, is_aside): (_, &'a [Rows], _)| {
            rows.iter().map(move |rows| RowKind { kind, rows, is_aside })
        };
        kinds.into_iter().flat_map(each).collect()
    }
}

/// What was said in a row, still with the agent's tags: by the first ordinary kind that it is of,
/// and by every kind of aside.
pub fn words_in<'a>(row: &Payload, kinds: &'a [RowKind]) -> Vec<(&'a RowKind<'a>, String)> {
    let (mut found, mut has_speaker) = (Vec::new(), false);
    for kind in kinds {
        let rows = kind.rows;
        if (has_speaker && !kind.is_aside) || !row.passes(&rows.when) {
            continue;
        }
        has_speaker |= !kind.is_aside;
        let texts = match &rows.each {
            Some(list) => {
                let parts = row.members(list).filter(|part| part.passes(&rows.with));
                Vec::from_iter(parts.filter_map(|part| part.text(&rows.text)))
            }
            None => Vec::from_iter(row.text(&rows.text)),
        };
        found.extend(texts.iter().filter_map(|text| Some((kind, unwrapped(text, rows)?.into()))));
    }
    found
}

fn unwrapped<'a>(mut text: &'a str, rows: &Rows) -> Option<&'a str> {
    if let Some(starts) = &rows.starts {
        text = starts.list().iter().find_map(|start| text.trim_start().strip_prefix(start))?;
    }
    if let Some(ends) = &rows.after {
        text = ends.list().iter().find_map(|end| text.split_once(end))?.1;
    }
    let mut trailers = rows.before.iter().flat_map(OneOrMore::list);
    text = trailers.find_map(|trailer| text.rsplit_once(trailer)).map_or(text, |(words, _)| words);
    if text.trim().is_empty() { None } else { Some(text) }
}
