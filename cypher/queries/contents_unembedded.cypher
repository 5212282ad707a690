// model_id is empty where there is no vector. Two ranges leave out the model's own.
CALL () {
  MATCH (c:Content) USING INDEX SEEK c:Content(rc_space, model_id)
  WHERE c.rc_space = $p.space AND c.model_id < $p.model_id
  RETURN c
  UNION ALL
  MATCH (c:Content) USING INDEX SEEK c:Content(rc_space, model_id)
  WHERE c.rc_space = $p.space AND c.model_id > $p.model_id
  RETURN c
}
WITH c LIMIT $p.limit
RETURN collect(c {.*, vector: null, intact: c.space IS NOT NULL})
