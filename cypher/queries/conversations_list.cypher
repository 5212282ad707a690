MATCH (c:Conversation)
USING INDEX SEEK c:Conversation(rc_space, id)
WHERE c.rc_space = $p.space AND c.id > $p.after
WITH c ORDER BY c.rc_space, c.id LIMIT $p.limit
RETURN collect(c {.name, .messages, .next, intact: c.space IS NOT NULL})
