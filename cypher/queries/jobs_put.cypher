UNWIND $p.jobs AS row
MERGE (j:Job {rc_space: $p.space, id: row.id})
SET j += row
