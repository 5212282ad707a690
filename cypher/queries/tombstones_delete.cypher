UNWIND $p.ids AS id
MATCH (t:Tombstone {rc_space: $p.space, id: id})
USING INDEX SEEK t:Tombstone(rc_space, id)
DETACH DELETE t
