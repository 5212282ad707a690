UNWIND $p.ids AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
RETURN collect(c {.id, .cue_ids, .cues, .tag_ids, .tags, intact: c.space IS NOT NULL})
