package neo4j_test

import (
	"testing"

	"github.com/recollect/recollect/graph/graphtest"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/storage"
)

func TestConformance(t *testing.T) {
	url := storetest.Neo4jURL(t)
	graphtest.Run(t, func(t *testing.T) storage.Store { return storetest.Open(t, url) })
}
