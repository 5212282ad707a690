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
	"github.com/danielgtaylor/huma/v2/validation"
)

// Decoding takes many times a body's size, most of all for a great number of
// tiny values. So large bodies wait for room and are decoded one at a time, and
// a body may have only so many values, and objects and lists, for the bytes
// that it is allowed.
const (
	largeBody                        = 256 << 10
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
	body, buf := http.MaxBytesReader(w, r.Body, s.cfg.MaxBodyBytes), new(bytes.Buffer)
	release = func() {}
	if _, err = buf.ReadFrom(io.LimitReader(body, largeBody+1)); err == nil && buf.Len() > largeBody {
		size := min(r.ContentLength, s.cfg.MaxBodyBytes)
		if size < 0 {
			size = s.cfg.MaxBodyBytes
		}
		if release, err = s.largeBodies.await(r.Context(), size); err != nil {
			return nil, nil, err
		}
		extendRead(w, s.cfg.ReadTimeout)
		buf.Grow(max(int(size)-buf.Len(), 0) + bytes.MinRead)
		if _, err = buf.ReadFrom(body); err == nil {
			_ = http.NewResponseController(w).SetReadDeadline(time.Time{}) // the body may have ended before it was extended
		}
	}
	if err != nil {
		err = bodyProblem(err)
	} else {
		err = checkShape(buf.Bytes(), max(s.cfg.MaxBodyBytes, DefaultMaxBodyBytes))
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return buf.Bytes(), release, nil
}

// refusedForLength refuses a JSON body that is announced as too long. Many
// clients read no reply until they have sent it all, so a body that is not far
// over is then thrown away as it comes.
func (s *server) refusedForLength(w http.ResponseWriter, r *http.Request) bool {
	const lingerFactor, lingerTime = 4, 5 * time.Second
	if r.ContentLength <= s.cfg.MaxBodyBytes {
		return false
	}
	refuse(w, r, bodyProblem(&http.MaxBytesError{Limit: s.cfg.MaxBodyBytes}))
	if r.ContentLength/lingerFactor <= s.cfg.MaxBodyBytes && http.NewResponseController(w).Flush() == nil {
		extendRead(w, lingerTime)
		_, _ = io.CopyN(io.Discard, r.Body, r.ContentLength) // a failure means that the client has stopped
	}
	return true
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
	if len(data) > largeBody {
		s.decoding.Lock()
		defer s.decoding.Unlock()
	}
	otherSpellings, err := s.validate(data, schema)
	if err == nil && otherSpellings {
		data, err = s.respellTimes(data, schema)
	}
	if err != nil {
		return err
	}
	return decodeExactly(data, body)
}

// validate checks JSON against a schema. A time that is not in RFC 3339 is
// reported, and is no fault yet.
func (s *server) validate(data []byte, schema *huma.Schema) (otherSpellings bool, err error) {
	var loose any
	if err := json.Unmarshal(data, &loose); err != nil {
		return false, decodeProblem(err)
	}
	var result huma.ValidateResult
	path := huma.NewPathBuffer(nil, 0)
	path.Push("body")
	huma.Validate(s.bodies, schema, path, huma.ModeWriteToServer, loose, &result)
	var faults []*huma.ErrorDetail
	for _, err := range result.Errors {
		if fault, _ := errors.AsType[*huma.ErrorDetail](err); fault.Message != validation.MsgExpectedRFC3339DateTime {
			faults = append(faults, fault)
		}
	}
	if len(faults) > 0 {
		return false, schemaProblem(http.StatusUnprocessableEntity, faults)
	}
	return len(result.Errors) > 0, nil
}

// decodeExactly keeps the digits of large numbers, such as those in metadata.
func decodeExactly(data []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(into); err != nil {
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
