-- Row 0 holds the personal memories. `live` saves the context block a count.
CREATE TABLE projects (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  name TEXT,
  live INTEGER NOT NULL DEFAULT 0
);
INSERT INTO projects (key, id) VALUES (0, '');

CREATE TABLE origins (
  key INTEGER PRIMARY KEY,
  agent TEXT NOT NULL,
  source TEXT NOT NULL,
  client TEXT NOT NULL,
  transport TEXT NOT NULL,
  UNIQUE (agent, source, client, transport)
);

-- `id` is what people type, on this machine; `uid` is the same on every machine.
CREATE TABLE memories (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uid TEXT NOT NULL,
  project INTEGER NOT NULL REFERENCES projects,
  origin INTEGER NOT NULL REFERENCES origins,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  superseded_by TEXT,
  pinned INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  digest TEXT NOT NULL,
  type TEXT NOT NULL,
  topic TEXT,
  tags TEXT NOT NULL,
  title TEXT NOT NULL,
  content TEXT NOT NULL,
  UNIQUE (project, uid)
);
CREATE INDEX by_tier ON memories (project, iif(pinned, 'pinned', kind), updated_at)
  WHERE state = 'live';
CREATE INDEX by_digest ON memories (project, digest);
CREATE INDEX by_topic ON memories (project, topic) WHERE topic IS NOT NULL;
CREATE INDEX by_successor ON memories (project, superseded_by) WHERE superseded_by IS NOT NULL;

CREATE TABLE last_saves (
  project INTEGER NOT NULL REFERENCES projects,
  agent TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (project, agent)
) WITHOUT ROWID;

CREATE TABLE sessions (
  key INTEGER PRIMARY KEY,
  project INTEGER NOT NULL REFERENCES projects,
  agent TEXT NOT NULL,
  id TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  UNIQUE (project, agent, id)
);

CREATE TABLE turns (
  id INTEGER PRIMARY KEY,
  session INTEGER NOT NULL REFERENCES sessions,
  at INTEGER NOT NULL,
  role TEXT NOT NULL,
  digest TEXT NOT NULL,
  content TEXT NOT NULL,
  UNIQUE (session, digest)
);
CREATE INDEX by_age ON turns (at);

-- Which live rows hold which terms. index.rs makes the terms and the row ids.
CREATE VIRTUAL TABLE memory_terms USING fts5 (
  terms, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii'
);
CREATE VIRTUAL TABLE turn_terms USING fts5 (
  terms, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii'
);
