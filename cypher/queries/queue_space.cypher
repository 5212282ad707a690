MATCH (j:Job)
USING INDEX SEEK j:Job(rc_space, parked, rc_due, id)
WHERE j.rc_space = $p.space AND j.parked = $p.parked AND j.rc_due IS NOT NULL AND j.id IS NOT NULL
WITH j ORDER BY j.rc_space, j.parked, j.rc_due, j.id LIMIT $p.limit
RETURN collect(j {.*, intact: j.rc_created IS NOT NULL})
