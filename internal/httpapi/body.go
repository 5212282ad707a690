package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// Decoding takes many times a body's size, most of all for a great number of
// tiny values. So only a few large bodies are held at once, and a body may have
// only so many values, and objects and lists, for the bytes that it is allowed.
const (
	largeBody, largeBodiesAtOnce     = 256 << 10, 4
	bytesPerValue, bytesPerContainer = 32, 128
)

// bodyOf gives a route the JSON body B, and returns the function that reads
// one. Its release is to be called once the body is no longer needed.
func bodyOf[B any](s *server, rt *route) func(*call) (body B, release func(), err error) {
	t := reflect.TypeFor[B]()
	schema := s.bodies.Schema(t, true, "")
	rt.body = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		jsonType: {Schema: s.api.OpenAPI().Components.Schemas.Schema(t, true, "")},
	}}
	return func(c *call) (body B, release func(), err error) {
		data, release, err := s.readBody(c.w, c.r)
		if err != nil {
			return body, nil, err
		}
		if err := s.decode(data, schema, &body); err != nil {
			release()
			return body, nil, err
		}
		return body, release, nil
	}
}

// bufferBody applies the limits on JSON bodies for a handler that reads its own.
func (s *server) bufferBody(w http.ResponseWriter, r *http.Request) (release func(), err error) {
	data, release, err := s.readBody(w, r)
	r.Body = io.NopCloser(bytes.NewReader(data))
	return release, err
}

func (s *server) readBody(w http.ResponseWriter, r *http.Request) (data []byte, release func(), err error) {
	if r.ContentLength > s.cfg.MaxBodyBytes {
		return nil, nil, bodyProblem(&http.MaxBytesError{Limit: s.cfg.MaxBodyBytes})
	}
	release = func() {}
	if r.ContentLength < 0 || r.ContentLength > largeBody {
		if release, err = s.awaitRoom(w, r); err != nil {
			return nil, nil, err
		}
	}
	buf := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err = buf.ReadFrom(http.MaxBytesReader(w, r.Body, s.cfg.MaxBodyBytes)); err != nil {
		err = bodyProblem(err)
	} else {
		err = checkShape(buf.Bytes(), max(s.cfg.MaxBodyBytes, DefaultMaxBodyBytes))
	}
	if err != nil || buf.Len() <= largeBody {
		release()
		release = func() {}
	}
	return buf.Bytes(), release, err
}

// awaitRoom waits for a turn to hold a large body.
func (s *server) awaitRoom(w http.ResponseWriter, r *http.Request) (release func(), err error) {
	select {
	case s.largeBodies <- struct{}{}:
		extendRead(w, s.cfg.ReadTimeout)
		return func() { <-s.largeBodies }, nil
	case <-time.After(s.cfg.ReadTimeout):
		return nil, retryAfter(problem(http.StatusTooManyRequests, "too many large requests are being served: try again shortly"), 5*time.Second)
	case <-r.Context().Done():
		return nil, r.Context().Err()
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
		return huma.ErrorWithHeaders(fieldProblem(http.StatusRequestEntityTooLarge, "body", "is past the limit of %d bytes: send it in parts", tooLarge.Limit),
			http.Header{"Connection": {"close"}}) // the rest of it is not read
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fieldProblem(http.StatusRequestTimeout, "body", "did not arrive in time")
	}
	return fieldProblem(http.StatusBadRequest, "body", "was cut off")
}

// checkShape counts the values of JSON without decoding it.
func checkShape(data []byte, allowed int64) error {
	var values, containers int64
	for i, quoted := 0, false; i < len(data); i++ {
		switch b := data[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case quoted:
		case b == ',':
			values++
		case b == '{' || b == '[':
			values, containers = values+1, containers+1
		}
	}
	if mostValues, mostContainers := allowed/bytesPerValue, allowed/bytesPerContainer; values > mostValues || containers > mostContainers {
		return fieldProblem(http.StatusRequestEntityTooLarge, "body",
			"is past the limit of %d values, or of %d objects and lists: send it in parts", mostValues, mostContainers)
	}
	return nil
}

// decode checks JSON against a schema, and then reads it into body.
func (s *server) decode(data []byte, schema *huma.Schema, body any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if len(data) == 0 {
		return fieldProblem(http.StatusBadRequest, "body", "is empty: send a JSON object")
	}
	if !utf8.Valid(data) {
		return fieldProblem(http.StatusBadRequest, "body", "is not valid UTF-8")
	}
	var loose any
	if err := json.Unmarshal(data, &loose); err != nil {
		return decodeProblem(err)
	}
	var result huma.ValidateResult
	path := huma.NewPathBuffer(nil, 0)
	path.Push("body")
	if huma.Validate(s.bodies, schema, path, huma.ModeWriteToServer, loose, &result); len(result.Errors) > 0 {
		var faults []*huma.ErrorDetail
		for _, err := range result.Errors[:min(len(result.Errors), mostFaults)] {
			fault, _ := errors.AsType[*huma.ErrorDetail](err)
			faults = append(faults, fault)
		}
		return schemaProblem(http.StatusUnprocessableEntity, faults)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber() // so that large numbers in metadata keep their digits
	if err := dec.Decode(body); err != nil {
		return decodeProblem(err)
	}
	return nil
}

func decodeProblem(err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fieldProblem(http.StatusBadRequest, "body", "is not JSON: %v, at byte %d", err, syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fieldProblem(http.StatusUnprocessableEntity, mismatch.Field, "cannot be the %.40s", mismatch.Value)
	}
	return fieldProblem(http.StatusUnprocessableEntity, "body", "%.200s", err.Error())
}
