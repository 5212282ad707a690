UNWIND $p.ids AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
WHERE c.model IS NOT NULL
RETURN collect(c {.id, .vector_of, .model, .vector, intact: c.space IS NOT NULL})
