-- A store that cannot be written is read as if each new table were empty and each new column had
-- its default. Every table whose name starts with `erased_` follows its project through a merge.

-- The file that a memory has or last had, which outlasts the file; see team_rows.rs. `is_own` says
-- that its text was written there from this store.
CREATE TABLE team_ties (
  memory INTEGER PRIMARY KEY,
  project INTEGER NOT NULL,
  path TEXT NOT NULL,
  digest TEXT NOT NULL,
  is_own INTEGER NOT NULL
);
CREATE INDEX by_tied_path ON team_ties (project, path);
CREATE INDEX by_tied_digest ON team_ties (project, digest);
-- Version 2 did not note who shared a memory, but sharing made a second revision.
INSERT OR IGNORE INTO team_ties
SELECT memory, f.project, path, f.digest, revision > 1
FROM team_files f CROSS JOIN memories m ON m.id = f.memory;

-- Hashes of what was erased, so that nothing brings it back; see erase.rs.
CREATE TABLE erased_memories (
  fingerprint TEXT NOT NULL,
  project INTEGER NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (fingerprint, project)
) WITHOUT ROWID;

-- A round of questions that ran out of time has yet to ask about the memories below this id.
ALTER TABLE surveys ADD COLUMN resume_below INTEGER;

-- The summaries and learnings that were taken from each session, for as long as they last.
-- `opening` is the fingerprint of the first prompt that a summary retells; see forget_session.rs.
CREATE TABLE session_memories (
  project INTEGER NOT NULL,
  session TEXT NOT NULL,
  memory INTEGER NOT NULL,
  opening TEXT,
  PRIMARY KEY (project, session, memory)
) WITHOUT ROWID;

-- Turns that have expired, which a transcript may offer again under a newer date. The fingerprint
-- is the start of the turn's digest.
CREATE TABLE expired_turns (
  project INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  PRIMARY KEY (project, fingerprint)
) WITHOUT ROWID;
