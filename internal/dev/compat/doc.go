// Package compat holds no code, only the tests of the two promises: that the Go
// names, routes and MCP tools in testdata/surface stay, and that data stored by
// every released format version still opens, whole.
//
// Each format folder of testdata holds one space as a SQLite file, as a Neo4j
// graph and as an export. They are never changed. A new format version adds a
// folder: put an export there, and run
//
//	go test ./internal/dev/compat -record testdata/formatN
package compat
