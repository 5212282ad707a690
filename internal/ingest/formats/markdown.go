package formats

import (
	"regexp"
	"strings"
)

var (
	// turnHeading is a line that holds only a role, as "#### You:", "**User** (10:00)" and
	// "ChatGPT said:" do. The groups are its markup, the role, "said" and a remark.
	turnHeading  = regexp.MustCompile(`^(#{1,6} |_?\*\*)?[^\pL\pN]{0,6}(\pL[\pL\d.-]*(?: Copilot)?)( said)?[:*_ ]*(?:\(([^()]*)\))?[:*_ ]*$`)
	headingRoles = numbered("you me user human prompt", "claude gemini cursor codex response", "system")
	// markdownTrailer is the rule between turns, or an exporter's credit.
	markdownTrailer = regexp.MustCompile(`\n\s*\n(---+|\* \* \*)(\s+Powered by \[.*)?$`)
)

// markdownChat decides which headings start a turn. Replies have headings of
// their own, so each role is always headed as it was the first time.
type markdownChat struct {
	headings map[string]string // the markup and the word, by role
	fence    string
	below    bool // the line before was a heading
	turns    int
	dated    bool // the first turn had its time under its heading
}

func (c *markdownChat) classify(line string) (draft, lineKind) {
	below := c.below
	c.fence, c.below = fenceAfter(c.fence, line), false
	if when, _, _ := strings.Cut(line, " · "); below && (c.dated || c.turns == 1) && strings.Contains(when, ":") && isStamp(when) && !clockOnly(when) {
		c.dated = true
		return draft{When: when}, datesTurn
	}
	m := turnHeading.FindStringSubmatch(line)
	if m == nil || m[1]+m[3] == "" {
		return draft{}, continuesTurn
	}
	markup, word := m[1], keyword(m[2])
	d := draft{Role: [...]string{"", RoleUser, RoleAssistant, RoleSystem}[headingRoles[word]]}
	if role, _ := Role(word); role == RoleAssistant && (m[4] != "" || word != "model" && word != "agent") { // which head sections of manuals too
		d.Role = role
	}
	asked, first := c.headings[RoleUser], c.headings[d.Role]
	switch {
	case d.Role == "", c.fence != "" && first != markup+word, c.fence != "" && d.Role != RoleUser: // a reply that was cut off leaves its code open
		return draft{}, continuesTurn
	case first == markup+word, asked == "" && d.Role != RoleAssistant:
	case d.Role != RoleAssistant, word == "response" && !strings.HasSuffix(asked, "prompt"):
		return draft{}, continuesTurn
	case first != "" && !modelName.MatchString(word), asked != "" && m[3] == "" && strings.TrimRight(asked, "abcdefghijklmnopqrstuvwxyz") != markup:
		return draft{}, continuesTurn
	}
	if isStamp(m[4]) && !clockOnly(m[4]) {
		d.When = m[4]
	}
	if first == "" {
		c.headings[d.Role] = markup + word
	}
	c.fence, c.below, c.turns = "", true, c.turns+1
	return d, startsTurn
}

// isMarkdownChat fits a chat that opens with a role's heading, and has the assistant's after the user's.
func isMarkdownChat(f *file) bool {
	c, above := markdownChat{headings: map[string]string{}}, 0
	for line := range strings.Lines(f.head) {
		if d, _ := c.classify(strings.TrimRight(line, "\r\n")); d.Role == RoleAssistant && c.headings[RoleUser] != "" {
			return true
		}
		if c.turns == 0 && !blank(line) && f.opts.Format == "" {
			if above++; above > 12 {
				return false
			}
		}
	}
	return false
}

func readMarkdownChat(f *file) {
	c := markdownChat{headings: map[string]string{}}
	f.readTurns(markdownTrailer, func(line string) (draft, lineKind) {
		d, kind := c.classify(line)
		if title, ok := strings.CutPrefix(line, "# "); ok && c.turns == 0 {
			f.session.title = strings.TrimSpace(title)
			return d, markupLine
		}
		return d, kind
	})
}

// fenceAfter returns the marks of the code block that is open after a line,
// given those of the one open before it. They are empty outside a block.
func fenceAfter(open, line string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return open
	}
	info := strings.TrimLeft(line, line[:1])
	switch {
	case open == "" && !strings.Contains(info, "`"):
		return strings.TrimSuffix(line, info)
	case info == "" && strings.HasPrefix(line, open):
		return ""
	}
	return open
}
