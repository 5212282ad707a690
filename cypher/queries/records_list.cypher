MATCH (r:Record)
USING INDEX SEEK r:Record(rc_space, kind, id)
WHERE r.rc_space = $p.space AND r.kind = $p.kind AND r.id > $p.after
WITH r ORDER BY r.rc_space, r.kind, r.id LIMIT $p.limit
RETURN collect(r {.id, .kind, .data, intact: r.data IS NOT NULL})
