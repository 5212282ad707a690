UNWIND $p.steps AS row
MERGE (s:Step {rc_space: $p.space, episode_id: row.episode_id, position: row.position})
SET s += row
