// Starts from whichever end of the path has fewer contents.
UNWIND $p.paths AS path
MATCH (cue:Cue {rc_space: $p.space, id: path.cue})
USING INDEX SEEK cue:Cue(rc_space, id)
MATCH (tag:Tag {rc_space: $p.space, id: path.tag})
USING INDEX SEEK tag:Tag(rc_space, id)
CALL (path, cue, tag) {
  UNWIND CASE WHEN COUNT { (cue)-[:APPEARS_IN]->() } < COUNT { (tag)-[:FILES]->() }
    THEN [(cue)-[:APPEARS_IN]->(c) WHERE path.tag IN c.tag_ids | c.id]
    ELSE [(tag)-[:FILES]->(c) WHERE path.cue IN c.cue_ids | c.id]
  END AS id
  WITH id ORDER BY id LIMIT $p.limit
  RETURN collect(id) AS ids
}
WITH path, tag, ids WHERE size(ids) > 0
RETURN collect(tag {.id, .name, cue: path.cue, contents: ids, intact: tag.space IS NOT NULL})
