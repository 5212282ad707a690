CALL () {
  MATCH (n:Job) USING INDEX SEEK n:Job(rc_space, id)
  WHERE n.rc_space = $p.space AND n.id IS NOT NULL
  RETURN n
  UNION ALL
  MATCH (n:Space {rc_space: $p.space}) USING INDEX SEEK n:Space(rc_space)
  RETURN n
}
DETACH DELETE n
