MATCH (t:Tombstone)
USING INDEX SEEK t:Tombstone(rc_space, id)
WHERE t.rc_space = $p.space AND t.id > $p.after
WITH t ORDER BY t.rc_space, t.id LIMIT $p.limit
RETURN collect(t {.id, intact: t.id IS NOT NULL})
