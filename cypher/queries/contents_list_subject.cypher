MATCH (c:Content)
USING INDEX SEEK c:Content(rc_space, subject_id, id)
WHERE c.rc_space = $p.space AND c.subject_id = $p.subject AND c.id > $p.after
WITH c ORDER BY c.rc_space, c.subject_id, c.id LIMIT $p.limit
RETURN collect(c {.*, vector: null, intact: c.space IS NOT NULL})
