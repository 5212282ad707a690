package sqlite

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQueryPlans(t *testing.T) {
	path := tempPath(t)
	mustOpen(t, path)
	db := outsider(t, path)

	excused := map[statement]string{
		countObjects:         "SCAN sqlite_master", // once, on a file that is not a store yet
		selectScrubbingPage:  "SCAN sqlite_schema",
		selectChangeCount:    "SCAN CONSTANT ROW",
		selectJobStats:       "SCAN jobs USING INDEX",        // it sums up all jobs
		selectFiledUnderBoth: "USE TEMP B-TREE FOR ORDER BY", // the contents of one path
		selectPage:           "VIRTUAL TABLE INDEX 1:",       // one page, by its number
		updatePage:           "VIRTUAL TABLE INDEX 1:",
	}
	// These take whatever comes first, or sum up all that there is.
	wholeSpace := []statement{
		selectContentsToPurge, selectMessagesToPurge, purgeSteps, purgeEpisodes, purgeRecords, purgeJobs,
		deleteAllJobs, selectJobStatsForSpace,
	}
	// These would have a tolerable plan, and be slow, on an index that fits less well.
	index := map[statement]string{
		selectSubjectPage: "facts_by_subject", selectNotePage: "notes_by_kind", selectSlot: "facts_by_slot",
		selectUnembedded: "contents_by_model", selectJobs: "jobs_by_due", selectJobsOfKind: "jobs_by_kind",
		selectSpaceJobs: "jobs_by_space ", selectSpaceJobsOfKind: "jobs_by_space_and_kind",
	}
	costly := regexp.MustCompile(`SCAN|TEMP B-TREE|AUTOMATIC|ANY\(`)

	searches := 0
	for i, sql := range statements {
		if strings.HasPrefix(sql, "PRAGMA") {
			continue
		}
		rows, err := db.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+sql, make([]any, strings.Count(sql, "?"))...)
		require.NoError(t, err, sql)
		var plan string
		for s := statement(i); rows.Next(); {
			var step string
			require.NoError(t, rows.Scan(new(int), new(int), new(int), &step))
			plan += step + "\n"
			if excuse, ok := excused[s]; !ok || !strings.Contains(step, excuse) {
				assert.NotRegexp(t, costly, step, sql)
			}
			if !slices.Contains(wholeSpace, s) {
				assert.NotContains(t, step, "(space=?)", sql)
			}
		}
		require.NoError(t, rows.Err())
		assert.Contains(t, plan, index[statement(i)], sql)
		searches += strings.Count(plan, "SEARCH")
	}
	require.Greater(t, searches, len(statements)/2)
}
