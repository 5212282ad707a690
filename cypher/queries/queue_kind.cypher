MATCH (j:Job)
USING INDEX SEEK j:Job(kind, parked, rc_due, space, id)
WHERE j.kind = $p.kind AND j.parked = $p.parked AND j.rc_due IS NOT NULL AND j.space IS NOT NULL AND j.id IS NOT NULL
WITH j ORDER BY j.kind, j.parked, j.rc_due, j.space, j.id LIMIT $p.limit
RETURN collect(j {.*, intact: j.rc_created IS NOT NULL})
