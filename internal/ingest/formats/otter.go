package formats

import "regexp"

var otterHeading = regexp.MustCompile(`^(\pL.{0,59}?)(?: {2,}|\t)(\d\d?:\d\d(?::\d\d)?)\s*$`)

// isOtter fits a meeting's transcript that has "Name  0:03" above each paragraph.
func isOtter(f *file) bool {
	var headings, paragraphs int
	lines := f.headLines()
	for i, line := range lines[:len(lines)-1] {
		if m := otterHeading.FindStringSubmatch(line); m != nil && isSpeakerName(m[1]) && (headings > 0 || i < 20) {
			if headings++; !blank(lines[i+1]) && !otterHeading.MatchString(lines[i+1]) {
				paragraphs++
			}
		}
	}
	return paragraphs >= 2 && paragraphs*10 >= headings*9
}

func readOtter(f *file) {
	f.readTurns(func(line string) (draft, lineKind) {
		if m := otterHeading.FindStringSubmatch(line); m != nil {
			return draft{Role: RoleUser, Speaker: m[1], Metadata: offsetMetadata(m[2])}, startsTurn
		} else if line == "Transcribed by https://otter.ai" {
			return draft{}, markupLine
		}
		return draft{}, continuesTurn
	})
}
