package formats_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/ingest/formats"
)

func TestParseTime(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2025-03-21T00:00:00Z": {"2025-03-21", "20250321", "21.03.2025", "3/21/25", "21-Mar-25", "March 21st, 2025", "2025年3月21日", "21. März 2025", "45737"},
		"2025-03-21T18:00:00Z": {
			"1742580000", "1742580000000", "1742580000000000", "1742580000000000000", "1.74258000000e9", "45737.75", "20250321T180000Z",
			"2025-03-21 18:00", "2025-03-21t18:00:00", "2025/03/21 (Fri) 18:00", "6:00 pm on 21 March, 2025", "Mar 21, 2025 at 6 PM",
			"Fri Mar 21 18:00:00 UTC 2025", "21/Mar/2025:18:00:00 +0000", " 2025-03-21 18:00:00 +0000 UTC ",
		},
		"2025-03-21T00:30:00.5Z": {"1742517000.5", "2025-03-21 00:30:00,500", "3/21/2025 12:30:00.5 a.m."},
		"2025-03-21T18:00:00+05:30": {
			"2025-03-21T18:00:00+05:30", "2025-03-21 18:00+0530", "Fri Mar 21 2025 18:00:00 GMT+0530 (India Standard Time)",
			"2025-03-21 18:00:00 +0530 IST",
		},
		"2025-03-21T18:00:00-04:00": {"Fri, 21 Mar 2025 18:00:00 EDT", "2025-03-21 18:00:00-04"},
	} {
		for _, s := range spellings {
			got, err := formats.ParseTime(s, formats.Options{})
			if assert.NoError(t, err, s) {
				assert.Equal(t, want, got.Format(time.RFC3339Nano), s)
			}
		}
	}
	for _, s := range []string{"", "soon", "12", "2025", "09:00", "2025-02-30", "2025-03-21 25:00", "2025-03-21 18:00 IST", "01/02/2025", "13/13/2025", "2025-03-21T18:00:00+24:00", "March 2025", "March 21"} {
		_, err := formats.ParseTime(s, formats.Options{})
		assert.Error(t, err, s)
	}
}

func TestTheZoneAppliesOnlyWhereThereIsNoOffset(t *testing.T) {
	opts := formats.Options{Zone: time.FixedZone("", 7200), DateOrder: "mdy"}
	for s, want := range map[string]string{"01/02/2025 09:00": "2025-01-02T09:00:00+02:00", "2025-01-02 09:00Z": "2025-01-02T09:00:00Z"} {
		got, err := formats.ParseTime(s, opts)
		require.NoError(t, err)
		assert.Equal(t, want, got.Format(time.RFC3339))
	}
	_, err := formats.ParseTime("2025-01-02", formats.Options{DateOrder: "ymd"})
	assert.ErrorContains(t, err, "dmy or mdy")
}

func TestDateOrderIsDecidedOncePerFile(t *testing.T) {
	const open = "date,text\n01/02/2025,a\n"
	assert.Equal(t, "user||2025-02-01T00:00:00Z|a", clean(t, "f", open+"13/02/2025,b\n").said()[0])
	assert.Equal(t, "user||2025-01-02T00:00:00Z|a", clean(t, "f", open+"02/13/2025,b\n").said()[0])
	assert.Equal(t, []string{"user||2025-02-01T00:00:00Z|a"}, readWith(t, "f", open, formats.Options{DateOrder: "dmy"}).said())

	r := read(t, "f", open+"03/04/2025,b\n")
	assert.Empty(t, r.batches)
	require.Len(t, r.errs, 1)
	assert.ErrorContains(t, r.errs[0], `f:2: the time "01/02/2025" could be day first or month first: set --date-order`)

	r = read(t, "f", open+"13/02/2025,b\n02/14/2025,c\n")
	assert.Equal(t, []string{"a", "b"}, r.texts())
	require.Len(t, r.errs, 1)
	assert.ErrorContains(t, r.errs[0], "f:4: the time \"02/14/2025\" is not in dmy order")
}

func TestDateOrderCanBeDecidedFarIntoAStream(t *testing.T) {
	row := "01/02/2025," + strings.Repeat("x", 1<<20) + "\n"
	said := clean(t, "f.csv", "date,text\n"+strings.Repeat(row, 9)+"13/02/2025,b\n").said()
	require.Len(t, said, 10)
	assert.True(t, strings.HasPrefix(said[8], "user||2025-02-01T"))
}
