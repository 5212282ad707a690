package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/recollect/recollect/internal/model/provider"
)

// Config says which model a gateway talks to. Only Model is required.
type Config struct {
	// Provider is openai (any compatible server; the default), anthropic,
	// ollama or gemini.
	Provider string
	Model    string
	// URL is the API's base URL; the provider's own by default.
	URL string
	// Key defaults to the provider's usual variable, for its own URL only.
	Key string
	// Effort, if set, is how hard a reasoning model is to think, in the
	// provider's own words: low, high and the like.
	Effort string
	// Headers are sent with every request. Each line of each is "Name: value".
	Headers []string
	// Timeout bounds each HTTP request; five minutes by default.
	Timeout time.Duration
	// Limiter may be shared. By default a gateway has its own, with no rate.
	Limiter *Limiter
	// ContextTokens is the window that Ollama is asked for; 16,384 by default.
	ContextTokens int
	// RetryWait is the first pause before a retry, and doubles with each; half
	// a second by default.
	RetryWait time.Duration
	// Transport sends the requests; the usual one by default.
	Transport http.RoundTripper
}

// service is a provider: its protocol, where it is, and how to start talking to it.
type service struct {
	protocol protocol
	url      string
	keyVars  []string
	dialect  dialect
}

var services = map[string]service{
	"openai":    {openAI{}, "https://api.openai.com/v1", []string{"OPENAI_API_KEY"}, dialect{}},
	"anthropic": {anthropicAPI{}, "https://api.anthropic.com/v1", []string{"ANTHROPIC_API_KEY"}, dialect{format: plainSchema}},
	"ollama":    {ollamaAPI{}, "http://127.0.0.1:11434", nil, dialect{showSchema: true}},
	"gemini": {
		openAI{}, "https://generativelanguage.googleapis.com/v1beta/openai",
		[]string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, dialect{format: plainSchema, thinks: true},
	},
}

// thinkingModel matches names known to think by default. Any other model is
// found out by its first reply, at the price of one call at most.
var thinkingModel = regexp.MustCompile(`(?i)(^|/)(o\d|gpt-[5-9]|gpt-oss|gemini-)|claude-[a-z]+-[5-9]\b`)

// New returns a gateway. It contacts nothing.
func New(cfg Config) (*Gateway, error) {
	cfg.Provider = cmp.Or(strings.ToLower(strings.TrimSpace(cfg.Provider)), "openai")
	p, ok := services[cfg.Provider]
	if !ok {
		return nil, fmt.Errorf("unknown model provider %q: use openai (for any compatible server), anthropic, ollama or gemini", cfg.Provider)
	}
	if cfg.Model = strings.TrimSpace(cfg.Model); cfg.Model == "" {
		return nil, errors.New("no model is named: set RECOLLECT_LLM_MODEL")
	}
	if cfg.Timeout < 0 || cfg.RetryWait < 0 || cfg.ContextTokens < 0 {
		return nil, errors.New("the model's timeout, retry wait and context size cannot be negative")
	}
	// The URL may hold a password, so errors do not quote it.
	base, err := url.Parse(cmp.Or(strings.TrimSpace(cfg.URL), p.url))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("the model's URL is not an http:// or https:// address: set RECOLLECT_LLM_URL to one like %s", p.url)
	}
	g := &Gateway{protocol: p.protocol, dialect: p.dialect, endpoint: *base}
	g.endpoint.Path, g.endpoint.RawPath = p.protocol.path(strings.TrimRight(base.Path, "/")), ""

	cfg.Key = strings.TrimSpace(cfg.Key)
	if strings.HasPrefix(p.url+"/", base.Scheme+"://"+strings.ToLower(base.Host)+"/") {
		for _, name := range p.keyVars {
			cfg.Key = cmp.Or(cfg.Key, strings.TrimSpace(os.Getenv(name)))
		}
		if cfg.Key == "" && len(p.keyVars) > 0 {
			g.keyless = fmt.Errorf("%w: %s needs a key: set RECOLLECT_LLM_KEY or %s, or RECOLLECT_LLM_URL for another server",
				ErrDenied, base.Host, p.keyVars[0])
		}
		g.dialect.newCapField = cfg.Provider == "openai"
	}
	if strings.ContainsFunc(cfg.Key, unicode.IsControl) {
		return nil, errors.New("the model's key holds a line break or another control character: check RECOLLECT_LLM_KEY")
	}
	if g.header, err = parseHeaders(cfg.Headers); err != nil {
		return nil, err
	}
	g.secrets = provider.Secrets(base, cfg.Key, g.header)
	cfg.Effort = strings.ToLower(strings.TrimSpace(cfg.Effort))
	g.dialect.thinks = g.dialect.thinks || thinkingModel.MatchString(cfg.Model) || cfg.Effort != "" && cfg.Effort != "none"

	cfg.Timeout = cmp.Or(cfg.Timeout, 5*time.Minute)
	cfg.RetryWait = cmp.Or(cfg.RetryWait, 500*time.Millisecond)
	cfg.ContextTokens = cmp.Or(cfg.ContextTokens, 16384)
	cfg.Limiter = cmp.Or(cfg.Limiter, NewLimiter(0))
	g.cfg, g.http = cfg, provider.Client(cfg.Transport)
	if g.client, err = p.protocol.client(cfg.Model, &http.Client{Transport: transport{g}}); err != nil {
		return nil, fmt.Errorf("set up the %s client: %w", cfg.Provider, err)
	}
	return g, nil
}

var headerLine = regexp.MustCompile(`^\s*([\w.-]+):[ \t]*([^\x00-\x1f\x7f]*?)\s*$`)

func parseHeaders(lines []string) (http.Header, error) {
	h := http.Header{}
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		if m := headerLine.FindStringSubmatch(line); m != nil {
			h.Add(m[1], m[2])
		} else if strings.TrimSpace(line) != "" { // it may hold a key, so it is not quoted
			return nil, errors.New(`RECOLLECT_LLM_HEADER must be of the form "Name: value", with one header on a line`)
		}
	}
	return h, nil
}
