UNWIND $p.ids AS id
MATCH (e:Episode {rc_space: $p.space, id: id})
USING INDEX SEEK e:Episode(rc_space, id)
RETURN collect(e {.*, intact: e.space IS NOT NULL})
