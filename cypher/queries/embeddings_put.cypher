// Numbers and returns those that are still wanted.
UNWIND range(0, size($p.embeddings) - 1) AS n
WITH n, $p.embeddings[n] AS row
MATCH (c:Content {rc_space: $p.space, id: row.id})
USING INDEX SEEK c:Content(rc_space, id)
WHERE coalesce(c.vector_of, '') = row.of
WITH c, row ORDER BY n
WITH collect(c) AS contents, collect(row) AS rows
UNWIND range(0, size(contents) - 1) AS i
WITH contents[i] AS c, rows[i] AS row, $p.seq + i + 1 AS seq
SET c.vector = row.vector, c.model = row.model, c.model_id = row.model_id, c.seq = seq
RETURN collect({id: row.id})
