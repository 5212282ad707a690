// Package graphtest is the conformance suite of the stores: the contracts of
// internal/storage, written as tests that both must pass alike. Only this
// module has a store to give it.
package graphtest

import (
	"testing"

	"github.com/recollect/recollect/internal/storage"
)

// Run tests a store. It calls open once in each subtest, and leaves closing the
// store to open's own cleanup. The database need not be empty, and others may
// use it meanwhile: the suite works under random names, and removes its spaces.
func Run(t *testing.T, open func(t *testing.T) storage.Store) {
	for _, test := range []struct {
		name string
		run  func(*fixture)
	}{
		{"AbsentSpace", testAbsentSpace},
		{"Existence", testExistence},
		{"SpaceListing", testSpaceListing},
		{"Rollback", testRollback},
		{"Isolation", testIsolation},
		{"Cancellation", testCancellation},
		{"SeparateSpaces", testSeparateSpaces},

		{"Messages", testMessages},
		{"MessagePages", testMessagePages},
		{"Snapshot", testSnapshot},
		{"Spans", testSpans},
		{"Conversations", testConversations},

		{"Contents", testContents},
		{"ContentListing", testContentListing},
		{"Dependents", testDependents},
		{"Embeddings", testEmbeddings},
		{"Changes", testChanges},

		{"Walk", testWalk},
		{"Open", testOpen},
		{"Tagged", testTagged},
		{"Spellings", testSpellings},
		{"Orphans", testOrphans},
		{"Links", testLinks},
		{"GraphModel", testGraphModel},

		{"Episodes", testEpisodes},
		{"Steps", testSteps},
		{"EpisodeChanges", testEpisodeChanges},

		{"Records", testRecords},
		{"SharedRecords", testSharedRecords},
		{"Jobs", testJobs},
		{"JobQueue", testJobQueue},
		{"JobStats", testJobStats},

		{"Tombstones", testTombstones},
		{"Purge", testPurge},
		{"PurgeWithWaitingWriters", testPurgeWithWaitingWriters},

		{"OddText", testOddText},
		{"LongText", testLongText},
		{"Times", testTimes},
		{"EmptyValues", testEmptyValues},
		{"LongLists", testLongLists},

		{"OppositeWriters", testOppositeWriters},
		{"ChangesUnderWrites", testChangesUnderWrites},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(newFixture(t, open(t))) })
	}
}
