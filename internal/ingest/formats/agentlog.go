package formats

import (
	"regexp"
	"strings"
)

// session is what the lines of an agent's log have said of themselves so far.
type session struct {
	id, title string
	delegated bool              // a sub-agent's, whose "user" is the main agent
	forkOf    string            // the session whose lines it begins with
	summaries map[string]string // titles, by the id of a message in their session
}

// injected matches what coding agents put into the user's turns.
var injected = func() *regexp.Regexp {
	patterns := []string{
		`\A\[Request interrupted by user[^\]]*\]`, `(?:\A|\n)# AGENTS\.md instructions(?: for |\n).*`,
		`\A# Context from my IDE setup:.*## My request for Codex:`, `\A(?:<task-notification>|This session is being continued from a previous conversation).*`,
		`(?m:^)<skill>.*?</skill>`, `</?user-memory-input>`,
	}
	for tag := range strings.FieldsSeq(`system-reminder command-name command-message command-args command-contents
		local-command-stdout local-command-stderr local-command-caveat bash-input bash-stdout bash-stderr
		ide_opened_file ide_selection ide_diagnostics task-notification teammate-message agent-message
		user-prompt-submit-hook session-start-hook post-tool-use-hook hook_prompt hook_context recollect-memory
		environment_context user_instructions user_shell_command user_action turn_aborted subagent_notification
		recommended_plugins goal_context session_context current_datetime system_notification`) {
		patterns = append(patterns, "<"+tag+`(?:\s[^>]*)?>.*?</`+tag+">")
	}
	return regexp.MustCompile(`(?s)` + strings.Join(patterns, "|"))
}()

// addLogged adds the messages of one line of an agent's log to its session,
// keeping of the user's turns only what the user typed.
func (f *file) addLogged(e entry, drafts ...draft) {
	e.Conversation, e.Title = f.session.id, f.session.title
	for _, d := range drafts {
		written := d.Text
		if (d.Role == RoleUser || d.Role == RoleSystem) && (strings.ContainsAny(written, "<[#") || strings.HasPrefix(written, "This session")) && injected.MatchString(written) {
			d.Text = strings.TrimSpace(injected.ReplaceAllString(written, ""))
		}
		switch {
		case f.session.delegated:
			f.leaveOut(bySubagent)
		case d.Text == "" && written != "":
			f.leaveOut(byClient)
		case d.Role == RoleTool && len(d.Text) > f.maxMessageBytes():
			f.leaveOut(hugeOutput)
		default:
			e.Drafts = append(e.Drafts, d)
		}
	}
	f.add(e)
}
