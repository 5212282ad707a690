// Returns those that were there to delete.
UNWIND $p.ids AS id
MATCH (e:Episode {rc_space: $p.space, id: id})
USING INDEX SEEK e:Episode(rc_space, id)
CALL (id) {
  MATCH (s:Step)
  USING INDEX SEEK s:Step(rc_space, episode_id, position)
  WHERE s.rc_space = $p.space AND s.episode_id = id AND s.position >= 0
  DETACH DELETE s
}
DETACH DELETE e
RETURN collect({id: id})
