-- A hook may be the first to run this, so it must take no time in a store of any size: it adds
-- tables and columns, and leaves work on rows to `chores`. A store that cannot be written is read
-- as if each new table were empty and each new column had its default.

-- Work that is due, and how far it has got. chores.rs has the names.
CREATE TABLE chores (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  position INTEGER NOT NULL DEFAULT 0
);
-- Version 1 made other search terms, and left deleted text in the indexes and the free pages.
INSERT INTO chores (name)
SELECT column1 FROM (VALUES
  ('index memories'), ('index turns'), ('purge memory index'), ('purge turn index'), ('vacuum')
) WHERE EXISTS (SELECT 1 FROM projects WHERE key > 0) OR EXISTS (SELECT 1 FROM origins);

-- Turns that the user deleted, which an agent's transcript may offer again. The fingerprint is the
-- start of the turn's digest.
CREATE TABLE erased_turns (
  project INTEGER NOT NULL REFERENCES projects,
  session TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  PRIMARY KEY (project, session, fingerprint)
) WITHOUT ROWID;
-- In version 1, an empty session is all that shows of erasing or of history being off. No turn has
-- this fingerprint, but an import passes over the session.
INSERT OR IGNORE INTO erased_turns
SELECT project, id, '' FROM sessions WHERE NOT EXISTS (SELECT 1 FROM turns WHERE session = key);

-- When each field was changed, as JSON; see merge.rs.
ALTER TABLE memories ADD COLUMN changes TEXT NOT NULL DEFAULT '{}';

-- How often a memory was recalled or asked for, and when last. worth.rs reads these three.
CREATE TABLE uses (
  memory INTEGER PRIMARY KEY,
  project INTEGER NOT NULL,
  count INTEGER NOT NULL,
  at INTEGER NOT NULL
);
CREATE INDEX by_last_use ON uses (project, at);
-- An index has to read rows. This one reads no text, and the first session needs it.
CREATE INDEX by_lasting_type ON memories (project, kind, type, updated_at)
  WHERE state = 'live' AND type IN ('convention', 'preference', 'decision', 'architecture');

-- A cache of what the embedding model made of each live memory's text.
CREATE TABLE vectors (
  project INTEGER NOT NULL,
  memory INTEGER NOT NULL,
  model TEXT NOT NULL,
  text_digest TEXT NOT NULL,
  vector BLOB NOT NULL,
  PRIMARY KEY (project, memory)
) WITHOUT ROWID;

-- Where a session ran and how it stands. sessions.rs explains these.
ALTER TABLE sessions ADD COLUMN checkout TEXT;
ALTER TABLE sessions ADD COLUMN branch TEXT;
ALTER TABLE sessions ADD COLUMN active_at INTEGER;
ALTER TABLE sessions ADD COLUMN tick INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN finished INTEGER NOT NULL DEFAULT 1;
-- Digests of turns. Words that are said again add no turn, so the newest turn need not be the last.
ALTER TABLE sessions ADD COLUMN last_request TEXT;
ALTER TABLE sessions ADD COLUMN last_reply TEXT;
CREATE INDEX by_activity ON sessions (project, ifnull(active_at, started_at), tick);

-- What a session was given, edited and saved. `memories` is a JSON list of ids.
CREATE TABLE journal (
  id INTEGER PRIMARY KEY,
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  at INTEGER NOT NULL,
  kind TEXT NOT NULL,
  subject TEXT,
  memories TEXT NOT NULL,
  chars INTEGER NOT NULL
);
CREATE INDEX by_session ON journal (session, kind);
CREATE INDEX by_entry_age ON journal (at);

-- Where in the code it was saved, as JSON; see anchor.rs.
ALTER TABLE memories ADD COLUMN anchor TEXT NOT NULL DEFAULT '{}';
-- Two indexes of the live memories: by the paths that they cite, and by their unmerged branches.
CREATE TABLE citations (
  project INTEGER NOT NULL,
  path TEXT NOT NULL,
  memory INTEGER NOT NULL,
  PRIMARY KEY (project, path, memory)
) WITHOUT ROWID;
CREATE INDEX by_citing_memory ON citations (memory);
CREATE TABLE unmerged (
  project INTEGER NOT NULL,
  memory INTEGER NOT NULL,
  branch TEXT NOT NULL,
  has_topic INTEGER NOT NULL,
  PRIMARY KEY (project, memory)
) WITHOUT ROWID;

-- What git's history has answered; see git_answers.rs. A file that was deleted is renamed to ''.
CREATE TABLE surveys (
  id INTEGER PRIMARY KEY,
  project INTEGER NOT NULL,
  branch TEXT NOT NULL,
  head TEXT NOT NULL,
  merged_here TEXT,
  UNIQUE (project, branch, head)
);
CREATE TABLE read_commits (
  project INTEGER NOT NULL,
  id TEXT NOT NULL,
  PRIMARY KEY (project, id)
) WITHOUT ROWID;
CREATE TABLE removals (
  project INTEGER NOT NULL,
  path TEXT NOT NULL,
  renamed_to TEXT NOT NULL,
  PRIMARY KEY (project, path, renamed_to)
) WITHOUT ROWID;
CREATE INDEX by_new_name ON removals (project, renamed_to);

-- The memories that a person kept in a review, each with the date of the text that they saw.
CREATE TABLE kept (
  memory INTEGER PRIMARY KEY,
  project INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
);

-- The notes that imports took from other programs, and the digest of the text that each had then.
-- A row outlasts its memory. `agent` loads the note from `file` by itself.
CREATE TABLE imported_notes (
  project INTEGER NOT NULL,
  key TEXT NOT NULL,
  memory INTEGER NOT NULL,
  digest TEXT NOT NULL,
  agent TEXT,
  file TEXT,
  PRIMARY KEY (project, key)
) WITHOUT ROWID;
CREATE INDEX by_loader ON imported_notes (project, agent) WHERE agent IS NOT NULL;

-- The team's files in each checkout; see team_index.rs. A file that is skipped has no memory.
CREATE TABLE team_folders (
  key INTEGER PRIMARY KEY,
  project INTEGER NOT NULL,
  tree TEXT NOT NULL,
  stamp INTEGER,
  UNIQUE (project, tree)
);
CREATE TABLE team_files (
  folder INTEGER NOT NULL,
  path TEXT NOT NULL,
  project INTEGER NOT NULL,
  stamp INTEGER,
  digest TEXT,
  memory INTEGER,
  PRIMARY KEY (folder, path)
) WITHOUT ROWID;
CREATE INDEX by_team_memory ON team_files (memory);
CREATE INDEX by_sharing ON memories (project) WHERE kind = 'shared';
