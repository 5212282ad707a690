// Package neo4j keeps the graph in Neo4j 5.26 or later, as labelled nodes and
// relationships that can be explored in Neo4j Browser:
//
//	(:Cue)-[:LEADS_TO]->(:Tag)-[:FILES]->(:Content)<-[:APPEARS_IN]-(:Cue)
//	(:Content)-[:RESTS_ON|INFLUENCED_BY]->(:Message)-[:NEXT]->(:Message)
//	(:Content)-[:RELATED|SUPERSEDES|IN_TOPIC]->(:Content)
//	(:Episode)-[:STARTS_WITH]->(:Step)-[:NEXT]->(:Step)
//
// Beside them stand Space, Conversation, Job, Record, Deletion and Tombstone
// nodes. All of them carry rc_space, a hash of the name of their space; nodes
// without it are never touched. The queries are in package cypher.
//
// Programs reach this store through recollect.Open. What [Open] returns is
// internal, and may change in any release.
package neo4j

import (
	"context"
	"strings"

	"github.com/recollect/recollect/internal/storage"
)

// Open connects to the database at a URL of the form
//
//	neo4j://[user:password@]host[:port][/database]
//
// and brings its schema up to date. The scheme may also be bolt, and either may
// end in +s for TLS or +ssc for TLS with a self-signed certificate. The context
// bounds the opening only. No error holds the password.
func Open(ctx context.Context, url string) (storage.Store, error) {
	target, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	db, err := newDatabase(target)
	if err != nil {
		return nil, err
	}
	if err := db.prepare(ctx); err != nil {
		_ = db.close() // the first error says more
		return nil, err
	}
	return &store{db: db}, nil
}

type store struct {
	db      *database
	writers turnstiles
}

func (s *store) Space(name string) storage.Space {
	return &space{reader: newReader(s.db, name), store: s}
}

func (s *store) Spaces(ctx context.Context, prefix, after string, limit int) ([]storage.Head, error) {
	// Names with a prefix are adjacent, so the page ends at the first without it.
	rows, err := s.db.run(ctx, "spaces_list", params{"from": max(prefix, after+"\x00"), "limit": limit})
	if err != nil {
		return nil, err
	}
	var heads []storage.Head
	for _, r := range rows {
		if !strings.HasPrefix(r.str("name"), prefix) {
			break
		}
		heads = append(heads, decodeHead(r.str("name"), r))
	}
	return heads, nil
}

func (s *store) Shared() storage.SharedRecords {
	return shared{records{reader{runner: s.db, key: "shared"}}}
}

// Scrub has nothing to ask of Neo4j, which offers no way to overwrite freed
// records or transaction logs while it runs.
func (s *store) Scrub(context.Context) error { return nil }

func (s *store) Ping(ctx context.Context) error {
	version, err := s.db.version(ctx)
	if err != nil {
		return err
	}
	return s.db.checkVersion(version)
}

func (s *store) Close() error { return s.db.close() }
