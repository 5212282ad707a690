package neo4j_test

import (
	"context"
	"net/url"
	"strings"
	"testing"

	driver "github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/storage"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// browser looks at the database behind the store's back.
type browser func(query string, params map[string]any) *driver.EagerResult

func browse(t testing.TB, storeURL string) browser {
	t.Helper()
	u, err := url.Parse(storeURL)
	require.NoError(t, err)
	auth := driver.NoAuth()
	if password, ok := u.User.Password(); ok {
		auth = driver.BasicAuth(u.User.Username(), password, "")
	}
	d, err := driver.NewDriverWithContext(u.Scheme+"://"+u.Host, auth)
	require.NoError(t, err)
	t.Cleanup(func() { _ = d.Close(context.Background()) })
	return func(query string, params map[string]any) *driver.EagerResult {
		t.Helper()
		result, err := driver.ExecuteQuery(context.Background(), d, query, params, driver.EagerResultTransformer,
			driver.ExecuteQueryWithDatabase(strings.Trim(u.Path, "/")))
		require.NoError(t, err, query)
		return result
	}
}

// column returns the first column of a query's result.
func (b browser) column(query string, params map[string]any) []any {
	var values []any
	for _, record := range b(query, params).Records {
		values = append(values, record.Values[0])
	}
	return values
}

func newSpace(t testing.TB) (storage.Space, browser) {
	t.Helper()
	url := storetest.Neo4jURL(t)
	return storetest.Open(t, url).Space(storetest.SpaceName(t)), browse(t, url)
}

func update(t testing.TB, space storage.Space, fn func(context.Context, storage.Tx) error) {
	t.Helper()
	require.NoError(t, space.Update(t.Context(), func(tx storage.Tx) error { return fn(t.Context(), tx) }))
}

func label(name string) graph.Label {
	return graph.Label{ID: graph.NewID(strings.ToLower(name)), Name: name}
}

func message(conversation string, position int, text string) storage.Message {
	return storage.Message{
		Source: graph.Source{Conversation: conversation, Message: text},
		Role:   graph.RoleUser, Text: text, Position: position, Ordinal: int64(position + 1),
	}
}

func passage(m storage.Message, tag string, cues ...string) storage.Content {
	c := storage.Content{
		ID: graph.NewID("passage", m.Conversation, m.Message), Kind: graph.Passage, Text: m.Text,
		Tags: []graph.Label{label(tag)}, Sources: []graph.Source{m.Source}, Entry: []byte(m.Text),
	}
	for _, cue := range cues {
		c.Cues = append(c.Cues, label(cue))
	}
	return c
}

func touch(ctx context.Context, space storage.Space) error {
	return space.Update(ctx, func(tx storage.Tx) error { return tx.Touch(ctx) })
}
