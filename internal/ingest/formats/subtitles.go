package formats

import (
	"html"
	"regexp"
	"slices"
	"strings"
)

var (
	cueTiming   = regexp.MustCompile(`^\s*(-?(?:\d+:)?\d\d?:\d\d?)[.,]\d+\s*-->\s*-?\d`)
	cueVoice    = regexp.MustCompile(`<v(?:\.[^\s>]*)?\s+([^>]+)>`)
	cueMarkup   = regexp.MustCompile(`</?(?:(?:v|lang|font|span)\b[^<>]*|(?:[cibu]|em|ruby|rt)(?:\.[^\s<>]*)?|\d[\d:.]+)>|\{\\[^}]*\}`)
	cueName     = regexp.MustCompile(`^(?:- ?|>> ?)?\[?([\pL\d+][^:!?]{0,59}?)\]?: (.*)`)
	sentenceEnd = regexp.MustCompile(`[.!?…。！？]["”’')]?$`)
)

// longestCaption ends a message in captions that have no full stops.
const longestCaption = 600

func isSubtitles(f *file) bool {
	lines := slices.DeleteFunc(f.headLines(), blank)
	return len(lines) > 0 && strings.HasPrefix(lines[0], "WEBVTT") || slices.ContainsFunc(lines[:min(len(lines), 2)], cueTiming.MatchString)
}

// readSubtitles reads WebVTT or SRT, and joins the cues of one sentence. Their
// times count from the start of a recording, so they go into the metadata.
func readSubtitles(f *file) {
	var offset, speaker, voice, last string // offset is empty between cues
	var length int
	var opensCue bool
	rolling := strings.Contains(f.head, "><c>") // automatic captions show each line twice
	named := namedShare(f.headLines())
	f.readTurns(nil, func(line string) (draft, lineKind) {
		if m := cueTiming.FindStringSubmatch(line); m != nil {
			offset, voice, opensCue = m[1], "", true
			return draft{}, markupLine
		}
		if line == "" || offset == "" || blank(line) && !rolling {
			if offset = ""; strings.Contains(strings.TrimSpace(line), " ") { // more than a cue's id
				f.leaveOut(heading)
			}
			return draft{}, markupLine
		}
		text := strings.TrimSpace(html.UnescapeString(cueMarkup.ReplaceAllString(line, "")))
		if m := cueVoice.FindStringSubmatch(line); m != nil {
			voice = html.UnescapeString(strings.TrimSpace(m[1]))
		} else if m := cueName.FindStringSubmatch(text); m != nil && voice == "" &&
			(named > 0.5 && opensCue && labelKind(m[1]) == 0 || isSpeakerName(m[1]) && (named >= 0.125 || m[1] == strings.ToUpper(m[1]))) {
			voice, text = strings.TrimSpace(m[1]), m[2]
		}
		if text == "" || rolling && text == last {
			return draft{}, markupLine
		}
		sameVoice := voice == speaker || voice == "" && named <= 0.5 && text[0] != '-' // where most cues have a name, one without is unknown
		goesOn := last != "" && sameVoice && (!opensCue && voice != "" || !sentenceEnd.MatchString(last) && length < longestCaption)
		if last, length, opensCue = text, length+len(text), false; goesOn {
			return draft{Text: text}, joinsTurn
		}
		speaker, length = voice, len(text)
		return draft{Role: RoleUser, Speaker: speaker, Text: text, Metadata: offsetMetadata(offset)}, startsTurn
	})
}

// namedShare returns the share of cues that name a speaker. Where few do,
// "Name: " is part of what was said.
func namedShare(lines []string) float64 {
	var cues, named int
	for i := 1; i < len(lines); i++ {
		if cueTiming.MatchString(lines[i-1]) {
			if cues++; cueVoice.MatchString(lines[i]) || cueName.MatchString(cueMarkup.ReplaceAllString(lines[i], "")) {
				named++
			}
		}
	}
	return float64(named) / float64(max(cues, 1))
}

// offsetMetadata records how far into a recording something was said.
func offsetMetadata(offset string) string { return `{"offset":"` + offset + `"}` }
