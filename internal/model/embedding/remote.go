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
	"github.com/recollect/recollect/internal/text/secrets"
)

const (
	// Batch is the most texts in a request. Common servers accept as many.
	Batch = 32
	// remoteTextBytes keeps a text within the 8,192 tokens of hosted models.
	remoteTextBytes = 8000
	// leastTextBytes is so short that a server which refuses it minds something else.
	leastTextBytes = 64
	maxReplyBytes  = 32 << 20
	requestTimeout = time.Minute
	queryTimeout   = 5 * time.Second
	firstWait      = 250 * time.Millisecond

	// harmless is a text that any working model can embed.
	harmless = "a test"
)

// remote calls an OpenAI-compatible embeddings endpoint. Whenever a request
// fails, a harmless text tells whether the fault is the server's or the texts'.
type remote struct {
	address, host, model, key string
	secrets                   []string
	family                    family.Family
	client                    *http.Client

	outage  atomic.Pointer[outage] // batches fail at once during it
	stalled atomic.Bool            // queries do, until the harmless text has been tried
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
		family: family.Of(c.Model), client: provider.Client(nil), secrets: provider.Secrets(base, strings.TrimSpace(c.Key), nil),
	}, nil
}

// Model leaves the address out, so that moving a server keeps its vectors.
func (r *remote) Model() string {
	if r.family.Passage != "" {
		return "api:" + r.model + "+" + r.family.Name // vectors made without the prefix are others
	}
	return "api:" + r.model
}

// EmbedQuery is for a caller who waits, so it gives up early.
func (r *remote) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	if r.stalled.Load() {
		return nil, r.unavailable(errStalled)
	}
	brief, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	for query = r.family.Query + query; ; query = halve(query) {
		vector, err := only(r.post(brief, []string{query}))
		switch {
		case err == nil:
			return vector, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case brief.Err() != nil:
			if r.stalled.CompareAndSwap(false, true) {
				go r.awaitReply(context.WithoutCancel(ctx))
			}
			return nil, r.unavailable(errStalled)
		case len(query) <= leastTextBytes || !mayBeTheText(err):
			return nil, r.unavailable(err)
		}
	}
}

// awaitReply ends a stall once the server replies to the harmless text. A request that
// hangs may never end, so it asks again, with more patience for a model that is loading.
func (r *remote) awaitReply(ctx context.Context) {
	defer r.stalled.Store(false)
	for patience, late := queryTimeout, true; late && patience <= requestTimeout; patience *= 2 {
		try, cancel := context.WithTimeout(ctx, patience)
		_, _ = r.post(try, []string{harmless}) // any reply will do
		late = try.Err() != nil
		cancel()
	}
}

var errStalled = fmt.Errorf("no reply within %s", queryTimeout)

func (r *remote) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	var vectors [][]float32
	for batch := range slices.Chunk(texts, Batch) {
		if o := r.outage.Load(); o != nil && time.Now().Before(o.until) {
			return nil, o.err
		}
		prefixed := make([]string, len(batch))
		for i, s := range batch {
			prefixed[i] = r.family.Passage + s
		}
		part, err := r.embedFitting(ctx, prefixed)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			err = r.unavailable(err)
			r.outage.Store(&outage{err, time.Now().Add(retryAfter)})
			return nil, err
		}
		vectors = append(vectors, part...)
	}
	return vectors, nil
}

// embedFitting halves a batch that a working server does not take, and then the
// text, so that one text past its limits holds up no other.
func (r *remote) embedFitting(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := r.persist(ctx, texts)
	half := len(texts) / 2
	// A batch may be more than a rate limit ever allows.
	if err == nil || !mayBeTheText(err) && (half == 0 || statusOf(err) != http.StatusTooManyRequests) {
		return vectors, err
	}
	sound, failed := only(r.persist(ctx, []string{harmless}))
	switch {
	case failed != nil:
		return nil, failed
	case half > 0:
		if vectors, err = r.embedFitting(ctx, texts[:half]); err != nil {
			return nil, err
		}
		rest, err := r.embedFitting(ctx, texts[half:])
		return append(vectors, rest...), err
	case len(texts[0]) > leastTextBytes:
		return r.embedFitting(ctx, []string{halve(texts[0])})
	}
	// The server may have come back only just now.
	if vectors, err = r.persist(ctx, texts); mayBeTheText(err) {
		return [][]float32{make([]float32, len(sound))}, nil
	}
	return vectors, err
}

func halve(s string) string { return text.Head(s, min(len(s), remoteTextBytes)/2) }

func statusOf(err error) int {
	if e, ok := errors.AsType[*provider.Error](err); ok {
		return e.Status
	}
	return 0
}

// mayBeTheText reports whether another text might not fail so. Servers refuse
// a text with many a status, and some hang or crash on one.
func mayBeTheText(err error) bool {
	return err != nil && !slices.Contains([]int{
		http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusNotFound, http.StatusTooManyRequests,
	}, statusOf(err))
}

var noQuota = regexp.MustCompile(`insufficient_quota|perday`)

// persist posts texts as often as the way in which that fails is worth.
func (r *remote) persist(ctx context.Context, texts []string) ([][]float32, error) {
	return provider.Retry(ctx, firstWait, func() ([][]float32, error) { return r.post(ctx, texts) }, func(err error) int {
		e, replied := errors.AsType[*provider.Error](err)
		switch {
		case errors.Is(err, context.DeadlineExceeded), replied && e.Says(noQuota):
			return 1
		case replied && (e.Status == http.StatusTooManyRequests || e.RetryAfter > 0):
			return 11 // the pauses outlast a limit by the minute
		case !replied || e.Status > http.StatusInternalServerError || e.Status == http.StatusRequestTimeout:
			return 4
		case e.Status == http.StatusInternalServerError: // which is how llama.cpp refuses a long text
			return 2
		}
		return 1
	}, nil)
}

func (r *remote) unavailable(cause error) error {
	return fmt.Errorf("%w: %s at %s: %w; if this lasts, check RECOLLECT_EMBEDDER (it usually ends in /v1), RECOLLECT_EMBEDDER_MODEL and RECOLLECT_EMBEDDER_KEY",
		ErrUnavailable, r.model, r.host, cause)
}

func (r *remote) post(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	input := make([]string, len(texts))
	for i, s := range texts {
		input[i] = cmp.Or(text.Head(secrets.Mask(s), remoteTextBytes), " ") // servers refuse an empty text
	}
	body, err := json.Marshal(map[string]any{"model": r.model, "input": input})
	if err != nil {
		return nil, err
	}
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
	sent := provider.Sent{Memory: strings.Join(input, "\n"), Secrets: r.secrets}
	if response.StatusCode != http.StatusOK {
		return nil, provider.ReadError(response.StatusCode, response.Header, reply, sent)
	}
	if e := provider.ErrorIn(response.Header, reply, sent); e != nil {
		return nil, e
	}
	return decode(reply, len(input))
}

// decode puts the reply's vectors in the order of their indexes, if it has any.
func decode(reply []byte, count int) ([][]float32, error) {
	var parsed struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if json.Unmarshal(reply, &parsed) != nil {
		return nil, errors.New("the reply is not a list of embeddings")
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
	return vectors, normalise(vectors)
}
