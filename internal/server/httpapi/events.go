package httpapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	eventStreamType = "text/event-stream"
	// heartbeat keeps proxies from closing a stream while a model thinks.
	heartbeat = 15 * time.Second
)

// events writes server-sent events. The reply begins with the first thing
// written, so until then an error can still have its own status.
type events struct {
	w     http.ResponseWriter
	pulse *time.Timer

	mu            sync.Mutex
	begun, closed bool
}

func openEvents(w http.ResponseWriter, every time.Duration) *events {
	e := &events{w: w}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pulse = time.AfterFunc(every, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if !e.closed {
			e.write(": waiting\n\n")
			e.pulse.Reset(every)
		}
	})
	return e
}

// send writes one event. JSON has no raw line break, so no stored text can start another.
func (e *events) send(name string, v any) {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // only the package's own reply types come here
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.write(fmt.Sprintf("event: %s\ndata: %s\n\n", name, data))
}

func (e *events) write(frame string) {
	if !e.begun {
		e.begun = true
		e.w.Header().Set("Content-Type", eventStreamType)
		e.w.Header().Set("X-Accel-Buffering", "no") // nginx would hold the events back
	}
	// If these fail, the request's context ends and stops the work.
	_, _ = io.WriteString(e.w, frame)
	_ = http.NewResponseController(e.w).Flush()
}

// close stops the heartbeat, and reports whether anything has been written.
func (e *events) close() (begun bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	e.pulse.Stop()
	return e.begun
}
