UNWIND $p.ids AS id
MERGE (:Tombstone {rc_space: $p.space, id: id})
