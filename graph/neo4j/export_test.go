package neo4j

// Queries are the embedded queries by name.
var Queries = queries
