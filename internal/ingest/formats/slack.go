package formats

import (
	"cmp"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	slackTime = regexp.MustCompile(`^\d{9,10}\.\d+$`)
	// Mentions, channels and links are written as <target> or <target|label>.
	slackMarkup  = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	slackEscapes = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
	// slackSpeech lists the subtypes that are not notices.
	slackSpeech = numbered("thread_broadcast reply_broadcast file_share file_comment me_message bot_message")
)

// slackUsers holds the names of the export that was last read.
type slackUsers struct {
	export string
	names  map[string]string
}

func isSlack(o object) bool {
	return o.str("type") == "message" && slackTime.MatchString(o.get("ts").Str) && o.has("user", "botid", "subtype")
}

// readSlack reads one message of a Slack export, whose files are CHANNEL/DAY.json.
func readSlack(f *file, e entry, o object) error {
	if subtype := o.str("subtype"); subtype != "" && slackSpeech[subtype] == 0 {
		f.leaveOut(notice)
		return nil
	}
	folder := path.Dir(filepath.ToSlash(f.name))
	names := f.slackNames(path.Dir(folder))
	d := draft{ID: o.str("ts"), Role: RoleUser, When: o.str("ts")}
	d.Speaker = cmp.Or(names[o.str("user")], slackName(o.child("userprofile")), o.str("username"), o.child("botprofile").str("name"), o.str("user", "botid"))
	if o.str("subtype") == "bot_message" || o.has("botprofile") {
		d.Role = RoleAssistant
	}
	d.Text = slackEscapes.Replace(slackMarkup.ReplaceAllStringFunc(o.get("text").Str, func(markup string) string {
		target, label, _ := strings.Cut(markup[1:len(markup)-1], "|")
		switch {
		case strings.HasPrefix(target, "#"):
			return "#" + cmp.Or(label, target[1:])
		case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "!"):
			return "@" + cmp.Or(names[target[1:]], strings.TrimPrefix(label, "@"), target[1:])
		case label == "" || strings.HasSuffix(target, label):
			return cmp.Or(label, target)
		}
		return label + " (" + target + ")"
	}))
	if thread := o.str("threadts"); slackTime.MatchString(thread) {
		d.Metadata = `{"thread":"` + thread + `"}`
	}
	if e.Conversation = o.str("channel"); e.Conversation == "" && folder != "." {
		e.Conversation = path.Base(folder)
	}
	e.Drafts = []draft{d}
	f.add(e)
	return nil
}

// slackNames maps user ids to names, by the users.json in the export's folder.
func (f *file) slackNames(export string) map[string]string {
	if f.slack.export != export {
		f.slack = slackUsers{export, map[string]string{}}
		if f.beside == nil {
			return nil
		}
		if users, err := f.beside("../users.json"); err == nil {
			defer users.Close()
			raw, _ := io.ReadAll(io.LimitReader(users, f.maxRecordBytes())) // without it, speakers keep their ids
			for _, user := range objectsOf(gjson.Parse(strings.ToValidUTF8(string(raw), ""))) {
				f.slack.names[user.str("id")] = slackName(user)
			}
		}
	}
	return f.slack.names
}

func slackName(user object) string {
	return cmp.Or(user.str("realname"), user.child("profile").str("realname", "displayname"), user.str("displayname", "name"))
}
