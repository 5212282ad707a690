package cli

import (
	"encoding/json"
	"errors"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
)

var (
	condition = regexp.MustCompile(`^\s*(\S.*?)\s*(?:(!=|<=|>=|==?|<|>)|\s(eq|ne|lte?|gte?|in|contains)\s)\s*(.*?)\s*$`)
	operators = map[string]string{"=": "eq", "==": "eq", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
)

// whereFlag declares a repeatable flag that takes a condition on metadata.
func whereFlag(flags *pflag.FlagSet, where *[]recollect.Condition) {
	flags.Func("where", "only what meets this `condition` on its metadata, such as 'priority >= 3', 'team in [\"a\",\"b\"]' or 'labels contains urgent' (repeatable)", func(s string) error {
		parts := condition.FindStringSubmatch(s)
		if parts == nil {
			return errors.New("must be a key, then one of = != < <= > >= in contains, then a value")
		}
		c := recollect.Condition{Key: parts[1], Op: operators[parts[2]] + parts[3], Value: parts[4]}
		if json.Valid([]byte(parts[4])) {
			c.Value = json.RawMessage(parts[4])
		}
		*where = append(*where, c)
		return nil
	})
}
