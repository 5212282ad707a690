UNWIND $p.ids AS slot
MATCH (c:Content {rc_space: $p.space, slot: slot})
USING INDEX SEEK c:Content(rc_space, slot)
RETURN collect(c {.*, vector: null, intact: c.space IS NOT NULL})
