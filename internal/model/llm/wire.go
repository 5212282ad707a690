package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/recollect/recollect/internal/text/tokens"
)

const (
	maxReplyBytes = 8 << 20

	// langchaingo's clients are given these. The wire puts in the real ones, so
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
	read(body []byte, a *answer) []byte
}

// exchange is one HTTP request and its reply. It travels through langchaingo
// in the context.
type exchange struct {
	cfg     *Config
	req     Request
	dialect dialect

	// What was sent.
	sent        []byte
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

// schema is the schema to send as an option, or nil.
func (x *exchange) schema() json.RawMessage {
	switch x.dialect.format {
	case fullSchema:
		return x.req.Schema
	case plainSchema:
		return withoutLimits(x.req.Schema)
	default:
		return nil
	}
}

// answer is a reply, before its text is looked into.
type answer struct {
	text                  string
	usage                 Usage
	cut, refused, thought bool
	category              string // of a refusal, as the provider calls it
}

func (a answer) err() error {
	switch {
	case a.refused && a.category != "":
		return fmt.Errorf("%w: it declined to answer (%s)", ErrRefused, a.category)
	case a.refused:
		return fmt.Errorf("%w: it declined to answer", ErrRefused)
	case a.cut:
		return ErrTruncated
	default:
		return nil
	}
}

// send makes one request through langchaingo.
func (g *Gateway) send(ctx context.Context, x *exchange) (answer, *failure) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, exchangeKey{}, x), g.cfg.Timeout)
	defer cancel()
	var messages []llms.MessageContent
	if system := x.dialect.system(x.req); system != "" {
		messages = append(messages, llms.TextParts(llms.ChatMessageTypeSystem, system))
	}
	messages = append(messages, llms.TextParts(llms.ChatMessageTypeHuman, x.req.User))
	resp, err := g.client.GenerateContent(ctx, messages)
	a := x.answer
	if x.failure != nil {
		return a, x.failure
	}
	if err != nil {
		return a, errGarbled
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
	return a, nil
}

// wire sits between langchaingo and the network. It mends requests and
// replies, and keeps the status, headers and errors that the clients lose.
type wire struct{ g *Gateway }

func (w wire) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	x, ok := r.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		return nil, errors.New("request made outside a gateway call")
	}
	var body []byte
	if body, x.failure = w.relay(r, x); x.failure != nil {
		return nil, x.failure
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body)), Request: r}, nil
}

func (w wire) relay(r *http.Request, x *exchange) ([]byte, *failure) {
	g := w.g
	var fields map[string]any
	if json.NewDecoder(r.Body).Decode(&fields) != nil {
		return nil, &failure{kind: ErrInvalid, cause: "the request could not be encoded"}
	}
	delete(fields, "temperature") // langchaingo sends 0, which models that think refuse
	if fail := g.protocol.patch(fields, x); fail != nil {
		return nil, fail
	}
	x.sent = encode(fields)
	out, err := http.NewRequestWithContext(r.Context(), http.MethodPost, g.endpoint.String(), bytes.NewReader(x.sent))
	if err != nil {
		return nil, &failure{kind: ErrDenied, cause: "the URL is not usable: check RECOLLECT_LLM_URL"}
	}
	out.Header = r.Header.Clone()
	out.Header.Del("Authorization")
	out.Header.Del("X-Api-Key")
	if g.cfg.Key != "" {
		g.protocol.authorize(out.Header, g.cfg.Key)
	}

	x.answer.usage.Calls = 1
	resp, err := g.cfg.HTTPClient.Do(out)
	if err != nil {
		return nil, networkFailure(err, x)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	switch {
	case resp.StatusCode != http.StatusOK:
		return nil, readComplaint(resp.StatusCode, resp.Header, body, x).failure()
	case err != nil:
		return nil, networkFailure(err, x)
	case len(body) > maxReplyBytes:
		return nil, &failure{kind: ErrInvalid, cause: "the reply is larger than 8 MiB"}
	}
	if mended := g.protocol.read(body, &x.answer); mended != nil {
		if !x.mayShow(x.answer.category) {
			x.answer.category = ""
		}
		return mended, nil
	}
	if c := readComplaint(resp.StatusCode, resp.Header, body, x); c.status >= http.StatusBadRequest {
		return nil, c.failure() // some routers send their errors with a 200
	}
	return nil, errGarbled
}
