UNWIND $p.contents AS row
MERGE (c:Content {rc_space: $p.space, id: row.id})
SET c += row.properties
WITH c, row
CALL (c, row) {
  UNWIND row.sources AS id
  MATCH (m:Message {rc_space: $p.space, id: id})
  USING INDEX SEEK m:Message(rc_space, id)
  CREATE (c)-[:RESTS_ON]->(m)
}
CALL (c, row) {
  UNWIND row.influences AS id
  MATCH (m:Message {rc_space: $p.space, id: id})
  USING INDEX SEEK m:Message(rc_space, id)
  CREATE (c)-[:INFLUENCED_BY]->(m)
}
