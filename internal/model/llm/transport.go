package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"

	"github.com/recollect/recollect/internal/model/provider"
	"github.com/recollect/recollect/internal/text/tokens"
)

const (
	maxReplyBytes = 8 << 20

	// langchaingo's clients are given these. The transport puts in the real ones, so
	// that no key is read from the environment or ends up in a library's error.
	standInKey = "unset"
	standInURL = "http://model.invalid"
)

// protocol is one HTTP API: langchaingo's client for it, and what that client
// gets wrong or leaves out.
type protocol interface {
	// path is the chat endpoint under a base path, as users tend to write it.
	path(base string) string
	client(model string, via *http.Client) (llms.Model, error)
	authorize(h http.Header, key string)
	// patch edits the body that the client wrote.
	patch(body map[string]any, x *exchange) *failure
	// read takes from a 200 reply what the client drops. It returns the reply
	// in a form that the client can parse, or nil if it is not a whole reply.
	read(reply gjson.Result, a *answer) []byte
}

// exchange is one call's dealings with the server. It travels through
// langchaingo in the context.
type exchange struct {
	cfg     *Config
	secrets []string
	req     Request
	dialect dialect
	used    Usage // by all its requests
	crowded bool  // one of them failed for the sake of other calls
	attempt
}

// attempt is the latest request of an exchange: the options sent, and the outcome.
type attempt struct {
	body        []byte
	cap         int
	capOptional bool
	formatSent  bool
	cachingSent bool

	answer  answer
	failure *failure
}

type exchangeKey struct{}

func (x *exchange) promptTokens() int {
	return tokens.Estimate(x.dialect.system(x.req)) + tokens.Estimate(x.req.User)
}

// sent is what the server could quote back.
func (x *exchange) sent() provider.Sent {
	return provider.Sent{Body: x.body, Fixed: x.req.System + string(x.req.Schema), Memory: x.req.User, Secrets: x.secrets}
}

// schema is the schema to send as an option, or nil.
func (x *exchange) schema() json.RawMessage {
	switch x.dialect.format {
	case fullSchema:
		return x.req.Schema
	case plainSchema:
		return withoutLimits(gjson.ParseBytes(x.req.Schema))
	default:
		return nil
	}
}

// answer is a reply, before its text is looked into.
type answer struct {
	text                  string
	usage                 Usage
	cut, refused, thought bool
}

func (a answer) err() error {
	switch {
	case a.refused:
		return fmt.Errorf("%w: it declined to answer", ErrRefused)
	case a.cut:
		return ErrTruncated
	default:
		return nil
	}
}

// send makes one request through langchaingo.
func (g *Gateway) send(ctx context.Context, x *exchange) *failure {
	x.attempt = attempt{}
	a := &x.answer
	defer func() { x.used.Add(a.usage) }()
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, exchangeKey{}, x), g.cfg.Timeout)
	defer cancel()
	var messages []llms.MessageContent
	if system := x.dialect.system(x.req); system != "" {
		messages = append(messages, llms.TextParts(llms.ChatMessageTypeSystem, system))
	}
	messages = append(messages, llms.TextParts(llms.ChatMessageTypeHuman, x.req.User))
	resp, err := g.client.GenerateContent(ctx, messages)
	if x.failure != nil {
		return x.failure
	}
	if err != nil {
		return errGarbled
	}
	for _, choice := range resp.Choices {
		a.text += choice.Content
	}
	visible := strings.TrimSpace(a.text)
	a.thought = a.thought || strings.HasPrefix(visible, "<think") || a.cut && visible == "" && a.usage.OutputTokens > 0
	if a.usage.InputTokens <= 0 {
		a.usage.InputTokens = x.promptTokens()
	}
	if a.usage.OutputTokens <= 0 {
		a.usage.OutputTokens = tokens.Estimate(a.text)
	}
	if a.thought { // few servers count it apart
		parts := thinkEnd.Split(a.text, -1)
		a.usage.ThinkingTokens = max(0, a.usage.OutputTokens-tokens.Estimate(parts[len(parts)-1]))
	}
	return nil
}

// transport sits between langchaingo and the network. It mends requests and
// replies, and keeps the status, headers and errors that the clients lose.
type transport struct{ g *Gateway }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	x, ok := r.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		return nil, errors.New("request made outside a gateway call")
	}
	var body []byte
	if body, x.failure = t.g.relay(r, x); x.failure != nil {
		return nil, x.failure
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

func (g *Gateway) relay(r *http.Request, x *exchange) ([]byte, *failure) {
	var fields map[string]any
	if json.NewDecoder(r.Body).Decode(&fields) != nil {
		return nil, &failure{kind: ErrInvalid, cause: "the request could not be encoded"}
	}
	delete(fields, "temperature") // langchaingo sends 0, which models that think refuse
	if fail := g.protocol.patch(fields, x); fail != nil {
		return nil, fail
	}
	x.body = encode(fields)
	out, err := http.NewRequestWithContext(r.Context(), http.MethodPost, g.endpoint.String(), bytes.NewReader(x.body))
	if err != nil {
		return nil, &failure{kind: ErrDenied, cause: "the URL is not usable: check RECOLLECT_LLM_URL"}
	}
	out.Header = r.Header.Clone()
	out.Header.Del("Authorization")
	out.Header.Del("X-Api-Key")
	if g.cfg.Key != "" {
		g.protocol.authorize(out.Header, g.cfg.Key)
	}

	maps.Copy(out.Header, g.header)

	x.answer.usage.Calls = 1
	resp, err := g.http.Do(out)
	if err != nil {
		return nil, networkFailure(err, x)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	switch {
	case resp.StatusCode != http.StatusOK:
		return nil, classify(provider.ReadError(resp.StatusCode, resp.Header, body, x.sent()))
	case err != nil:
		return nil, networkFailure(err, x)
	case len(body) > maxReplyBytes:
		return nil, &failure{kind: ErrInvalid, cause: "the reply is larger than 8 MiB"}
	}
	var mended []byte
	if gjson.ValidBytes(body) {
		mended = g.protocol.read(gjson.ParseBytes(body), &x.answer)
	}
	if e := provider.ErrorIn(resp.Header, body, x.sent()); e != nil {
		return nil, classify(e)
	}
	if mended == nil {
		return nil, errGarbled
	}
	return mended, nil
}
