SHOW INDEXES YIELD name, state
WHERE name STARTS WITH 'recollect_' AND state <> 'ONLINE'
RETURN collect({name: name, state: state}) AS pending
