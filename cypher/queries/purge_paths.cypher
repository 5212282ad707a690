MATCH ()-[path:LEADS_TO]->()
USING INDEX SEEK path:LEADS_TO(rc_path)
WHERE path.rc_path STARTS WITH $p.space
WITH path LIMIT $p.limit
DELETE path
RETURN [{deleted: count(*)}]
