UNWIND $p.tags AS row
MATCH (tag:Tag {rc_space: $p.space, id: row.id})
USING INDEX SEEK tag:Tag(rc_space, id)
UNWIND row.paths AS path
MATCH (cue:Cue {rc_space: $p.space, id: path.cue})
USING INDEX SEEK cue:Cue(rc_space, id)
CREATE (cue)-[:LEADS_TO {rc_path: path.key, contents: path.contents}]->(tag)
