package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Decoding takes many times a body's size, most of all for a great number of
// tiny values. So only a few large bodies are served at once, and one may have
// only so many values, and objects and lists, for the bytes that it is allowed.
const (
	largeBody                        = 256 << 10
	bytesPerValue, bytesPerContainer = 32, 128
)

// withBody reads a JSON body within the limits, and holds its place while use runs.
func (c *call) withBody(use func(data []byte) error) error {
	if c.r.ContentLength > c.cfg.MaxBodyBytes {
		return bodyProblem(&http.MaxBytesError{Limit: c.cfg.MaxBodyBytes})
	}
	body, buf := http.MaxBytesReader(c.w, c.r.Body, c.cfg.MaxBodyBytes), new(bytes.Buffer)
	if _, err := buf.ReadFrom(io.LimitReader(body, largeBody+1)); err != nil {
		return bodyProblem(err)
	}
	if buf.Len() > largeBody {
		size := c.r.ContentLength
		if size < 0 {
			size = c.cfg.MaxBodyBytes
		}
		release, err := c.largeBodies.acquire(c.ctx, size)
		if err != nil {
			return err
		}
		defer release()
		extendRead(c.w, c.cfg.ReadTimeout)
		buf.Grow(int(size) - buf.Len() + bytes.MinRead)
		if _, err = buf.ReadFrom(body); err != nil {
			return bodyProblem(err)
		}
		_ = http.NewResponseController(c.w).SetReadDeadline(time.Time{}) // the body may have ended before it was extended
		if err := checkValueCount(buf.Bytes(), max(c.cfg.MaxBodyBytes, Defaults.MaxBodyBytes)); err != nil {
			return err
		}
	}
	return use(bytes.TrimPrefix(buf.Bytes(), []byte("\ufeff")))
}

// checkValueCount leaves it to the decoder to report bad syntax.
func checkValueCount(data []byte, allowedBytes int64) error {
	mostValues, mostContainers := allowedBytes/bytesPerValue, allowedBytes/bytesPerContainer
	dec := jsontext.NewDecoder(bytes.NewBuffer(bytes.TrimPrefix(data, []byte("\ufeff"))), syntax)
	var values, containers int64
	for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
		if parent, read := dec.StackIndex(dec.StackDepth()); token.Kind() == '{' || token.Kind() == '[' {
			containers++
		} else if parent != '{' || read%2 == 0 { // a name is no value, and an object or list counts at its end
			values++
		}
		if values > mostValues || containers > mostContainers {
			return fieldProblem(http.StatusRequestEntityTooLarge, "body",
				"is past the limit of %d values, or of %d objects and lists: send it in parts", mostValues, mostContainers)
		}
	}
	return nil
}

// discardBody follows the refusal of a body that is too long, since many clients
// read no reply until they have sent it all. One that is far over is cut off.
func (s *server) discardBody(w http.ResponseWriter, r *http.Request) {
	const factor, timeout = 4, 5 * time.Second
	if r.ContentLength > s.cfg.MaxBodyBytes && r.ContentLength/factor <= s.cfg.MaxBodyBytes && http.NewResponseController(w).Flush() == nil {
		extendRead(w, timeout)
		_, _ = io.CopyN(io.Discard, r.Body, r.ContentLength) // a failure means that the client has stopped
	}
}

// extendRead must not be called once the body has been read to its end, when
// the deadline would cancel the request.
func extendRead(w http.ResponseWriter, by time.Duration) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(by)) // not every writer has deadlines
}

// bodyProblem words a failure to read a body.
func bodyProblem(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fieldProblem(http.StatusRequestEntityTooLarge, "body", "is past the limit of %d bytes: send it in parts", tooLarge.Limit).with("Connection", "close")
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fieldProblem(http.StatusRequestTimeout, "body", "did not arrive in time")
	}
	return fieldProblem(http.StatusBadRequest, "body", "was cut off")
}
