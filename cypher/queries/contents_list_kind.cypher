MATCH (c:Content)
USING INDEX SEEK c:Content(rc_space, kind, id)
WHERE c.rc_space = $p.space AND c.kind = $p.kind AND c.id > $p.after
WITH c ORDER BY c.rc_space, c.kind, c.id LIMIT $p.limit
RETURN collect(c {.*, vector: null, intact: c.space IS NOT NULL})
