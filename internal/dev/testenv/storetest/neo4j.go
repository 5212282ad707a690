package storetest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/dev/testenv"
)

const howToGetOne = "a Neo4j server: export RECOLLECT_TEST_NEO4J=$(scripts/neo4j.sh start), or run Docker"

// errMissing means that this machine cannot start a server that way.
var errMissing = errors.New("no way to start Neo4j")

// shared is the server that this process has started for all its tests.
var shared struct {
	once sync.Once
	url  string
	stop func() error
	err  error
}

// Main runs a package's tests, and then stops the server that they started.
func Main(m *testing.M) {
	status := m.Run()
	if shared.stop != nil {
		if err := shared.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping Neo4j:", err)
			status = 1
		}
	}
	os.Exit(status)
}

// Neo4jURL returns the URL of a server that tests share. It is the one in
// RECOLLECT_TEST_NEO4J; else a container, if a Docker engine answers; else one
// from scripts/neo4j.sh, if its jars are cached or CI=true. With none of these
// the test ends as testenv.Missing ends it.
func Neo4jURL(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		testenv.Missing(t, "Neo4j, which -short leaves out")
	}
	if url := os.Getenv("RECOLLECT_TEST_NEO4J"); url != "" {
		return url
	}
	shared.once.Do(func() {
		if shared.url, shared.stop, shared.err = startContainer(); errors.Is(shared.err, errMissing) {
			var server *Server
			if server, shared.err = startServer(); shared.err == nil {
				shared.url, shared.stop = server.URL, server.stop
			}
		}
	})
	if errors.Is(shared.err, errMissing) {
		testenv.Missing(t, howToGetOne)
	}
	require.NoError(t, shared.err)
	return shared.url
}

// Server is a server from scripts/neo4j.sh.
type Server struct {
	URL  string
	env  []string
	stop func() error
}

// StartNeo4j starts an empty server for this test alone, which takes some
// seconds. env holds more of the script's variables, as NAME=value.
func StartNeo4j(t testing.TB, env ...string) *Server {
	t.Helper()
	if testing.Short() {
		testenv.Missing(t, "Neo4j, which -short leaves out")
	}
	server, err := startServer(env...)
	if errors.Is(err, errMissing) {
		testenv.Missing(t, "Java 17 and the Neo4j jars: run scripts/neo4j.sh start once")
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.stop()) })
	return server
}

// Restart stops the server and starts it again with the same data and URL.
func (s *Server) Restart() error {
	_, err := s.script("restart")
	return err
}

func startServer(env ...string) (*Server, error) {
	s := &Server{}
	if _, err := s.script("cached"); err != nil && os.Getenv("CI") != "true" {
		return nil, errMissing
	}
	dir, err := os.MkdirTemp("", "recollect-neo4j-")
	if err != nil {
		return nil, err
	}
	// A short life does not repay the optimising compiler.
	s.env = append([]string{
		"RECOLLECT_TEST_NEO4J_DIR=" + dir, "RECOLLECT_TEST_NEO4J_PORT=", "RECOLLECT_TEST_NEO4J_PASSWORD=",
		"RECOLLECT_TEST_NEO4J_JAVA_OPTS=-XX:TieredStopAtLevel=1",
	}, env...)

	// The server is stopped when this pipe closes, as it also does if the test binary crashes.
	keeper := s.command("sh", "-c", `trap '' INT HUP; cat >/dev/null; exec scripts/neo4j.sh stop`)
	if s.stop, err = tether(keeper); err != nil {
		return nil, err
	}
	if s.URL, err = s.script("start"); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

// script runs scripts/neo4j.sh and returns the last line of its output.
func (s *Server) script(verb string) (string, error) {
	cmd := s.command("bash", "scripts/neo4j.sh", verb)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() == 3 {
		return "", errMissing
	}
	if err != nil {
		return "", fmt.Errorf("scripts/neo4j.sh %s: %w: %s", verb, err, &stderr)
	}
	text := strings.TrimSpace(string(out))
	return text[strings.LastIndexByte(text, '\n')+1:], nil
}

// command prepares a command that runs at the top of the module.
func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = moduleRoot, append(os.Environ(), s.env...)
	return cmd
}

// moduleRoot is found before any test can change the working directory.
var moduleRoot = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// tether starts a command that cleans up when its standard input ends.
func tether(cmd *exec.Cmd) (stop func() error, err error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() error { return errors.Join(stdin.Close(), cmd.Wait()) }, nil
}

// startContainer runs testcontainers in a command of its own, which spares
// every test binary from linking a Docker client.
func startContainer() (url string, stop func() error, err error) {
	if !dockerAnswers() {
		return "", nil, errMissing
	}
	cmd := new(Server).command("go", "run", "./internal/dev/testenv/storetest/container")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if stop, err = tether(cmd); err != nil {
		return "", nil, err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "bolt://") {
			return lines.Text(), stop, nil
		}
	}
	err = stop()
	return "", nil, fmt.Errorf("starting Neo4j in Docker: %w: %s", err, &stderr)
}

// dockerAnswers asks the docker command, which knows the user's contexts.
// Without that command, DOCKER_HOST is taken at its word.
func dockerAnswers() bool {
	if _, err := exec.LookPath("docker"); err != nil {
		return os.Getenv("DOCKER_HOST") != ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return exec.CommandContext(ctx, "docker", "version").Run() == nil
}
