UNWIND $p.ids AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
DETACH DELETE c
