MATCH (m:Message)
USING INDEX SEEK m:Message(rc_space, ordinal)
WHERE m.rc_space = $p.space AND m.ordinal > $p.after
WITH m ORDER BY m.rc_space, m.ordinal LIMIT $p.limit
// The page ends with the message that takes it to $p.size characters.
WITH collect(m) AS page
WITH page, reduce(sum = [0, 0], m IN page |
  CASE WHEN sum[1] < $p.size THEN [sum[0] + 1, sum[1] + coalesce(size(m.text), 0) + coalesce(size(m.metadata), 0)] ELSE sum END)[0] AS length
RETURN [m IN page[..length] | m {.*, intact: m.space IS NOT NULL}]
