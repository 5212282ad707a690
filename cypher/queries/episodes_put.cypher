UNWIND $p.episodes AS row
MERGE (e:Episode {rc_space: $p.space, id: row.id})
SET e += row
WITH row
MATCH (s:Step)
USING INDEX SEEK s:Step(rc_space, episode_id, position)
WHERE s.rc_space = $p.space AND s.episode_id = row.id AND s.position >= row.steps
DETACH DELETE s
