UNWIND $p.labels AS row
MERGE (tag:Tag {rc_space: $p.space, id: row.id})
  ON CREATE SET tag.space = $p.name, tag.name = row.name
WITH tag, row
UNWIND row.contents AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
CREATE (tag)-[:FILES]->(c)
