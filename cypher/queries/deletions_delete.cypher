UNWIND $p.ids AS id
MATCH (d:Deletion {rc_space: $p.space, kind: $p.kind, id: id})
USING INDEX SEEK d:Deletion(rc_space, kind, id)
DETACH DELETE d
