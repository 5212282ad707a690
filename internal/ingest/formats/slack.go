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
	names  map[string]string // of users and channels, by id
	bots   map[string]bool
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
	if o.str("subtype") == "bot_message" || o.has("botprofile") || o.str("user") == "USLACKBOT" || f.slack.bots[o.str("user")] {
		d.Role = RoleAssistant
	}
	if d.Text = o.get("text").Str; d.Text == "" && d.Role == RoleAssistant {
		d.Text = objectOf(o.list("attachments").Get("0")).str("text", "fallback")
	}
	d.Text = slackEscapes.Replace(slackMarkup.ReplaceAllStringFunc(d.Text, func(markup string) string {
		target, label, _ := strings.Cut(markup[1:len(markup)-1], "|")
		switch {
		case strings.HasPrefix(target, "#"):
			return "#" + cmp.Or(label, names[target[1:]], target[1:])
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

// slackNames maps ids to names, by the lists in the export's folder.
func (f *file) slackNames(export string) map[string]string {
	if f.slack.export == export {
		return f.slack.names
	}
	f.slack = slackUsers{export, map[string]string{}, map[string]bool{}}
	if f.beside == nil {
		return nil
	}
	for _, name := range []string{"org_users", "users", "channels", "groups"} {
		if list, err := f.beside("../" + name + ".json"); err == nil {
			raw, _ := io.ReadAll(io.LimitReader(list, f.maxRecordBytes())) // without it, speakers keep their ids
			list.Close()
			for _, o := range objectsOf(gjson.Parse(strings.TrimPrefix(strings.ToValidUTF8(string(raw), ""), "\uFEFF"))) {
				f.slack.names[o.str("id")], f.slack.bots[o.str("id")] = slackName(o), o.get("isbot").Bool()
			}
		}
	}
	return f.slack.names
}

func slackName(user object) string {
	return cmp.Or(user.str("realname"), user.child("profile").str("realname", "displayname"), user.str("displayname", "name"))
}
