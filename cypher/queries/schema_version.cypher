// No hint: this also runs before the index exists.
MATCH (v:RecollectSchema {rc_id: 'schema'})
RETURN collect(v {.version})
