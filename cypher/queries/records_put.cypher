UNWIND $p.records AS row
MERGE (r:Record {rc_space: $p.space, kind: row.kind, id: row.id})
SET r.space = $p.name, r.data = row.data
