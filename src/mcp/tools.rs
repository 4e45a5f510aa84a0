//! What each tool does. All answer in plain text, which costs a model the least.

use anyhow::{Result, ensure};
use serde_json::json;

use super::arguments::ToolArguments;
use super::call::ToolCall;
use super::sessions;
use crate::base::config::Config;
use crate::base::problem::Problem;
use crate::base::text::{self, clip, squeeze};
use crate::memory::{
    Audience, Budget, Change, Draft, Edit, EntryKind, Filter, Hit, Memory, Session, Turn,
};
use crate::session::Sessions;

/// A text of at most this many bytes is shown whole in a search, which saves a second call.
const SHORT: usize = 600;

pub fn save(call @ ToolCall { args, by, .. }: &ToolCall, change: &Change) -> Result<String> {
    let draft = Draft {
        title: args.required("title")?,
        content: args.required("content")?,
        category: args.text("type")?.unwrap_or_default(),
        tags: args.list("tags")?.unwrap_or_default(),
        topic_key: args.text("topic_key")?,
        files: args.list("files")?.unwrap_or_default(),
        personal: scope(args)? == Some(Audience::Personal),
        pinned: false,
    };
    let saved = change.save(draft, by)?;
    sessions::note_save(call, EntryKind::Save, saved.id)?;
    let sentence = saved.sentence();
    call.saved.set(Some(saved));
    Ok(sentence)
}

pub fn search(call @ ToolCall { memory, args, .. }: &ToolCall) -> Result<String> {
    let limit = args.number("limit")?.filter(|limit| *limit > 0).unwrap_or(10).min(20) as usize;
    let filter = Filter {
        category: args.text("type")?,
        tags: args.list("tags")?.unwrap_or_default(),
        topic_key: args.text("topic_key")?,
        agent: args.text("agent")?,
        audience: scope(args)?,
        ..Filter::default()
    };
    let of_turn = |Hit { found, snippet }: &Hit<Turn>| {
        let text = if found.content.len() <= SHORT { &squeeze(&found.content) } else { snippet };
        format!("{}\n  {}", text::one_line(&found.title()), text::one_line(text))
    };
    let of_memory = |found: &Memory, snippet: &str| {
        let text = if found.content.len() <= SHORT { &found.content } else { snippet };
        format!("{}\n  {}", heading(found), found.inline(text))
    };
    let query = args.text("query")?.filter(|query| query.trim() != "*");
    let entries: Vec<_> = if let Some(id) = args.text("session")? {
        sessions::turns(call, id.trim())?
    } else if args.flag("history") && query.is_none() {
        sessions::list(call, filter.agent.as_deref(), limit)?
    } else if let Some(query) = &query
        && args.flag("history")
    {
        let hits = memory.search_history(query, filter.agent.as_deref(), limit)?;
        hits.iter().map(of_turn).collect()
    } else if let Some(query) = query {
        let hits = memory.search(&query, &filter, limit)?;
        if let Some(best) = hits.first() {
            memory.note_uses(&[best.found.id]);
        }
        hits.iter().map(|hit| of_memory(&hit.found, &hit.snippet)).collect()
    } else {
        let newest = memory.list(&filter, limit)?;
        newest.iter().map(|found| of_memory(found, &clip(&squeeze(&found.content), 200))).collect()
    };
    Ok(if entries.is_empty() { "Nothing matches.".into() } else { entries.join("\n") })
}

pub fn context(call @ ToolCall { env, memory, .. }: &ToolCall) -> Result<String> {
    let config = Config::load(env)?;
    let block = memory.context(Budget::chars(config.context_budget))?;
    Ok(sessions::handover(call, &config)? + &block.text)
}

pub fn get(ToolCall { memory, args, .. }: &ToolCall) -> Result<String> {
    let id = args.id()?;
    let memory = memory.get_live(id).inspect(|_| memory.note_uses(&[id]))?;
    let topic = memory.topic_key.clone().unwrap_or_default();
    let facts = [
        ("agent", memory.origin.agent.clone()),
        ("tags", memory.tags.join(",")),
        ("topic_key", topic),
        ("files", memory.standing.files.join(",")),
    ];
    let facts = facts.iter().filter(|fact| !fact.1.is_empty());
    let facts: String =
        facts.map(|(name, value)| format!("{name}: {}\n", memory.inline(value))).collect();
    Ok(format!("{}\n{facts}\n{}", heading(&memory), memory.quoted_content()))
}

pub fn update(ToolCall { args, by, .. }: &ToolCall, change: &Change) -> Result<String> {
    let cause = "only the user makes a memory personal";
    ensure!(scope(args)? != Some(Audience::Personal), Problem::new(cause, "leave out `scope`"));
    let edit = Edit {
        title: args.text("title")?,
        content: args.text("content")?,
        category: args.text("type")?,
        tags: args.list("tags")?,
        topic_key: args.text("topic_key")?,
        files: args.list("files")?,
    };
    let cause = "there is nothing to change";
    let hint = "pass a new title, content, type, tags, topic_key or files";
    ensure!(edit != Edit::default(), Problem::new(cause, hint));
    let (id, new) = (args.id()?, change.edit(args.id()?, edit, by)?);
    if new.id != id && new.standing.corrects.is_none() {
        let lead = format!("#{id} stays as it is for other branches until this one is merged.");
        return Ok(format!("{lead} Here it is replaced by {}", heading(&new)));
    }
    if new.id != id {
        let lead = format!("#{id} is the team's, and stays as it is until the user reviews this.");
        return Ok(format!("{lead} Saved your correction as {}", heading(&new)));
    }
    Ok(format!("Updated {}", heading(&new)))
}

pub fn summarize(
    call @ ToolCall { env, memory, project, args, by, session, run, .. }: &ToolCall,
    change: &Change,
) -> Result<String> {
    // One server may outlive many sessions, and one agent may run several servers.
    let id = match session.clone().or(args.text("session_id")?) {
        Some(id) => id,
        None => Sessions::read(env, memory)?.latest(&by.agent)?.unwrap_or_default() + run,
    };
    let session = Session { project: project.id(), agent: &by.agent, id: &id };
    let saved = change.summarize(&session, &args.required("content")?, by)?;
    sessions::note_save(call, EntryKind::Summary, saved.id)?;
    Ok(saved.sentence())
}

pub fn current_project(ToolCall { memory, project, .. }: &ToolCall) -> Result<String> {
    let (id, path) = (project.id(), project.place.tree.to_string_lossy());
    let stored =
        memory.store.projects()?.into_iter().find(|known| known.id == *id && known.name != **id);
    let name = stored.map_or_else(|| project.name(), |known| known.name);
    Ok(json!({ "project": id, "name": name, "path": path, "memories": memory.count()? })
        .to_string())
}

pub fn delete(ToolCall { args, by, .. }: &ToolCall, change: &Change) -> Result<String> {
    let memory = change.forget(args.id()?, args.flag("hard_delete"), by)?;
    Ok(format!("Forgot #{}.", memory.id))
}

pub fn stats(ToolCall { env, memory, project, .. }: &ToolCall) -> Result<String> {
    let sessions = Sessions::read(env, memory)?.all()?.len();
    let turns = memory.store.count_turns(project.id())?;
    Ok(json!({ "memories": memory.count()?, "sessions": sessions, "turns": turns }).to_string())
}

fn scope(args: &ToolArguments) -> Result<Option<Audience>> {
    let scope = args.text("scope")?.unwrap_or_default().trim().to_lowercase();
    Ok([Audience::Project, Audience::Personal].into_iter().find(|known| known.name() == scope))
}

fn heading(memory: &Memory) -> String {
    let Memory { id, updated_at, title, .. } = memory;
    let title = memory.inline(&clip(title, 200));
    format!("#{id} ({}, {}) {title}", updated_at.date(), memory.labels())
}
