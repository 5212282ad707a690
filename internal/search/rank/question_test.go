package rank

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAQuestionFullOfDatesHasFewWindows(t *testing.T) {
	now := time.Date(2024, time.March, 10, 9, 0, 0, 0, time.UTC)
	spans := windows("yesterday"+strings.Repeat(" today", 2500), now)
	assert.Len(t, spans, maxWindows)
	assert.Equal(t, "2024-03-09", spans[0].From.String())
}
