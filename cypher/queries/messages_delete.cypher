CALL () {
  UNWIND $p.ids AS id
  MATCH (m:Message {rc_space: $p.space, id: id})
  USING INDEX SEEK m:Message(rc_space, id)
  DETACH DELETE m
}
CALL () {
  UNWIND $p.gaps AS gap
  MATCH (earlier:Message {rc_space: $p.space, id: gap.earlier})
  USING INDEX SEEK earlier:Message(rc_space, id)
  MATCH (later:Message {rc_space: $p.space, id: gap.later})
  USING INDEX SEEK later:Message(rc_space, id)
  CREATE (earlier)-[:NEXT]->(later)
}
UNWIND $p.conversations AS row
MATCH (c:Conversation {rc_space: $p.space, id: row.id})
USING INDEX SEEK c:Conversation(rc_space, id)
SET c.messages = c.messages - row.deleted, c.next = coalesce(row.next, c.next)
WITH c WHERE c.messages <= 0
DETACH DELETE c
