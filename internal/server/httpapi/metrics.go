package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/recollect/recollect"
)

var latencyBuckets = []float64{.0025, .005, .01, .015, .025, .04, .06, .1, .15, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300}

// metrics have labels with a fixed set of values, and so none for spaces, keys or ids.
type metrics struct {
	registry                    *prometheus.Registry
	inFlight                    prometheus.Gauge
	requests, recalls           *prometheus.CounterVec
	calls, tokens               *prometheus.CounterVec
	latency, recallLatency      *prometheus.HistogramVec
	windows, embedded, failures prometheus.Counter
	counted                     recollect.WorkReport

	mem                *recollect.Memory
	mu                 sync.Mutex
	stale              time.Time // when the next three are to be read again
	storeUp, jobs, age *prometheus.GaugeVec
}

func newMetrics(mem *recollect.Memory, version string) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(prometheus.WrapRegistererWithPrefix("recollect_", registry))
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histograms := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: latencyBuckets}, labels)
	}
	gauges := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	gauges("build_info", "Always 1.", "version").WithLabelValues(version).Set(1)
	m := &metrics{
		registry: registry, mem: mem,
		storeUp:       gauges("store_up", "Whether the store answered."),
		jobs:          gauges("queue_jobs", "Jobs in the store's queue, whichever process made them.", "state"),
		age:           gauges("queue_oldest_age_seconds", "Age of the oldest pending job; 0 if there is none."),
		inFlight:      with.NewGauge(prometheus.GaugeOpts{Name: "http_requests_in_flight", Help: "Requests being served."}),
		requests:      counters("http_requests_total", "Requests served. Status 499 is a client that hung up.", "route", "method", "status"),
		latency:       histograms("http_request_duration_seconds", "Time to serve a request.", "route", "method"),
		recalls:       counters("recalls_total", "Recalls that returned a result.", "mode", "status"),
		recallLatency: histograms("recall_duration_seconds", "Time of a recall.", "mode"),
		calls:         counters("llm_calls_total", "Model calls of this process, failed ones included.", "role"),
		tokens:        counters("llm_tokens_total", "Model tokens of this process.", "role", "direction"),
		windows:       counters("windows_distilled_total", "Windows that this process distilled.").WithLabelValues(),
		embedded:      counters("contents_embedded_total", "Passages and notes that this process embedded.").WithLabelValues(),
		failures:      counters("job_failures_total", "Failed attempts at background jobs in this process.").WithLabelValues(),
	}
	m.spent("recall", 0, 0, 0) // so that the series exist from the start
	m.spent("distill", 0, 0, 0)
	return m
}

func (m *metrics) served(route, method string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, method, strconv.Itoa(status)).Inc()
	m.latency.WithLabelValues(route, method).Observe(took.Seconds())
}

func (m *metrics) recalled(mode string, r recollect.Result, took time.Duration) {
	m.spent("recall", r.Usage.LLMCalls, r.Usage.InputTokens, r.Usage.OutputTokens)
	if r.Status != "" { // it did not end in an error
		m.recalls.WithLabelValues(mode, string(r.Status)).Inc()
		m.recallLatency.WithLabelValues(mode).Observe(took.Seconds())
	}
}

func (m *metrics) spent(role string, calls, input, output int) {
	grow(m.calls.WithLabelValues(role), calls)
	grow(m.tokens.WithLabelValues(role, "input"), input)
	grow(m.tokens.WithLabelValues(role, "output"), output)
}

// worked takes the running totals of background work, from one goroutine.
func (m *metrics) worked(now recollect.WorkReport) {
	was := m.counted
	m.counted = now
	m.spent("distill", now.Calls-was.Calls, now.InputTokens-was.InputTokens, now.OutputTokens-was.OutputTokens)
	grow(m.windows, now.Windows-was.Windows)
	grow(m.embedded, now.Embedded-was.Embedded)
	grow(m.failures, now.Retries-was.Retries)
}

// grow keeps a provider's negative count from making the counter panic.
func grow(c prometheus.Counter, by int) { c.Add(float64(max(by, 0))) }

// ServeHTTP answers a scrape.
func (m *metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.readQueue()
	promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

// readQueue keeps a reading for twenty times as long as it took, and a minute
// at most, since scrapes need no key.
func (m *metrics) readQueue() {
	m.mu.Lock()
	defer m.mu.Unlock()
	began := time.Now()
	if began.Before(m.stale) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout/2)
	defer cancel()
	status, err := m.mem.Status(ctx, "")
	m.stale = time.Now().Add(min(20*time.Since(began), time.Minute))
	if err != nil {
		m.storeUp.WithLabelValues().Set(0)
		m.jobs.Reset()
		m.age.Reset()
		return
	}
	m.storeUp.WithLabelValues().Set(1)
	m.jobs.WithLabelValues("pending").Set(float64(status.Pending))
	m.jobs.WithLabelValues("awaiting_model").Set(float64(status.AwaitingModel))
	m.jobs.WithLabelValues("failed").Set(float64(status.Failed))
	m.age.WithLabelValues().Set(max(0, began.Sub(*cmp.Or(status.Oldest, &began)).Seconds()))
}
