UNWIND $p.ids AS id
MATCH (m:Message {rc_space: $p.space, id: id})
USING INDEX SEEK m:Message(rc_space, id)
RETURN collect({id: id})
