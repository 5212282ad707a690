package secrets_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/text/secrets"
)

// The made-up keys are put together here, so that no scanner takes them for real.
var (
	random = strings.Repeat("a1B2c3D4", 5)
	line   = strings.Repeat("MIIEvQ+/", 8)
	begin  = "-----BEGIN RSA " + "PRIVATE KEY-----"
	end    = "-----END RSA " + "PRIVATE KEY-----"
)

func TestKeysAreMaskedWhereverTheyStand(t *testing.T) {
	for _, key := range []string{
		"sk-" + random, "sk-proj-" + random + "_x-" + random, "sk-ant-api03-" + random, "sk_live_" + random, "ghp_" + random,
		"github_pat_11_" + random, "glpat-" + random, "xoxb-12-34-" + random, "hf_" + random, "AKIA" + strings.Repeat("A2B3", 4),
		"AIza" + random, "eyJ" + random + ".eyJ" + random + "." + random, "rk_0a1b2c3d_" + strings.Repeat("0f", 32),
	} {
		for _, around := range []string{"%", "my key is %.", "KEY=%\n", `{"log":"key:\n%"}`, "密钥是%谢谢", "(%, %)"} {
			assert.Equal(t, strings.ReplaceAll(around, "%", "[API key]"), secrets.Mask(strings.ReplaceAll(around, "%", key)))
		}
	}
}

func TestMask(t *testing.T) {
	for s, want := range map[string]string{
		"a\n" + begin + "\n" + line + "\n" + line + "\nAb==\n" + end + "\nb":          "a\n[private key]\nb",
		`"` + begin + `\n` + line + `\n` + end + `\n"`:                                `"[private key]\n"`,
		begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n" + line + end: "[private key]",
		begin + " " + line + " " + line + " is all I have":                            "[private key] is all I have",

		"postgres://ada:hunter2@db:5432/app":          "postgres://ada:[password]@db:5432/app",
		"mysql://ada:{x1@db":                          "mysql://ada:[password]@db",
		"redis://:p/a@ssw0rd@cache":                   "redis://:[password]@cache",
		"https://ada:pw@example.com/@ada":             "https://ada:[password]@example.com/@ada",
		"jdbc:mysql://db/app?user=a&password=x1&":     "jdbc:mysql://db/app?user=a&password=[password]&",
		"aws_secret_access_key = " + random:           "aws_secret_access_key = [API key]",
		"MISTRAL_API_KEY=" + random:                   "MISTRAL_API_KEY=[API key]",
		"Server=db;User Id=sa;Password=x1!;":          "Server=db;User Id=sa;Password=[password];",
		"my card for the booking is 4111111111111111": "my card for the booking is [card ending 1111]",
		"Authorization: Bearer " + random:             "Authorization: Bearer [API key]",

		"use 4111 1111 1111 1111 12/27 123":       "use [card ending 1111] 12/27 123",
		"pay the order with 5555-5555-5555-4444.": "pay the order with [card ending 4444].",
		"in 2025 3782 822463 10005 expired":       "in 2025 [card ending 0005] expired",
		"卡号6011111111111117":                      "卡号[card ending 1117]",
	} {
		assert.Equal(t, want, secrets.Mask(s))
	}
}

func TestWhatMemoryIsForStays(t *testing.T) {
	for _, s := range []string{
		"The door code is 4821 and the wifi password is tulip88.",
		"My order number is 4111111111111111.", "4111 1111 1111 1112", "0.4111111111111111", "1700000000000004", "4006381333931",
		"IBAN DE12 4111 1111 1111 1111 00", "+44 20 7946 0958", "123e4567-e89b-12d3-a456-426614174000", strings.Repeat("0f", 20),
		"sk-learn-compatible-estimators", "a task-" + random, "http://localhost:3000/users/ada@example.com", "ssh://git@example.com:22/a",
		"postgres://ada:${PASSWORD}@db", "postgres://user:password@db", "https://example.com/a:b@c", "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
		"apiKey: process.env.S3_SECRET_ACCESS_KEY", "paid by card, order number 4111111111111111",
		"It starts with " + begin + " and ends with " + end,
	} {
		assert.Equal(t, s, secrets.Mask(s))
	}
}

func TestMaskJSONKeepsAllElse(t *testing.T) {
	masked := secrets.MaskJSON(json.RawMessage(`{"a": ["\u00e9", "sk-` + random + `"], "n": 4111111111111111}`))
	assert.Equal(t, `{"a": ["\u00e9", "[API key]"], "n": 4111111111111111}`, string(masked)) //nolint:testifylint // byte for byte
}

func FuzzMask(f *testing.F) {
	for _, seed := range []string{"", "a://b:c@d?pwd=e", begin + line + end, "4111 1111 1111 1111" + "sk-" + random, `\n` + "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		masked := secrets.Mask(s)
		require.Equal(t, masked, secrets.Mask(masked))
		require.True(t, utf8.ValidString(masked) || !utf8.ValidString(s))
		require.NotContains(t, secrets.Mask(strings.ReplaceAll(s, random, "")+" ghp_"+random+" "), random)
		encoded, err := json.Marshal([]string{s})
		require.NoError(t, err)
		require.True(t, json.Valid(secrets.MaskJSON(encoded)))
	})
}
