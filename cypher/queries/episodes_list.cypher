MATCH (e:Episode)
USING INDEX SEEK e:Episode(rc_space, id)
WHERE e.rc_space = $p.space AND e.id > $p.after
WITH e ORDER BY e.rc_space, e.id LIMIT $p.limit
RETURN collect(e {.*, intact: e.space IS NOT NULL})
