// Reads the head, counts what has become visible of the last commit, and only
// then lists the changes up to the head. A reader that is up to date pays for
// the head alone. In a transaction, $p.last_commit stands in for the head.
OPTIONAL MATCH (s:Space {rc_space: $p.space})
USING INDEX SEEK s:Space(rc_space)
WITH s, coalesce($p.last_commit, s.last_commit) AS commit
WITH s, commit, commit[0] AS before, CASE WHEN commit[1] > $p.after THEN commit[1] END AS seq
CALL (before, seq) {
  CALL (before, seq) {
    MATCH (n:Content) USING INDEX SEEK n:Content(rc_space, seq)
    WHERE n.rc_space = $p.space AND n.seq > before AND n.seq <= seq
    RETURN n
    UNION ALL
    MATCH (n:Deletion) USING INDEX SEEK n:Deletion(rc_space, kind, seq)
    WHERE n.rc_space = $p.space AND n.kind = $p.kind AND n.seq > before AND n.seq <= seq
    RETURN n
  }
  RETURN count(n) AS visible
}
CALL (seq) {
  CALL (seq) {
    MATCH (n:Content) USING INDEX SEEK n:Content(rc_space, seq)
    WHERE n.rc_space = $p.space AND n.seq > $p.after AND n.seq <= seq
    WITH n ORDER BY n.rc_space, n.seq LIMIT $p.limit
    RETURN n {.id, .seq, .entry, .tag_ids, .model, .vector, intact: n.space IS NOT NULL} AS change
    UNION ALL
    MATCH (n:Deletion) USING INDEX SEEK n:Deletion(rc_space, kind, seq)
    WHERE n.rc_space = $p.space AND n.kind = $p.kind AND n.seq > $p.after AND n.seq <= seq
    WITH n ORDER BY n.rc_space, n.kind, n.seq LIMIT $p.limit
    RETURN n {.id, .seq, deleted: true, intact: n.space IS NOT NULL} AS change
  }
  RETURN collect(change) AS changes
}
RETURN [{epoch: s.epoch, erasing: s.erasing, last_commit: commit, visible: visible}] + changes
