MATCH (c:Content)
USING INDEX SEEK c:Content(rc_space, id)
WHERE c.rc_space = $p.space AND c.id > $p.after
WITH c ORDER BY c.rc_space, c.id LIMIT $p.limit
RETURN collect(c {.*, vector: null, intact: c.space IS NOT NULL})
