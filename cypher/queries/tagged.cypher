UNWIND $p.ids AS id
MATCH (tag:Tag {rc_space: $p.space, id: id})
USING INDEX SEEK tag:Tag(rc_space, id)
CALL (tag) {
  MATCH (tag)-[:FILES]->(c) WHERE c.kind = 'passage'
  WITH c.id AS id LIMIT $p.limit
  RETURN collect(id) AS ids
}
WITH tag, ids WHERE size(ids) > 0
RETURN collect(tag {.id, .name, contents: ids, intact: tag.space IS NOT NULL})
