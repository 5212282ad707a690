package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/recollect/recollect"
)

var client = &http.Client{Timeout: 10 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

// call gets a path under a space, or posts to it if there is a body.
func (s *server) call(ctx context.Context, space, path string, body, reply any) error {
	if body == nil {
		return s.send(ctx, http.MethodGet, space, path, nil, reply)
	}
	return s.send(ctx, http.MethodPost, space, path, body, reply)
}

// send makes a request under a space, and discards the reply if there is no place for it.
func (s *server) send(ctx context.Context, method, space, path string, body, reply any) error {
	sent := &bytes.Buffer{}
	if body != nil {
		if err := json.NewEncoder(sent).Encode(body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, s.url+"/v1/spaces/"+space+path, sent)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if reply == nil && resp.StatusCode/100 == 2 {
		_, err = io.Copy(io.Discard, resp.Body)
		return err
	}
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s: %s: %.300s", method, req.URL.Path, resp.Status, data)
	}
	return json.Unmarshal(data, reply)
}

func (s *server) add(ctx context.Context, space string, m recollect.Message) error {
	conversation := m.Conversation
	m.Conversation = ""
	return s.call(ctx, space, "/messages", map[string]any{"conversation": conversation, "messages": []recollect.Message{m}}, &struct{}{})
}

// recalled is the part of a recall's reply that is checked.
type recalled struct {
	Evidence []struct{ Text string }
	Warnings []string
}

// degraded returns the first warning, but for one that the latest writes still wait for their vectors.
func (r recalled) degraded() string {
	for _, warning := range r.Warnings {
		var unembedded int
		if _, err := fmt.Sscanf(warning, "%d of the contents must be matched by terms alone, until", &unembedded); err != nil || unembedded > 50 {
			return warning
		}
	}
	return ""
}

func (s *server) recall(ctx context.Context, space, question string) (reply recalled, err error) {
	err = s.call(ctx, space, "/recall", map[string]any{"question": question, "mode": "fast"}, &reply)
	return reply, err
}

// timings are how long some requests took.
type timings []time.Duration

// measure adds the time of a request.
func (t *timings) measure(request func() error) error {
	began := time.Now()
	err := request()
	*t = append(*t, time.Since(began))
	return err
}

// percentile returns, in milliseconds, the least time that so many in a hundred kept to.
func (t timings) percentile(p float64) float64 {
	if len(t) == 0 {
		return math.NaN()
	}
	rank := int(math.Ceil(p * float64(len(t)) / 100))
	return slices.Sorted(slices.Values(t))[rank-1].Seconds() * 1000
}

func (t timings) String() string {
	return fmt.Sprintf("p50 %5.1f ms  p95 %5.1f ms  p99 %5.1f ms  of %d", t.percentile(50), t.percentile(95), t.percentile(99), len(t))
}
