// See space_lock.
CREATE (lock:RecollectLock {rc_space: 'schema'})
DELETE lock
