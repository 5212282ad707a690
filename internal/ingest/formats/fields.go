package formats

import (
	"cmp"
	"regexp"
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
	"user human customer client prompter humanmessage",
	"assistant ai bot chatbot model agent gpt chatgpt bard bing copilot llm metaai githubcopilot perplexity deepseek grok aimessage aimessagechunk",
	"system developer systemmessage",
	"tool function observation ipython toolresult toolresponse functionresponse functioncall toolmessage",
)

var (
	modelName = regexp.MustCompile(`^((chat)?gpt|claude(opus|sonnet|haiku)?|gemini|llama)\d`)
	// machineType fits the type of an event that no person wrote, in a log that is not known.
	machineType = regexp.MustCompile(`assistant|agent|model|tool|reason|think|result|output|response`)
	// machineRole fits a role, such as "Support Agent" or "tool_call", that is not a person's name.
	machineRole = regexp.MustCompile(`assistant|agent$|^tool|reasoning|thinking`)
)

// Role maps a word such as "human" or "GPT" to one of the Role constants.
func Role(word string) (role string, ok bool) {
	word = keyword(word)
	n := roleWords[word]
	if n == 0 && strings.ContainsAny(word, "123456789") && modelName.MatchString(word) {
		return RoleAssistant, true
	}
	return [...]string{"", RoleUser, RoleAssistant, RoleSystem, RoleTool}[n], n > 0
}

// whoSpeaks finds a message's role and speaker. Logs put either in the other's
// field; a name with no role is a user's.
func whoSpeaks(o object) (role, speaker string) {
	author := o.child("author", "sender", "from", "user")
	label := cmp.Or(o.str(roleKeys...), author.str("role"))
	speaker = cmp.Or(o.str(speakerKeys...), author.str(speakerKeys...))
	role, known := Role(label)
	isBot := o.get("isbot").Bool() || author.get("isbot").Bool() || strings.EqualFold(o.get("iscreatedbyuser", "isuser").String(), "false")
	if word := keyword(label); word == "claude" || word == "gemini" || isBot || !known && machineRole.MatchString(word) {
		return cmp.Or(role, RoleAssistant), speaker
	}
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
	if kwargs := o.child("kwargs"); kwargs != nil && o.has("lc") { // as LangChain serialises one
		return append(object{{"type", o.list("id").Get("@reverse.0")}}, kwargs...)
	}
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

// expiryOf returns a record's expires_at as written, whatever its type.
func expiryOf(o object) string {
	return cmp.Or(o.str("expiresat"), strings.TrimSpace(o.get("expiresat").String()))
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
		drafts[i] = draft{ID: id, Role: t.Role, Speaker: t.Name, Text: t.Text, When: when, Expires: expiryOf(o), Metadata: metadata}
		if id != "" && i < len(turns)-1 {
			drafts[i].ID = id + "." + strconv.Itoa(i+1)
		}
	}
	return drafts, nil
}

// hasMessageFields reports whether o can be read as one message or one exchange.
func hasMessageFields(o object) bool {
	return o.has(textKeys...) || o.has(roleKeys...) || o.has("callid") || isModelWork(o) || isExchange(o)
}

var (
	// Programs' logs, mail and commits have a text and an author too.
	logKeys = strings.Fields("level levelname loglevel lvl severity logger loggername pid hostname caller subject sha commit")
	// Articles and files have content.
	articleKeys = strings.Fields("title url path filename label encoding")
	// Events, errors, payments, reviews and settings have a name or a user, and a text.
	thingKeys = strings.Fields("action event method code error stack amount price rating stars done completed version password")
)

// isMessage reports whether o shows by itself that it is a message: by more
// than a key that any record may have.
func isMessage(o object) bool {
	text := o.first(textKeys, func(v gjson.Result) bool { return v.Type == gjson.String || v.Type == gjson.JSON })
	_, hasRole := Role(o.str("role", "from", "sender", "type"))
	spoken := hasRole || o.has("speaker", "sender", "sendername", "from") || o.has(roleKeys...)
	inChat := spoken || o.has(conversationKeys...)
	switch {
	case o.has("role") && o.has("content", "parts", "toolcalls", "functioncall"), o.str("type") == "function_call_output":
		return true
	case o.has(logKeys...) && !o.has("speaker", "conversation"), o.has(articleKeys...) && !inChat:
		return false
	case isExchange(o):
		return o.get(promptKeys...).Type == gjson.String && (o.has("instruction") || !o.has("input", "user") || !o.has("output") || inChat)
	case o.has("content"):
		return inChat || text.Type == gjson.String || text.IsArray() && holdsParts(text)
	case !text.Exists() || text.IsObject(), o.has(thingKeys...) && !spoken && !o.has("conversation", "conversationid"):
		return false
	case o.get("value").Raw == text.Raw && o.get("value").Str == text.Str:
		return hasRole || o.has("speaker")
	case inChat:
		return true
	case o.has("text", "utterance"):
		return len(o) == 1 || o.has(speakerKeys...) || o.has(timeKeys...) || o.has(idKeys...) && len(o) == 2
	}
	return o.has(speakerKeys...) && !o.has("body")
}

// isExchange reports whether o holds a prompt and its reply.
func isExchange(o object) bool {
	return !o.has(textKeys...) && o.has(promptKeys...) && o.has(replyKeys...)
}
