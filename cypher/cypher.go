// Package cypher embeds the Cypher of the Neo4j store.
//
// migrations/NNN_name.cypher are applied in order, each once. Their statements
// end in a semicolon and can be repeated safely.
//
// queries/name.cypher hold one statement each, and follow these rules:
//
//   - The only parameter is the map $p. Neo4j plans a query anew for every
//     size of a list or string parameter, but does not look inside a map, so
//     there is one plan for each query. $p.space is the hash of the space's
//     name, and $p.name is the name.
//   - Every index includes a property that starts with rc_, and every lookup
//     names its index. Other people's nodes are never reached, and a plan made
//     on an empty database is right for a full one.
//   - A result is one record that holds one list of maps, which is much cheaper
//     to carry than a record for each row.
//   - A row with intact: false was read while a commit was removing it. The
//     store asks again.
package cypher

import "embed"

// Files holds the folders migrations and queries. Their contents serve the
// store, and may change in any release.
//
//go:embed migrations/*.cypher queries/*.cypher
var Files embed.FS
