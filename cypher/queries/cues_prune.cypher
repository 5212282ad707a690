// A cue that lost a content goes if that was its last. If it was spelt as that
// content had it, it takes the spelling of one that remains.
UNWIND $p.labels AS row
MATCH (cue:Cue {rc_space: $p.space, id: row.id})
USING INDEX SEEK cue:Cue(rc_space, id)
CALL (cue) {
  OPTIONAL MATCH (cue)-[:APPEARS_IN]->(c)
  RETURN c LIMIT 1
}
WITH cue, c WHERE c IS NULL OR cue.name IN row.names
SET cue.name = head([i IN range(0, coalesce(size(c.cue_ids), 0) - 1) WHERE c.cue_ids[i] = cue.id | c.cues[i]])
WITH cue WHERE c IS NULL
DETACH DELETE cue
