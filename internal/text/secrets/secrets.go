// Package secrets masks credentials whose form cannot be mistaken: providers'
// keys and tokens, private keys, passwords in URLs, and card numbers. Anything
// that only its context shows to be a secret, such as a door code, is left alone.
package secrets

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Mask returns s with each credential replaced by a few words in brackets that
// say what it was. Masking twice changes nothing more. Mask a text before cutting
// it, since a piece of a credential has no form to know it by.
func Mask(s string) string {
	for {
		masked := maskOnce(s)
		if masked == s { // one mask may lay bare the start of another credential
			return s
		}
		s = masked
	}
}

func maskOnce(s string) string {
	if strings.Contains(s, "PRIVATE KEY") {
		s = privateKey.ReplaceAllLiteralString(s, "[private key]")
	}
	if strings.Contains(s, "://") {
		s = replaceGroup(s, urlPassword, "[password]", func(p string) bool { return !placeholder.MatchString(p) && !portAndPath.MatchString(p) })
	}
	if strings.Contains(s, "d=") || strings.Contains(s, "D=") {
		s = replaceGroup(s, queryPassword, "[password]", func(p string) bool { return !placeholder.MatchString(p) })
	}
	if hasLongRun(s) {
		s = replaceGroup(s, providerKey, "[API key]", looksRandom)
		s = replaceGroup(s, labelledKey, "[API key]", isNoName)
	}
	return maskCards(s)
}

// MaskJSON masks the strings of a JSON text, and leaves the rest as it is written.
func MaskJSON(data json.RawMessage) json.RawMessage {
	return jsonString.ReplaceAllFunc(data, func(literal []byte) []byte {
		var s string
		if json.Unmarshal(literal, &s) != nil || Mask(s) == s {
			return literal
		}
		masked, _ := json.Marshal(Mask(s)) // any string can be encoded
		return masked
	})
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

	// privateKey takes a PEM or PGP block. Its last line may have been cut off, and
	// its line breaks may be spaces or escapes.
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?s:.{0,200}?)[A-Za-z0-9+/]{20,}` +
		`(?:[^-]*-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\[nr])+[A-Za-z0-9+/]{20,})*=*)`)

	urlPassword   = regexp.MustCompile(`://[^\s:/?"\[]*:([^\s"@]+(?:@[^\s"'@/?,;]+)*)@[\w\[$<{]`)
	queryPassword = regexp.MustCompile(`(?i)[?&;](?:password|passwd|pwd)=([^\s"'&;\\]+)`)
	placeholder   = regexp.MustCompile(`^(?:[$%]?[<{\[(].*[>}\])]s?|\$[A-Z_]+|%s|\*+|(?i:(?:your|my|new)?_?password))$`)
	portAndPath   = regexp.MustCompile(`^\d+[/?#\\,;)]`)

	// providerKey lists keys by the prefixes that their issuers give them. It may
	// follow an escaped line break, as in a tool's JSON output.
	providerKey = regexp.MustCompile(`(?:^|[^A-Za-z0-9]|\\[nrt])(` + strings.Join([]string{
		`sk-[\w-]{20,}`, // OpenAI, Anthropic and others
		`(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}`,                   // Stripe
		`(?:gh[pousr]|hf|gsk|npm|r8|sk|ntn|lin_api)_[A-Za-z0-9]{30,}`,      // GitHub, Hugging Face, Groq, npm, Replicate, Notion, Linear
		`(?:github_pat|dop_v1|shpat|sbp|lsv2)_\w{30,}`,                     // GitHub, DigitalOcean, Shopify, Supabase, LangSmith
		`(?:glpat|xox[abeprs]|xapp|GOCSPX|tvly|AGE-SECRET-KEY)-[\w-]{20,}`, // GitLab, Slack, Google, Tavily, age
		`dckr_pat_[\w-]{20,}`,                               // Docker
		`\d{8,10}:AA[\w-]{30,}`,                             // Telegram
		`discord\.com/api/webhooks/\d+/[\w-]{30,}`,          // a Discord webhook
		`(?:xai|pplx|pypi)-[A-Za-z0-9]{30}[\w-]*`,           // xAI, Perplexity, PyPI
		`(?:AKIA|ASIA)[A-Z0-9]{16}\b`,                       // AWS
		`AIza[\w-]{30,}|ya29\.[\w-]{30,}`,                   // Google
		`SG\.[\w-]{16,}\.[\w-]{30,}`,                        // SendGrid
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}`,            // a signed JSON Web Token
		`hooks\.slack\.com/services/T\w+/B\w+/[A-Za-z0-9]+`, // a Slack webhook
		`rk_[0-9a-f]+_[0-9a-f]{64}`,                         // Recollect
	}, "|") + `)`)

	// labelledKey takes keys with no prefix of their own, by the name that they are given under.
	labelledKey = regexp.MustCompile(`(?i)(?:(?:(?:api|secret|secret_?access|account)[_-]?key|(?:access|auth|api|bot|session)[_-]?token|(?:client|jwt|api)_?secret)[\\"'\s]*[:=][\\"'\s]*|` +
		`authorization[\\"':\s]+(?:bearer|basic|token) )([\w+/.~-]{20,}=*)`)

	unbrokenRun = regexp.MustCompile(`[A-Za-z0-9]{16}`)
)

// looksRandom tells a key from words that start like one: "sk-learn-compatible-models".
func looksRandom(key string) bool {
	return unbrokenRun.MatchString(key) || strings.ContainsAny(key, "0123456789") && key != strings.ToLower(key)
}

// isNoName tells a key from the name of a variable or a placeholder: "env.S3_SECRET_KEY".
func isNoName(key string) bool {
	return strings.ContainsAny(key, "0123456789") && (unbrokenRun.MatchString(key) || looksRandom(key) && !strings.ContainsAny(key, "._"))
}

// hasLongRun reports whether s has 20 bytes of ASCII with no space, as every key
// does. Most prose has none, and is spared the patterns.
func hasLongRun(s string) bool {
	run := 0
	for i := 0; i < len(s) && run < 20; i++ {
		if run++; s[i] <= ' ' || s[i] > '~' {
			run = 0
		}
	}
	return run == 20
}

// replaceGroup replaces the first group of each match of a pattern, if it is a secret.
func replaceGroup(s string, pattern *regexp.Regexp, mask string, secret func(string) bool) string {
	var b strings.Builder
	done := 0
	for _, m := range pattern.FindAllStringSubmatchIndex(s, -1) {
		if secret(s[m[2]:m[3]]) {
			b.WriteString(s[done:m[2]] + mask)
			done = m[3]
		}
	}
	return b.String() + s[done:]
}
