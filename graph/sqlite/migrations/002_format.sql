-- Notes gain fields, which an earlier release would drop when it rewrites one.
-- What is derived from a space's messages is upgraded above the store.

-- A failed job keeps the kind of its failure, which decides whether it is tried again unasked.
ALTER TABLE jobs ADD COLUMN code TEXT NOT NULL DEFAULT '';
UPDATE jobs SET code = 'unavailable' WHERE instr(error, 'the model is unavailable') > 0;
INSERT INTO records (space, kind, id, data) SELECT -1, 'upgrade', name, CAST('{}' AS BLOB) FROM spaces;

ALTER TABLE messages ADD COLUMN expires_at INTEGER;

-- One row, on a page of its own, that says which pages may hold stray copies of rows. See log.go.
CREATE TABLE scrubbing (
    dirty  INTEGER NOT NULL, -- pages have been written and not yet cleared
    losses INTEGER NOT NULL, -- how often the list of those pages was lost
    passed INTEGER NOT NULL  -- the schema_version at which all pages were last cleared; 0 after a loss
) STRICT;
INSERT INTO scrubbing VALUES (0, 0, 0);
