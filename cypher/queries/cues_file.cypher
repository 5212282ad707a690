UNWIND $p.labels AS row
MERGE (cue:Cue {rc_space: $p.space, id: row.id})
  ON CREATE SET cue.space = $p.name, cue.name = row.name
WITH cue, row
UNWIND row.contents AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
CREATE (cue)-[:APPEARS_IN]->(c)
