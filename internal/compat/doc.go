// Package compat holds no code, only the test that data stored by every
// released format version still opens, whole.
//
// Each folder of testdata holds one space as a SQLite file, as a Neo4j graph
// and as an export. They are never changed. A new format version adds a folder:
// put an export there, and run
//
//	go test ./internal/compat -record testdata/formatN
package compat
