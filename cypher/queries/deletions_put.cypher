UNWIND $p.deletions AS row
MERGE (d:Deletion {rc_space: $p.space, kind: $p.kind, id: row.id})
SET d.space = $p.name, d.seq = row.seq
