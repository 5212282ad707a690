MERGE (v:RecollectSchema {rc_id: 'schema'})
SET v.version = $p.version
