// Creating a node under a uniqueness constraint locks its key until the
// transaction ends, even if the node is deleted at once. So the lock needs no
// stored node: it is the same before a space exists and after it is purged.
CREATE (lock:RecollectLock {rc_space: $p.space})
DELETE lock
WITH count(*) AS locked
OPTIONAL MATCH (s:Space {rc_space: $p.space})
USING INDEX SEEK s:Space(rc_space)
OPTIONAL MATCH (v:RecollectSchema {rc_id: 'schema'})
USING INDEX SEEK v:RecollectSchema(rc_id)
RETURN [{epoch: s.epoch, erasing: s.erasing, last_commit: s.last_commit, version: v.version}]
