// Joins each of these steps to the one before it, or to its episode.
UNWIND $p.steps AS row
MATCH (s:Step {rc_space: $p.space, episode_id: row.id, position: row.position})
USING INDEX SEEK s:Step(rc_space, episode_id, position)
WITH row, s WHERE COUNT { (s)<-[:NEXT]-() } + COUNT { (s)<-[:STARTS_WITH]-() } = 0
CALL (row, s) {
  MATCH (before:Step {rc_space: $p.space, episode_id: row.id, position: row.position - 1})
  USING INDEX SEEK before:Step(rc_space, episode_id, position)
  CREATE (before)-[:NEXT]->(s)
}
WITH row, s WHERE row.position = 0
MATCH (e:Episode {rc_space: $p.space, id: row.id})
USING INDEX SEEK e:Episode(rc_space, id)
CREATE (e)-[:STARTS_WITH]->(s)
