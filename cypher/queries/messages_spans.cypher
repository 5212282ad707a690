UNWIND $p.spans AS span
MATCH (m:Message)
USING INDEX SEEK m:Message(rc_space, conversation_id, position)
WHERE m.rc_space = $p.space AND m.conversation_id = span.id AND m.position >= span.from AND m.position < span.to
RETURN collect(m {.*, span: span.n, intact: m.space IS NOT NULL})
