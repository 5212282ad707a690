MATCH (s:Space)
USING INDEX SEEK s:Space(name, rc_space)
WHERE s.name >= $p.from AND s.rc_space IS NOT NULL
WITH s ORDER BY s.name LIMIT $p.limit
RETURN collect(s {.name, .erasing, .last_commit, .epoch, intact: s.epoch IS NOT NULL})
