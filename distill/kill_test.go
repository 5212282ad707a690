package distill_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/storage"
)

// command is one call for a process to make, and to acknowledge.
type command struct {
	Add    []recollect.Message
	Forget recollect.Forget
}

func obey(ctx context.Context, memory *recollect.Memory, name string) error {
	go func() { _, _ = memory.Work(ctx, recollect.WorkOptions{Space: name, Follow: true}) }()
	space, err := memory.Space(name)
	for in := json.NewDecoder(os.Stdin); err == nil; {
		var c command
		if err = in.Decode(&c); c.Add != nil {
			_, err = space.Add(ctx, c.Add, recollect.AddOptions{})
		} else if err == nil {
			_, err = space.Forget(ctx, c.Forget)
		}
		if err == nil {
			_, err = fmt.Print("+")
		}
	}
	return err
}

// request is a conversation of two messages, which alone hold its word.
type request struct {
	word                      string
	messages                  []recollect.Message
	stored, doomed, forgotten bool // doomed once it has an expiry, or a forget was sent
}

var requestWord = regexp.MustCompile(`zq\d+x`)

// trial makes up commands, and keeps what has been acknowledged.
type trial struct {
	random   *rand.Rand
	requests []*request
	cutOff   map[string]int // commands that a kill met, by kind
}

func (x *trial) next() (kind string, c command, acknowledge func()) {
	if dice := x.random.IntN(10); dice < 4 && len(x.requests) > 0 {
		r := x.requests[x.random.IntN(len(x.requests))]
		if r.forgotten && r.stored {
			return "resend", command{Add: r.messages}, func() {}
		}
		r.doomed = true
		return "forget", command{Forget: recollect.Forget{Conversation: r.word}}, func() { r.forgotten = true }
	}
	r := &request{word: fmt.Sprintf("zq%dx", len(x.requests))}
	var expires time.Time
	if kind, r.doomed = "add", x.random.IntN(3) == 0; r.doomed {
		expires = time.Now().Add(time.Duration(x.random.IntN(300)) * time.Millisecond)
	}
	for _, id := range []string{"a", "b"} {
		r.messages = append(r.messages, recollect.Message{Conversation: r.word, ID: id, Speaker: "Ada", Content: "I sailed " + id + " to " + r.word, ExpiresAt: expires})
	}
	if c.Add = slices.Clone(r.messages); x.random.IntN(25) == 0 { // so that its passages follow in transactions of their own
		kind, c.Add = "large add", append(c.Add, recollect.Message{Conversation: r.word, Role: "system", Content: strings.Repeat("x", storage.PageBytes), ExpiresAt: time.Now().Add(time.Second)})
	}
	x.requests = append(x.requests, r)
	return kind, c, func() { r.stored = true }
}

// live runs commands in a new process, and kills it at a random moment after the first.
func (x *trial) live(t *testing.T, spec []byte) {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), workerVariable+"="+string(spec)), os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	require.NoError(t, errors.Join(inErr, outErr, cmd.Start()))
	for first := true; ; first = false {
		kind, c, acknowledge := x.next()
		_ = json.NewEncoder(in).Encode(c) // fails only if no acknowledgement will come
		if _, err := out.Read(make([]byte, 1)); err != nil {
			x.cutOff[kind]++
			break
		}
		if acknowledge(); first {
			time.AfterFunc(time.Duration(x.random.Int64N(int64(300*time.Millisecond))), func() { _ = cmd.Process.Kill() })
		}
	}
	require.ErrorContains(t, cmd.Wait(), "killed")
}

// requireNoByte fails if the files of a SQLite store hold the word of a request that is gone.
func (x *trial) requireNoByte(t *testing.T, path string, gone func(*request) bool) {
	files, err := filepath.Glob(path + "*")
	require.NoError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, word := range requestWord.FindAll(data, -1) {
			var n int
			if _, err := fmt.Sscanf(string(word), "zq%dx", &n); err == nil && n < len(x.requests) {
				require.False(t, gone(x.requests[n]), "%s holds %s", file, word)
			}
		}
	}
}

func TestKillsLoseNothingAcknowledgedAndBringNothingBack(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		ctx, kills := t.Context(), killCount(5)
		d, memory := deploy(t, url, faithful)
		require.NoError(t, memory.Close()) // so that each process has to recover the store
		d.Attempts, d.Obeys = 1000, true
		spec, err := json.Marshal(d)
		require.NoError(t, err)
		x := trial{random: rand.New(rand.NewPCG(16, 200)), cutOff: map[string]int{}}
		for range kills {
			x.live(t, spec)
			x.requireNoByte(t, url, func(r *request) bool { return r.forgotten })
		}

		time.Sleep(time.Second) // for the last expiry
		memory, err = d.open(ctx)
		require.NoError(t, err)
		_, err = memory.Work(ctx, recollect.WorkOptions{Space: d.Space})
		require.NoError(t, err)
		space, err := memory.Space(d.Space)
		require.NoError(t, err)
		var export bytes.Buffer
		require.NoError(t, errors.Join(space.Export(ctx, &export), memory.Close()))
		gone := func(r *request) bool { return r.forgotten || !r.messages[0].ExpiresAt.IsZero() }
		x.requireNoByte(t, url, gone)

		found := map[graph.Kind]map[string]int{graph.Passage: {}, graph.Event: {}}
		for _, c := range d.picture(t).Contents {
			found[c.Kind][c.Sources[0].Conversation]++
		}
		kept, removed := 0, 0
		for _, r := range x.requests {
			passages := found[graph.Passage][r.word]
			require.Contains(t, []int{0, 2}, passages, "%s is there whole or not at all", r.word)
			require.Equal(t, passages, found[graph.Event][r.word], "the notes of %s", r.word)
			require.Equal(t, passages > 0, bytes.Contains(export.Bytes(), []byte(r.word)), r.word)
			if gone(r) {
				removed++
				require.Zero(t, passages, "%s is back", r.word)
			} else if r.stored && !r.doomed {
				kept++
				require.Positive(t, passages, "%s is lost", r.word)
			}
		}
		require.Positive(t, removed)
		t.Logf("%d kills, which cut off %v; of %d requests, %d had to stay and %d to go", kills, x.cutOff, len(x.requests), kept, removed)
	})
}
