UNWIND $p.ids AS id
MATCH (c:Content {rc_space: $p.space, id: id})
USING INDEX SEEK c:Content(rc_space, id)
UNWIND [(c)-[link:RELATED|SUPERSEDES|IN_TOPIC]-(other) WHERE other.rc_space = $p.space | link] AS link
WITH DISTINCT link
RETURN collect({from: startNode(link).id, to: endNode(link).id, type: type(link), relation: link.relation})
