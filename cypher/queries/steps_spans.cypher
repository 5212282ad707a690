UNWIND $p.spans AS span
MATCH (s:Step)
USING INDEX SEEK s:Step(rc_space, episode_id, position)
WHERE s.rc_space = $p.space AND s.episode_id = span.id AND s.position >= span.from AND s.position < span.to
RETURN collect(s {.*, span: span.n, intact: s.space IS NOT NULL})
