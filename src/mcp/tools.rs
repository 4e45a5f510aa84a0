//! What each tool does. All answer in plain text, which costs a model the least.

use std::cell::Cell;

use anyhow::{Result, ensure};
use serde_json::json;

use super::arguments::ToolArguments;
use super::sessions;
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text::{self, clip, squeeze};
use crate::memory::{
    Audience, Budget, Draft, Edit, EntryKind, Filter, Hit, Memory, Origin, Saved, Session, Store,
};
use crate::project::Project;
use crate::session::Sessions;

/// A text of at most this many bytes is shown whole in a search, which saves a second call.
const SHORT: usize = 600;

pub struct ToolCall<'a> {
    pub env: &'a Env,
    pub store: &'a Store,
    pub project: &'a Project,
    pub args: ToolArguments,
    pub by: Origin,
    pub run: &'a str,
    /// A save is compared with the other memories once the store is free again.
    pub saved: Cell<Option<Saved>>,
}

pub fn save(call @ ToolCall { store, project, args, by, .. }: &ToolCall) -> Result<String> {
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
    let saved = store.save(project.id(), draft, by)?;
    sessions::note_save(call, EntryKind::Save, saved.id)?;
    let sentence = saved.sentence();
    call.saved.set(Some(saved));
    Ok(sentence)
}

pub fn search(call @ ToolCall { store, project, args, .. }: &ToolCall) -> Result<String> {
    let limit = args.number("limit")?.filter(|limit| *limit > 0).unwrap_or(10).min(20) as usize;
    let filter = Filter {
        category: args.text("type")?,
        tags: args.list("tags")?.unwrap_or_default(),
        topic_key: args.text("topic_key")?,
        agent: args.text("agent")?,
        audience: scope(args)?,
        ..Filter::default()
    };
    let entry = |heading: String, content: &str, snippet: &str| {
        let text = if content.len() <= SHORT { &squeeze(content) } else { snippet };
        format!("{}\n  {}", text::one_line(&heading), text::one_line(text))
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
    } else if let Some(query) = query.as_ref().filter(|_| args.flag("history")) {
        let hits = store.search_history(project.id(), query, filter.agent.as_deref(), limit)?;
        hits.iter()
            .map(|Hit { found, snippet }| entry(found.title(), &found.content, snippet))
            .collect()
    } else if let Some(query) = query {
        let hits = store.search(project.id(), &query, &filter, limit)?;
        if let Some(best) = hits.first() {
            store.note_uses(project.id(), &[best.found.id]);
        }
        hits.iter().map(|hit| of_memory(&hit.found, &hit.snippet)).collect()
    } else {
        let newest = store.list(project.id(), &filter, limit)?;
        newest.iter().map(|found| of_memory(found, &clip(&squeeze(&found.content), 200))).collect()
    };
    Ok(if entries.is_empty() { "Nothing matches.".into() } else { entries.join("\n") })
}

pub fn context(call @ ToolCall { env, store, project, .. }: &ToolCall) -> Result<String> {
    let config = Config::load(env)?;
    let block = store.context(project.id(), Budget::chars(config.context_budget))?;
    Ok(sessions::handover(call, &config)? + &block.text)
}

pub fn get(ToolCall { store, project, args, .. }: &ToolCall) -> Result<String> {
    let memory = store.get_live(project.id(), args.id()?)?;
    store.note_uses(project.id(), &[memory.id]);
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

pub fn update(ToolCall { store, project, args, by, .. }: &ToolCall) -> Result<String> {
    ensure!(
        scope(args)? != Some(Audience::Personal),
        Problem::new("only the user makes a memory personal", "leave out `scope`")
    );
    let edit = Edit {
        title: args.text("title")?,
        content: args.text("content")?,
        category: args.text("type")?,
        tags: args.list("tags")?,
        topic_key: args.text("topic_key")?,
        files: args.list("files")?,
    };
    ensure!(
        edit != Edit::default(),
        Problem::new(
            "there is nothing to change",
            "pass a new title, content, type, tags, topic_key or files"
        )
    );
    let (id, new) = (args.id()?, store.edit(project.id(), args.id()?, edit, by)?);
    if new.id != id {
        let lead = format!("#{id} is the team's, and stays as it is until the user reviews this.");
        return Ok(format!("{lead} Saved your correction as {}", heading(&new)));
    }
    Ok(format!("Updated {}", heading(&new)))
}

pub fn summarize(
    call @ ToolCall { env, store, project, args, by, run, .. }: &ToolCall,
) -> Result<String> {
    // One server may outlive many sessions, and one agent may run several servers.
    let id = match args.text("session_id")? {
        Some(id) => id,
        None => {
            Sessions::read(env, store, project.id())?.latest(&by.agent)?.unwrap_or_default() + run
        }
    };
    let session = Session { project: project.id(), agent: &by.agent, id: &id };
    let saved = store.summarize(&session, &args.required("content")?, by)?;
    sessions::note_save(call, EntryKind::Summary, saved.id)?;
    Ok(saved.sentence())
}

pub fn current_project(ToolCall { store, project, .. }: &ToolCall) -> Result<String> {
    let (id, path) = (project.id(), project.place.tree.to_string_lossy());
    let stored = store.projects()?.into_iter().find(|known| known.id == id && known.name != id);
    let name = stored.map_or_else(|| project.name(), |known| known.name);
    Ok(json!({ "project": id, "name": name, "path": path, "memories": store.count(id)? })
        .to_string())
}

pub fn delete(ToolCall { store, project, args, by, .. }: &ToolCall) -> Result<String> {
    let memory = store.forget(project.id(), args.id()?, args.flag("hard_delete"), by)?;
    Ok(format!("Forgot #{}.", memory.id))
}

pub fn stats(ToolCall { env, store, project, .. }: &ToolCall) -> Result<String> {
    let sessions = Sessions::read(env, store, project.id())?.all()?.len();
    let turns = store.count_turns(project.id())?;
    Ok(json!({ "memories": store.count(project.id())?, "sessions": sessions, "turns": turns })
        .to_string())
}

fn scope(args: &ToolArguments) -> Result<Option<Audience>> {
    let scope = args.text("scope")?.unwrap_or_default().trim().to_lowercase();
    Ok([Audience::Project, Audience::Personal].into_iter().find(|known| known.name() == scope))
}

fn heading(memory: &Memory) -> String {
    let Memory { id, updated_at, title, .. } = memory;
    format!(
        "#{id} ({}, {}) {}",
        updated_at.date(),
        memory.labels(),
        memory.inline(&clip(title, 200))
    )
}
