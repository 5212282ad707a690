UNWIND $p.ids AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
RETURN collect(c {.*, vector: null, intact: c.space IS NOT NULL})
