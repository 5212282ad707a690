package mcp_test

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFourProcessesShareAFileAndOneIsKilled(t *testing.T) {
	command := commands(t)
	url, _ := listen(t, command("serve", "--addr", "127.0.0.1:0"))
	victim := command("mcp")
	sessions := map[string]session{
		"server": connect(t, overHTTP(url, "")), "client": connect(t, overStdio(command("mcp"))), "victim": connect(t, overStdio(victim)),
	}
	cron := command("distill", "-")
	log, err := cron.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cron.Start())
	t.Cleanup(func() { _ = cron.Process.Kill() })

	// Each writes until the victim is dead, and then some more.
	const before, after = 5, 5
	var (
		mu           sync.Mutex
		acknowledged []string
		killed       atomic.Bool
		writers      sync.WaitGroup
	)
	underWay := make(chan struct{})
	for name, s := range sessions {
		writers.Go(func() {
			for i, left := 0, after; left > 0; i++ {
				if killed.Load() {
					left--
				}
				if name == "victim" && i == before {
					close(underWay)
				}
				words := fmt.Sprintf("Parcel %d of the %s.", i, name)
				result, err := s.CallTool(t.Context(), &sdk.CallToolParams{Name: "remember", Arguments: args{"content": words, "conversation": name}})
				if name == "victim" && err != nil || !assert.NoError(t, err) || !assert.False(t, result.IsError, words) {
					return
				}
				mu.Lock()
				acknowledged = append(acknowledged, words)
				mu.Unlock()
			}
		})
	}
	// The run's exit status is its acknowledgement.
	var logged []string
	var lines strings.Builder
	for i := range 100 {
		logged = append(logged, fmt.Sprintf("Parcel %d of the log.", i))
		fmt.Fprintf(&lines, `{"conversation":"log%d","content":%q}`+"\n", i/10, logged[i])
	}
	_, err = io.WriteString(log, lines.String())
	assert.NoError(t, err)
	assert.NoError(t, log.Close())
	select {
	case <-underWay:
	case <-time.After(time.Minute):
		t.Error("the victim never got under way")
	}
	assert.NoError(t, victim.Process.Kill())
	killed.Store(true)
	assert.NoError(t, cron.Wait())
	writers.Wait()

	export, err := command("export").Output()
	require.NoError(t, err)
	assert.Subset(t, regexp.MustCompile(`Parcel \d+ of the \w+\.`).FindAllString(string(export), -1), append(acknowledged, logged...))
	assert.Contains(t, strings.Join(sessions["client"].recall("victim"), " "), "of the victim.")
}
