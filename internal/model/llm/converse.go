package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// Converse is Model.Call over any source of raw replies: it finds the object
// in what ask returns, validates it, and makes the one repair attempt. ask is
// told whether the reply before broke the schema.
func Converse(ctx context.Context, req Request, reply any, ask func(r Request, malformed bool) (string, Usage, error)) (Usage, error) {
	var total Usage
	if v := reflect.ValueOf(reply); v.Kind() != reflect.Pointer || v.IsNil() {
		return total, fmt.Errorf("request %q: the reply must be a non-nil pointer", req.Name)
	}
	want, err := parseShape(req.Schema)
	if err != nil {
		return total, fmt.Errorf("request %q: %w", req.Name, err)
	}
	var fault error
	var malformed bool
	for attempt := range 2 {
		if err := ctx.Err(); err != nil {
			return total, err
		}
		text, used, err := ask(req, malformed)
		total.Add(used)
		if err != nil {
			return total, err
		}
		fault = decode(text, want, reply, func(object map[string]any) bool {
			// The second time, a part of an answer is better than none.
			return req.Closed && want.fills(object, false) && (attempt == 0 || !want.fills(object, true))
		})
		malformed = fault != nil
		if !malformed && req.Check != nil {
			fault = req.Check()
		}
		if fault == nil {
			return total, nil
		}
		zero(reply)
		// The bad reply is not shown again: small models copy it.
		req.User += fmt.Sprintf("\n\nYour last reply to this was rejected: %v. "+
			"Reply again, with one JSON object that fills in the schema and nothing else.", fault)
	}
	if !malformed {
		fault = errors.New("its content failed the checks") // Check may quote the reply
	}
	return total, fmt.Errorf("%w, even when asked again: %w", ErrInvalid, fault)
}

// decode fills reply from a model's raw text. Its errors quote none of it.
func decode(text string, want *shape, reply any, misnamed func(map[string]any) bool) error {
	object, err := extract(text, want)
	if err != nil {
		return err
	}
	clean, err := want.validate(object)
	if err != nil {
		return err
	}
	if misnamed(object) {
		return fmt.Errorf("it has a property other than %s", want.names())
	}
	data, err := json.Marshal(clean)
	if err != nil {
		return errWrongType
	}
	return fill(reply, data)
}

var errWrongType = errors.New("a value is out of range or of the wrong type")

func fill(reply any, data []byte) error {
	zero(reply)
	if json.Unmarshal(data, reply) != nil {
		return errWrongType
	}
	return nil
}

func zero(reply any) { reflect.ValueOf(reply).Elem().SetZero() }
