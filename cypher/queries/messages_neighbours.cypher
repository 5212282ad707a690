UNWIND $p.ids AS id
MATCH (m:Message {rc_space: $p.space, id: id})
USING INDEX SEEK m:Message(rc_space, id)
RETURN collect(m {
  .id, .conversation_id,
  before: [(other)-[:NEXT]->(m) WHERE other.rc_space = $p.space | other {.id, .position}],
  after: [(m)-[:NEXT]->(other) WHERE other.rc_space = $p.space | other {.id}]
})
