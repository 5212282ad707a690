CALL () {
  UNWIND $p.ids AS id
  MATCH (c:Content {rc_space: $p.space, id: id})
  USING INDEX SEEK c:Content(rc_space, id)
  UNWIND [(c)-[link:RELATED|SUPERSEDES|IN_TOPIC]->(other) WHERE other.rc_space = $p.space | link] AS link
  DELETE link
}
UNWIND $p.links AS row
MATCH (origin:Content {rc_space: $p.space, id: row.from})
USING INDEX SEEK origin:Content(rc_space, id)
MATCH (target:Content {rc_space: $p.space, id: row.to})
USING INDEX SEEK target:Content(rc_space, id)
CREATE (origin)-[:$(row.type) {relation: row.relation}]->(target)
