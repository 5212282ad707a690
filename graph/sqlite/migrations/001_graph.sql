-- A column named n is a row number, by which other tables refer to the row.
-- IDs are hashes, so that each entry in an index on one dirties a page of its
-- own; row numbers rise, and entries keyed by them share pages.
--
-- A time is microseconds since 1970. One that a caller gave has its offset
-- beside it, in seconds east of UTC.

CREATE TABLE spaces (
    n       INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    epoch   TEXT NOT NULL,
    seq     INTEGER NOT NULL,
    erasing INTEGER NOT NULL
) STRICT;

CREATE TABLE conversations (
    n        INTEGER PRIMARY KEY,
    space    INTEGER NOT NULL,
    id       TEXT NOT NULL,
    messages INTEGER NOT NULL,
    UNIQUE (space, id)
) STRICT;

CREATE TABLE messages (
    n            INTEGER PRIMARY KEY,
    space        INTEGER NOT NULL,
    key          TEXT NOT NULL,
    conversation INTEGER NOT NULL,
    position     INTEGER NOT NULL,
    ordinal      INTEGER NOT NULL,
    id           TEXT NOT NULL,
    role         TEXT NOT NULL,
    speaker      TEXT NOT NULL,
    said_at      INTEGER NOT NULL,
    said_offset  INTEGER NOT NULL,
    stored_at    INTEGER NOT NULL,
    metadata     BLOB,
    text         TEXT NOT NULL,
    UNIQUE (space, key)
) STRICT;
CREATE INDEX messages_by_position ON messages (conversation, position);
CREATE INDEX messages_by_ordinal ON messages (space, ordinal);

-- Also the change log: a deleted content keeps its row, with only its ID and
-- its number in the change sequence. The columns that walks read come first.
CREATE TABLE contents (
    n         INTEGER PRIMARY KEY,
    space     INTEGER NOT NULL,
    id        TEXT NOT NULL,
    seq       INTEGER NOT NULL,
    kind      TEXT, -- NULL once deleted
    subject   TEXT,
    slot      TEXT,
    model     TEXT, -- of its vector; empty if it has none
    vector_of TEXT,
    tags      BLOB, -- packed
    cues      BLOB, -- packed
    entry     BLOB,
    details   BLOB, -- packed: the fields that no query looks at
    text      TEXT,
    UNIQUE (space, id)
) STRICT;
CREATE INDEX contents_by_seq ON contents (space, seq);
CREATE INDEX contents_by_model ON contents (space, model);
CREATE INDEX notes_by_kind ON contents (space, kind, id) WHERE kind <> 'passage';
CREATE INDEX facts_by_subject ON contents (space, subject, id) WHERE subject IS NOT NULL;
CREATE INDEX facts_by_slot ON contents (space, slot) WHERE slot IS NOT NULL;

CREATE TABLE vectors (
    content INTEGER PRIMARY KEY,
    vector  BLOB
) STRICT;

-- Cues and tags. A path is not stored: it is the contents that are filed under
-- both of its labels. Nor is a name: it is read from a content, so that no
-- spelling outlives the contents that have it.
CREATE TABLE labels (
    n        INTEGER PRIMARY KEY,
    space    INTEGER NOT NULL,
    is_tag   INTEGER NOT NULL,
    id       TEXT NOT NULL,
    contents INTEGER NOT NULL,
    UNIQUE (space, is_tag, id)
) STRICT;

CREATE TABLE filings (
    label   INTEGER NOT NULL,
    content INTEGER NOT NULL,
    PRIMARY KEY (label, content)
) STRICT, WITHOUT ROWID;

-- Sources and influences alike.
CREATE TABLE dependents (
    message INTEGER NOT NULL,
    content INTEGER NOT NULL,
    PRIMARY KEY (message, content)
) STRICT, WITHOUT ROWID;

CREATE TABLE links (
    origin   INTEGER NOT NULL,
    target   INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    relation TEXT NOT NULL,
    PRIMARY KEY (origin, target, kind)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);

-- Like contents, episodes are their own change log.
CREATE TABLE episodes (
    n           INTEGER PRIMARY KEY,
    space       INTEGER NOT NULL,
    key         TEXT NOT NULL,
    seq         INTEGER NOT NULL,
    id          TEXT, -- NULL once deleted
    reward      REAL,
    time        INTEGER,
    time_offset INTEGER,
    stored_at   INTEGER,
    steps       INTEGER,
    revision    TEXT,
    embedded    INTEGER,
    model       TEXT,
    task        TEXT,
    metadata    BLOB,
    vector      BLOB,
    UNIQUE (space, key)
) STRICT;
CREATE INDEX episodes_by_seq ON episodes (space, seq);

CREATE TABLE steps (
    n           INTEGER PRIMARY KEY,
    space       INTEGER NOT NULL,
    episode     TEXT NOT NULL,
    position    INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    time_offset INTEGER NOT NULL,
    state       TEXT NOT NULL,
    action      TEXT NOT NULL,
    observation TEXT NOT NULL,
    metadata    BLOB,
    vector      BLOB,
    UNIQUE (space, episode, position)
) STRICT;

CREATE TABLE records (
    n     INTEGER PRIMARY KEY,
    space INTEGER NOT NULL, -- -1 for a shared record
    kind  TEXT NOT NULL,
    id    TEXT NOT NULL,
    data  BLOB,
    UNIQUE (space, kind, id)
) STRICT;

CREATE TABLE jobs (
    n        INTEGER PRIMARY KEY,
    space    TEXT NOT NULL, -- the name, by which jobs are listed
    id       TEXT NOT NULL,
    kind     TEXT NOT NULL,
    parked   INTEGER NOT NULL,
    due      INTEGER NOT NULL,
    created  INTEGER NOT NULL,
    tokens   INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    fence    TEXT NOT NULL,
    error    TEXT NOT NULL,
    messages BLOB, -- packed
    UNIQUE (space, id)
) STRICT;
CREATE INDEX jobs_by_due ON jobs (parked, due, space, id);
CREATE INDEX jobs_by_kind ON jobs (kind, parked, due, space, id);
CREATE INDEX jobs_by_space ON jobs (space, parked, due, id);
CREATE INDEX jobs_by_space_and_kind ON jobs (space, kind, parked, due, id);

CREATE TABLE tombstones (
    space TEXT NOT NULL, -- a hash of the name
    key   TEXT NOT NULL,
    PRIMARY KEY (space, key)
) STRICT, WITHOUT ROWID;
