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
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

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
		client: &http.Client{
			Timeout: requestTimeout,
			// The key and the texts go to the configured address alone.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Model leaves the address out, so that moving a server keeps its vectors.
func (r *remote) Model() string { return "api:" + r.model }

func (r *remote) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	var vectors [][]float32
	for batch := range slices.Chunk(texts, remoteBatch) {
		part, err := r.embedFitting(ctx, batch)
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
	refused, ok := errors.AsType[*refusal](err)
	switch half := len(texts) / 2; {
	case !ok || !refused.blamesInput():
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
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = firstWait
	var failure error // the last, which Retry may replace by its own
	vectors, err := backoff.Retry(ctx, func() (vectors [][]float32, err error) {
		vectors, failure = r.post(ctx, body, len(texts))
		return vectors, retryPolicy(failure)
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(requestTimeout))
	if err == nil {
		return vectors, nil
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	err = fmt.Errorf("embedding with %s at %s: %w", r.model, r.host, failure)
	pause := retryAfter
	if refused, ok := errors.AsType[*refusal](failure); ok {
		if refused.blamesInput() {
			return nil, err
		}
		pause = max(pause, refused.wait)
	}
	err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	r.outage.Store(&outage{err, time.Now().Add(pause)})
	return nil, err
}

func (r *remote) post(ctx context.Context, body []byte, count int) ([][]float32, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.address, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if r.key != "" {
		request.Header.Set("Authorization", "Bearer "+r.key)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, &refusal{
			status:  response.StatusCode,
			wait:    waitAsked(response.Header.Get("Retry-After")),
			noQuota: bytes.Contains(reply, []byte("insufficient_quota")),
		}
	}
	vectors, err := r.decode(reply, count)
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	return vectors, nil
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
