// Contents go first, so that a hub has lost its relationships by its turn.
CALL () {
  MATCH (n:Content) USING INDEX SEEK n:Content(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Cue) USING INDEX SEEK n:Cue(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Tag) USING INDEX SEEK n:Tag(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Message) USING INDEX SEEK n:Message(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Conversation) USING INDEX SEEK n:Conversation(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Step) USING INDEX SEEK n:Step(rc_space, episode_id, position)
  WHERE n.rc_space = $p.space AND n.episode_id IS NOT NULL AND n.position IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Episode) USING INDEX SEEK n:Episode(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Deletion) USING INDEX SEEK n:Deletion(rc_space, kind, id)
  WHERE n.rc_space = $p.space AND n.kind IS NOT NULL AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Record) USING INDEX SEEK n:Record(rc_space, kind, id)
  WHERE n.rc_space = $p.space AND n.kind IS NOT NULL AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Job) USING INDEX SEEK n:Job(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL AND n.kind <> $p.erase
  RETURN n
}
WITH n LIMIT $p.limit
WITH collect(n) AS nodes
FOREACH (n IN nodes | DETACH DELETE n)
RETURN [{deleted: size(nodes)}]
