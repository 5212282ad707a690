MATCH (s:Space {rc_space: $p.space})
USING INDEX SEEK s:Space(rc_space)
RETURN collect(s {.erasing, .last_commit, .epoch, intact: s.epoch IS NOT NULL})
