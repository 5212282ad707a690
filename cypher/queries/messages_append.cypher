UNWIND $p.conversations AS row
MERGE (c:Conversation {rc_space: $p.space, id: row.id})
  ON CREATE SET c.space = $p.name, c.name = row.name, c.messages = 0, c.next = 0
WITH row, c, c.next - 1 AS lastPosition
OPTIONAL MATCH (last:Message {rc_space: $p.space, conversation_id: row.id, position: lastPosition})
USING INDEX SEEK last:Message(rc_space, conversation_id, position)
SET c.messages = c.messages + size(row.messages), c.next = row.next
WITH row, last
CALL (row) {
  UNWIND row.messages AS properties
  CREATE (m:Message)
  SET m = properties
  WITH m ORDER BY properties.position
  RETURN collect(m) AS added
}
WITH CASE WHEN last IS NULL THEN added ELSE [last] + added END AS chain
UNWIND range(1, size(chain) - 1) AS i
WITH chain[i - 1] AS earlier, chain[i] AS later
CREATE (earlier)-[:NEXT]->(later)
