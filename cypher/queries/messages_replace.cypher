UNWIND $p.messages AS row
MATCH (m:Message {rc_space: $p.space, id: row.id})
USING INDEX SEEK m:Message(rc_space, id)
SET m += row.said
