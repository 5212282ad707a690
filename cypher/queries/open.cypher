// Starts from whichever end of the path has fewer contents.
UNWIND $p.paths AS path
MATCH (cue:Cue {rc_space: $p.space, id: path.cue})
USING INDEX SEEK cue:Cue(rc_space, id)
MATCH (tag:Tag {rc_space: $p.space, id: path.tag})
USING INDEX SEEK tag:Tag(rc_space, id)
WITH path, cue, tag, COUNT { (cue)-[:APPEARS_IN]->() } < COUNT { (tag)-[:FILES]->() } AS cueIsRarer
CALL (path, cue, tag, cueIsRarer) {
  CALL (path, cue, tag, cueIsRarer) {
    WITH cue WHERE cueIsRarer
    MATCH (cue)-[:APPEARS_IN]->(c) WHERE path.tag IN c.tag_ids
    RETURN c.id AS id
    UNION ALL
    WITH tag WHERE NOT cueIsRarer
    MATCH (tag)-[:FILES]->(c) WHERE path.cue IN c.cue_ids
    RETURN c.id AS id
  }
  WITH id ORDER BY id LIMIT $p.limit
  RETURN collect(id) AS ids
}
WITH path, tag, ids WHERE size(ids) > 0
RETURN collect(tag {.id, .name, cue: path.cue, contents: ids, intact: tag.space IS NOT NULL})
