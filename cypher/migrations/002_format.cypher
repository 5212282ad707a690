// Notes gain fields, which an earlier release would drop when it rewrites one.
// What is derived from a space's messages is upgraded above the store.

// A failed job keeps the kind of its failure, which decides whether it is tried again unasked.
MATCH (j:Job) WHERE j.rc_space IS NOT NULL AND j.error CONTAINS 'the model is unavailable' SET j.code = 'unavailable';
MATCH (s:Space) WHERE s.rc_space IS NOT NULL AND s.name IS NOT NULL
MERGE (r:Record {rc_space: 'shared', kind: 'upgrade', id: s.name})
SET r.space = '', r.data = '{}';
