// Adds to the count of each path that exists, drops those left empty, and returns all that it found.
UNWIND $p.paths AS row
MATCH ()-[path:LEADS_TO {rc_path: row.key}]->()
USING INDEX SEEK path:LEADS_TO(rc_path)
WITH row, path, path.contents + row.contents AS contents
SET path.contents = contents
FOREACH (emptied IN CASE WHEN contents <= 0 THEN [path] ELSE [] END | DELETE emptied)
RETURN collect({key: row.key})
