UNWIND $p.ids AS id
MATCH (m:Message {rc_space: $p.space, id: id})
USING INDEX SEEK m:Message(rc_space, id)
UNWIND [(m)<-[:RESTS_ON|INFLUENCED_BY]-(c) WHERE c.rc_space = $p.space | c] AS c
WITH DISTINCT c
RETURN collect(c {.*, vector: null, intact: c.space IS NOT NULL})
