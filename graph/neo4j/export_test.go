package neo4j

// What the external tests need to look at the database for themselves.
var (
	Queries  = queries
	SpaceKey = spaceKey
)
