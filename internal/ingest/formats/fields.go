package formats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
)

// The usual names of a message's fields, folded, best first. They serve for
// JSON keys and column names alike.
var (
	textKeys = strings.Fields("content text message value body utterance msg messagetext messagecontent messagebody parts " +
		"nachricht mensaje texte")
	roleKeys    = strings.Fields("role authorrole senderrole sendertype speakerrole")
	speakerKeys = strings.Fields("speaker speakername sendername authorname sender author from name username displayname user " +
		"participant person who absender")
	timeKeys = strings.Fields("time timestamp datetime createdat createtime created sentat saidat ts timestampms timestamputc " +
		"createdtime createdon senttime senton sent datesent messagetime messagedate date datum zeit fecha")
	idKeys           = strings.Fields("messageid msgid id uuid")
	conversationKeys = strings.Fields("conversation conversationid convid conversationuuid sessionid session threadid thread " +
		"chatid chat dialogueid dialogid")
	// A record with one of each of these holds a whole exchange.
	promptKeys = strings.Fields("prompt question usermessage userinput query input instruction user human")
	replyKeys  = strings.Fields("response answer completion reply assistantmessage assistantresponse botresponse output assistant bot ai")
)

var roleWords = numbered(
	"user human customer client prompter",
	"assistant ai bot chatbot model agent gpt chatgpt bard bing copilot llm",
	"system developer",
	"tool function observation ipython toolresult toolresponse functionresponse functioncall",
)

// Role maps a word such as "human" or "GPT" to one of the Role constants.
func Role(word string) (role string, ok bool) {
	n := roleWords[keyword(word)]
	return [...]string{"", RoleUser, RoleAssistant, RoleSystem, RoleTool}[n], n > 0
}

// whoSpeaks finds a message's role and speaker. Logs put either in the other's
// field; a name with no role is a user's.
func whoSpeaks(o object) (role, speaker string) {
	author := o.child("author", "sender", "from", "user")
	label := cmp.Or(o.str(roleKeys...), author.str("role"))
	speaker = cmp.Or(o.str(speakerKeys...), author.str(speakerKeys...))
	role, known := Role(label)
	if !known {
		speaker = cmp.Or(speaker, label)
		role, known = Role(o.str("type"))
	}
	if !known {
		role, known = Role(o.str("from", "sender", "author"))
	}
	if named, ok := Role(speaker); ok && (!known || label == "" && named == role) {
		return named, o.otherThan(speaker, "name")
	}
	return cmp.Or(role, RoleUser), norm.NFC.String(speaker)
}

// otherThan returns the value of key unless it is the one given.
func (o object) otherThan(value, key string) string {
	if s := o.str(key); s != value {
		return s
	}
	return ""
}

// messageOf returns a message's fields, including those that an envelope keeps
// under "message" or "data".
func messageOf(v gjson.Result) object { return unwrapMessage(objectOf(v)) }

func unwrapMessage(o object) object {
	inner := o.child("message", "data")
	if o.has("content") || !inner.has(textKeys...) {
		return o
	}
	outer := slices.DeleteFunc(slices.Clone(o), func(f field) bool { return f.key == "message" })
	if o.has(idKeys...) { // the envelope's id is the line's; the inner one may be shared by several lines
		inner = slices.DeleteFunc(inner, func(f field) bool { return f.key == "id" })
	}
	return append(outer, inner...)
}

// whenOf returns a record's time as written, joining a date and a time of day
// that are kept apart. A time of day alone says nothing.
func whenOf(o object) string {
	when := o.str(timeKeys...)
	if when == "" {
		// Anything else in a time's place is reported when it is parsed.
		v := o.first(timeKeys[:4], func(v gjson.Result) bool { return v.Type == gjson.JSON })
		return cmp.Or(objectOf(v).str("date", "seconds"), v.Raw)
	}
	if date := o.str("date", "datum", "fecha", "day"); date != "" {
		if clock := o.str("time", "zeit", "uhrzeit", "hora", "timestamp"); clockOnly(clock) {
			return date + " " + clock
		}
	}
	if clockOnly(when) {
		return ""
	}
	return when
}

// draftsOf reads one message. It can give several: tool results are split off,
// and a prompt with its reply is two.
func draftsOf(o object) ([]draft, error) {
	var turns []Turn
	if isExchange(o) {
		prompt := o.get(promptKeys...).String()
		if instruction := o.str("instruction"); instruction != "" && o.has("input") {
			prompt = strings.TrimSpace(instruction + "\n" + o.str("input"))
		}
		turns = []Turn{{Role: RoleUser, Text: prompt}, {Role: RoleAssistant, Text: o.get(replyKeys...).String()}}
	} else {
		var err error
		if turns, err = turnsOf(o); err != nil {
			return nil, err
		}
	}
	id, when, metadata := o.str(idKeys...), whenOf(o), o.get("metadata").String()
	drafts := make([]draft, len(turns))
	for i, t := range turns {
		drafts[i] = draft{ID: id, Role: t.Role, Speaker: t.Name, Text: t.Text, When: when, Metadata: metadata}
		if id != "" && i < len(turns)-1 {
			drafts[i].ID = id + "." + strconv.Itoa(i+1)
		}
	}
	return drafts, nil
}

// isMessage reports whether o can be read as one message or one exchange.
func isMessage(o object) bool {
	return o.has(textKeys...) || o.has(roleKeys...) || isExchange(o)
}

// isExchange reports whether o holds a prompt and its reply.
func isExchange(o object) bool {
	return !o.has(textKeys...) && o.has(promptKeys...) && o.has(replyKeys...)
}
