MATCH (m:Message)
USING INDEX SEEK m:Message(rc_space, ordinal)
WHERE m.rc_space = $p.space AND m.ordinal > $p.after
WITH m ORDER BY m.rc_space, m.ordinal LIMIT $p.limit
RETURN collect(m {.*, intact: m.space IS NOT NULL})
