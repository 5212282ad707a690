UNWIND $p.ids AS id
MATCH (c:Conversation {rc_space: $p.space, id: id})
USING INDEX SEEK c:Conversation(rc_space, id)
RETURN collect(c {.id, .name, .messages, .next, intact: c.space IS NOT NULL})
