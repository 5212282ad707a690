package httpapi

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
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
}

func newMetrics(mem *recollect.Memory, version string) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), &queueCollector{mem: mem})
	with := promauto.With(prometheus.WrapRegistererWithPrefix("recollect_", registry))
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histograms := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: latencyBuckets}, labels)
	}
	with.NewGauge(prometheus.GaugeOpts{Name: "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version}}).Set(1)
	m := &metrics{
		registry:      registry,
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

func (m *metrics) recalled(r access.Recall) {
	m.spent("recall", r.Calls, r.InputTokens, r.OutputTokens)
	if r.Status != "" {
		m.recalls.WithLabelValues(r.Mode, r.Status).Inc()
		m.recallLatency.WithLabelValues(r.Mode).Observe(r.Took.Seconds())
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

var (
	storeUp   = prometheus.NewDesc("recollect_store_up", "Whether the store answered.", nil, nil)
	queueJobs = prometheus.NewDesc("recollect_queue_jobs", "Jobs in the store's queue, whichever process made them.", []string{"state"}, nil)
	queueAge  = prometheus.NewDesc("recollect_queue_oldest_age_seconds", "Age of the oldest pending job; 0 if there is none.", nil, nil)
)

// queueCollector reads the queue when it is scraped. Scrapes need no key, so a
// reading is kept for twenty times as long as it took, and a minute at most.
type queueCollector struct {
	mem    *recollect.Memory
	mu     sync.Mutex
	stale  time.Time
	status recollect.WorkStatus
	err    error
}

func (c *queueCollector) Describe(out chan<- *prometheus.Desc) {
	out <- storeUp
	out <- queueJobs
	out <- queueAge
}

func (c *queueCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	status, err := c.read()
	if err != nil {
		gauge(storeUp, 0)
		return
	}
	gauge(storeUp, 1)
	gauge(queueJobs, float64(status.Pending), "pending")
	gauge(queueJobs, float64(status.AwaitingModel), "awaiting_model")
	gauge(queueJobs, float64(status.Failed), "failed")
	var age time.Duration
	if status.Oldest != nil {
		age = max(0, time.Since(*status.Oldest))
	}
	gauge(queueAge, age.Seconds())
}

func (c *queueCollector) read() (recollect.WorkStatus, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if began := time.Now(); !began.Before(c.stale) {
		ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout/2)
		defer cancel()
		c.status, c.err = c.mem.Status(ctx, "")
		c.stale = time.Now().Add(min(20*time.Since(began), time.Minute))
	}
	return c.status, c.err
}
