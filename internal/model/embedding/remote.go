package embedding

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/recollect/recollect/internal/model/embedding/family"
	"github.com/recollect/recollect/internal/model/provider"
	"github.com/recollect/recollect/internal/text"
)

const (
	// remoteBatch is the most texts in a request. Common servers accept as many.
	remoteBatch = 32
	// remoteTextBytes keeps a text within the 8,192 tokens of hosted models.
	remoteTextBytes = 8000
	// leastTextBytes is so short that a server which refuses it minds something else.
	leastTextBytes = 64
	maxReplyBytes  = 32 << 20
	requestTimeout = time.Minute
	firstWait      = 250 * time.Millisecond
	maxTries       = 4
)

// remote calls an OpenAI-compatible embeddings endpoint.
type remote struct {
	address, host, model, key string
	family                    family.Family
	client                    *http.Client
	dimensions                atomic.Int64
	outage                    atomic.Pointer[outage]
}

// outage is a remembered failure.
type outage struct {
	err   error
	until time.Time
}

func openRemote(c Config) (Embedder, error) {
	base, err := url.Parse(c.Spec)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("RECOLLECT_EMBEDDER is not an http or https URL, such as http://localhost:11434/v1")
	}
	if c.Model == "" {
		return nil, errors.New("an embedding URL needs a model: set RECOLLECT_EMBEDDER_MODEL")
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/embeddings") + "/embeddings"
	return &remote{
		address: base.String(), host: base.Host, model: c.Model, key: strings.TrimSpace(c.Key),
		family: family.Of(c.Model), client: provider.Client(nil),
	}, nil
}

// Model leaves the address out, so that moving a server keeps its vectors.
func (r *remote) Model() string {
	if r.family.Passage != "" {
		return "api:" + r.model + "+" + r.family.Name // vectors made without the prefix are others
	}
	return "api:" + r.model
}

func (r *remote) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	return only(r.embedFitting(ctx, []string{r.family.Query + query}))
}

func (r *remote) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	var vectors [][]float32
	for batch := range slices.Chunk(texts, remoteBatch) {
		prefixed := make([]string, len(batch))
		for i, s := range batch {
			prefixed[i] = r.family.Passage + s
		}
		part, err := r.embedFitting(ctx, prefixed)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, part...)
	}
	return vectors, nil
}

// embedFitting halves a batch that the server refuses, and then the text, so
// that one text past its limits holds up no other.
func (r *remote) embedFitting(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := r.embedBatch(ctx, texts)
	switch half := len(texts) / 2; {
	case !blamesInput(err):
		return vectors, err
	case half > 0:
		if vectors, err = r.embedFitting(ctx, texts[:half]); err != nil {
			return nil, err
		}
		rest, err := r.embedFitting(ctx, texts[half:])
		return append(vectors, rest...), err
	case len(texts[0]) > leastTextBytes:
		return r.embedFitting(ctx, []string{text.Head(texts[0], min(len(texts[0]), remoteTextBytes)/2)})
	}
	return nil, err
}

func (r *remote) embedBatch(ctx context.Context, texts []string) ([][]float32, error) {
	if o := r.outage.Load(); o != nil && time.Now().Before(o.until) {
		return nil, o.err
	}
	input := make([]string, len(texts))
	for i, s := range texts {
		input[i] = cmp.Or(text.Head(s, remoteTextBytes), " ") // servers refuse an empty text
	}
	body, err := json.Marshal(map[string]any{"model": r.model, "input": input})
	if err != nil {
		return nil, err
	}
	vectors, err := provider.Retry(ctx, firstWait, func() ([][]float32, error) { return r.post(ctx, body, input) }, triesFor, nil)
	if err == nil || ctx.Err() != nil {
		return vectors, err
	}
	err = fmt.Errorf("embedding with %s at %s: %w", r.model, r.host, err)
	if blamesInput(err) {
		return nil, err
	}
	err = fmt.Errorf("%w: %w; check RECOLLECT_EMBEDDER (it usually ends in /v1), RECOLLECT_EMBEDDER_MODEL and RECOLLECT_EMBEDDER_KEY", ErrUnavailable, err)
	r.outage.Store(&outage{err, time.Now().Add(retryAfter)})
	return nil, err
}

func blamesInput(err error) bool {
	e, ok := errors.AsType[*provider.Error](err)
	return ok && (e.Status == http.StatusBadRequest || e.Status == http.StatusRequestEntityTooLarge || e.Status == http.StatusUnprocessableEntity)
}

var noQuota = regexp.MustCompile(`insufficient_quota`)

// triesFor says how often a request that fails in this way is worth trying.
func triesFor(err error) int {
	e, ok := errors.AsType[*provider.Error](err)
	if ok && (e.Says(noQuota) || e.Status < http.StatusInternalServerError && e.Status != http.StatusTooManyRequests && e.Status != http.StatusRequestTimeout) {
		return 1
	}
	return maxTries
}

func (r *remote) post(ctx context.Context, body []byte, input []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.address, bytes.NewReader(body))
	if err != nil {
		return nil, provider.WithoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if r.key != "" {
		request.Header.Set("Authorization", "Bearer "+r.key)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, provider.WithoutURL(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	if response.StatusCode != http.StatusOK {
		sent := provider.Sent{Memory: strings.Join(input, "\n"), Secrets: []string{r.key}}
		return nil, provider.ReadError(response.StatusCode, response.Header, reply, sent)
	}
	return r.decode(reply, len(input))
}

// decode puts the reply's vectors in the order of their indexes, if it has any.
func (r *remote) decode(reply []byte, count int) ([][]float32, error) {
	var parsed struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if json.Unmarshal(reply, &parsed) != nil {
		return nil, errors.New("the reply is not a list of embeddings: check RECOLLECT_EMBEDDER")
	}
	if len(parsed.Data) != count {
		return nil, fmt.Errorf("the reply has %d vectors for %d texts", len(parsed.Data), count)
	}
	vectors := make([][]float32, count)
	for i, item := range parsed.Data {
		if item.Index != nil {
			i = *item.Index
		}
		if i < 0 || i >= count || vectors[i] != nil {
			return nil, fmt.Errorf("the reply's index %d is repeated or out of range", i)
		}
		vectors[i] = item.Embedding
	}
	if err := normalise(vectors); err != nil {
		return nil, err
	}
	r.dimensions.CompareAndSwap(0, int64(len(vectors[0])))
	for _, v := range vectors {
		if want := r.dimensions.Load(); int64(len(v)) != want {
			return nil, fmt.Errorf("the server went from %d dimensions to %d: if its model changed, change RECOLLECT_EMBEDDER_MODEL", want, len(v))
		}
	}
	return vectors, nil
}
