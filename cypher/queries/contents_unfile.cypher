// Cuts contents loose from their cues, tags and messages, and returns how they were filed.
UNWIND $p.ids AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
FOREACH (r IN [(c)<-[r:APPEARS_IN|FILES]-(label) WHERE label.rc_space = $p.space | r] | DELETE r)
FOREACH (r IN [(c)-[r:RESTS_ON|INFLUENCED_BY]->(m) WHERE m.rc_space = $p.space | r] | DELETE r)
RETURN collect(c {.id, .cue_ids, .cues, .tag_ids, .tags, .vector_of})
