UNWIND $p.ids AS id
MATCH (j:Job {rc_space: $p.space, id: id})
USING INDEX SEEK j:Job(rc_space, id)
DETACH DELETE j
