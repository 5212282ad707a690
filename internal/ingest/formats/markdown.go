package formats

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// turnHeading is a line that holds only a role: "#### You:", "**User**" or "ChatGPT said:".
	turnHeading  = regexp.MustCompile(`^(?:#{1,6} +[^\pL\pN]*([\pL\d.-]+)(?: said)?[:*_ ]*|\*\*([\pL\d.-]+):?\*\*:? *|([\pL\d.-]+) said: *)$`)
	headingRoles = numbered("you me user human prompt", "assistant ai chatgpt claude gemini copilot cursor grok deepseek response", "system")
)

// headingRole returns the role that a line announces, if any.
func headingRole(line string) string {
	m := turnHeading.FindStringSubmatch(line)
	if m == nil {
		return ""
	}
	word := keyword(cmp.Or(m[1], m[2], m[3]))
	if modelName.MatchString(word) {
		return RoleAssistant
	}
	return [...]string{"", RoleUser, RoleAssistant, RoleSystem}[headingRoles[word]]
}

// isMarkdownChat fits a chat that opens with the user's heading, and has the assistant's further on.
func isMarkdownChat(f *file) bool {
	asked, above := false, 0
	for line := range strings.Lines(f.head) {
		switch role := headingRole(strings.TrimRight(line, "\r\n")); {
		case role == RoleAssistant && asked:
			return true
		case role == RoleUser:
			asked = true
		case role == RoleSystem:
			above = -200
		case !asked && !blank(line):
			if above++; above > 12 {
				return false
			}
		}
	}
	return false
}

// readMarkdownChat reads turns under headings. Only a heading of the first
// one's level counts, since replies have headings of their own.
func readMarkdownChat(f *file) {
	level, inFence := -1, false
	f.readTurns(func(line string) (draft, lineKind) {
		inFence = inFence != isFence(line)
		role, hashes := headingRole(line), len(line)-len(strings.TrimLeft(line, "#"))
		if title, ok := strings.CutPrefix(line, "# "); ok && level < 0 && role == "" {
			f.session.title = strings.TrimSpace(title)
		}
		if role == "" || inFence && role != RoleUser || level >= 0 && hashes != level {
			return draft{}, continuesTurn
		}
		level, inFence = hashes, false
		return draft{Role: role}, startsTurn
	})
}
