package sqlite

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/storage"
)

func TestJobsThatAnOutageParkedInVersion1GetTheirCode(t *testing.T) {
	schema, err := os.ReadFile("migrations/001_graph.sql")
	require.NoError(t, err)
	path := tempPath(t)
	db := outsider(t, path)
	mustExec(t, db, fmt.Sprintf(`%s
		PRAGMA application_id = %d; PRAGMA user_version = 1;
		INSERT INTO jobs (space, id, kind, parked, due, created, tokens, attempts, fence, error, messages) VALUES
			('a', '1', 'window', 1, 0, 0, 0, 4, '', 'the model is unavailable: overloaded', x'00'),
			('a', '2', 'window', 1, 0, 0, 0, 4, '', 'the model gave no usable reply', x'00')`, schema, applicationID))
	require.NoError(t, db.Close())

	jobs, err := mustOpen(t, path).Jobs(t.Context(), storage.JobQuery{Parked: true, Limit: 10})
	require.NoError(t, err)
	require.Len(t, jobs, 2)
	require.Equal(t, []string{"unavailable", ""}, []string{jobs[0].Code, jobs[1].Code})
}
