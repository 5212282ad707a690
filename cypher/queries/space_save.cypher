MERGE (s:Space {rc_space: $p.space})
SET s.name = $p.name, s.epoch = $p.epoch, s.erasing = $p.erasing, s.last_commit = $p.last_commit
