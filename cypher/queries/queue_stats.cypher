// Sums up the jobs of the spaces whose hash starts with $p.space: one, or all.
MATCH (j:Job)
USING INDEX SEEK j:Job(rc_space, id)
WHERE j.rc_space STARTS WITH $p.space AND j.id IS NOT NULL
WITH j.kind AS kind, j.parked AS parked, count(*) AS jobs, sum(j.tokens) AS tokens, min(j.rc_created) AS oldest
WHERE kind IS NOT NULL AND parked IS NOT NULL
WITH * ORDER BY kind, parked
RETURN collect({kind: kind, parked: parked, jobs: jobs, tokens: tokens, oldest: oldest})
