-- Notes gain fields, which an earlier release would drop when it rewrites one.
-- What is derived from a space's messages is upgraded above the store.

-- A failed job keeps the kind of its failure, which decides whether it is tried again unasked.
ALTER TABLE jobs ADD COLUMN code TEXT NOT NULL DEFAULT '';
UPDATE jobs SET code = 'unavailable' WHERE instr(error, 'the model is unavailable') > 0;
INSERT INTO records (space, kind, id, data) SELECT -1, 'upgrade', name, CAST('{}' AS BLOB) FROM spaces;
