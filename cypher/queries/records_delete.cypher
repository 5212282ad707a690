UNWIND $p.ids AS id
MATCH (r:Record {rc_space: $p.space, kind: $p.kind, id: id})
USING INDEX SEEK r:Record(rc_space, kind, id)
DETACH DELETE r
