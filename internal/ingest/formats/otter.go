package formats

import (
	"regexp"
	"slices"
	"strings"
)

const otterCredit = "Transcribed by https://otter.ai"

var (
	// The groups are the name, the gap after it, and the time into the recording.
	otterHeading = regexp.MustCompile(`^(?:\[?([\pL+].{0,59}?)\]?([ \t]+))?(\d\d?:\d\d(?::\d\d)?)\s*$`)
	otterTrailer = regexp.MustCompile(`(?m)^(` + otterCredit + `|.{1,60} stopped transcription)\z`)
)

// otter decides which lines are headings. A sentence can end in a time too, so one
// space will do only after what looks like a name, and until a heading has had more.
type otter struct{ wide bool }

func (o *otter) classify(line string) (draft, lineKind) {
	m := otterHeading.FindStringSubmatch(line)
	if m == nil || m[2] == " " && (o.wide || !isSpeakerName(m[1])) {
		return draft{}, continuesTurn
	}
	o.wide = o.wide || m[2] != " " && m[2] != ""
	return draft{Role: RoleUser, Speaker: m[1], Metadata: offsetMetadata(m[3])}, startsTurn
}

// isOtter fits a meeting's transcript that has "Name  0:03" above each paragraph of speech.
func isOtter(f *file) bool {
	var s survey
	var o otter
	var headings int
	var above draft // the heading on the line before
	for i, line := range slices.DeleteFunc(f.headLines(), blank) {
		d, kind := o.classify(line)
		if kind == startsTurn {
			headings++
		} else if above.Role != "" {
			s.add(above.Speaker, line)
		} else if headings == 0 && i == 20 {
			return false
		}
		above = d
	}
	if f.opts.Format != "" || strings.Contains(f.head, "\n"+otterCredit) {
		return s.turns > 0
	}
	speech := s.spoken*4 >= s.turns || s.sentences*2 > s.turns && len(s.speakers) < max(s.turns, 3)
	return speech && s.turns >= 2 && s.turns*10 >= headings*9 && s.fields == 0 && (len(s.speakers) > 1 || !s.speakers[""])
}

func readOtter(f *file) { f.readTurns(otterTrailer, new(otter).classify) }
