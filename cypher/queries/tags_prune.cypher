// See cues_prune.
UNWIND $p.labels AS row
MATCH (tag:Tag {rc_space: $p.space, id: row.id})
USING INDEX SEEK tag:Tag(rc_space, id)
CALL (tag) {
  OPTIONAL MATCH (tag)-[:FILES]->(c)
  RETURN c LIMIT 1
}
WITH tag, c WHERE c IS NULL OR tag.name IN row.names
SET tag.name = head([i IN range(0, coalesce(size(c.tag_ids), 0) - 1) WHERE c.tag_ids[i] = tag.id | c.tags[i]])
WITH tag WHERE c IS NULL
DETACH DELETE tag
