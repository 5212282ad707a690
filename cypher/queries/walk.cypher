// Neo4j keeps the degree of a dense node, so a hub is counted without being walked.
UNWIND $p.ids AS id
MATCH (cue:Cue {rc_space: $p.space, id: id})
USING INDEX SEEK cue:Cue(rc_space, id)
WITH cue, COUNT { (cue)-[:APPEARS_IN]->() } AS contents
CALL (cue, contents) {
  WITH cue WHERE contents <= $p.hub
  MATCH (cue)-[:APPEARS_IN]->(c)
  WITH c
  MATCH (c)<-[:FILES]-(tag)
  WITH tag, collect(c.id) AS ids
  RETURN collect(tag {.id, .name, contents: ids}) AS branches
}
RETURN collect(cue {.id, .name, contents: contents, branches: branches, intact: cue.space IS NOT NULL})
