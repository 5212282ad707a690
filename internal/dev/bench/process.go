package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// workshop is a temporary folder, and the recollect binary that is measured.
type workshop struct{ dir, binary string }

// withWorkshop declares the flag that names the binary, and gives act a workshop.
func withWorkshop(f *flag.FlagSet, act func(context.Context, workshop) error) action {
	binary := f.String("binary", "", "the recollect binary (default: build it)")
	return func(ctx context.Context) (err error) {
		w := workshop{binary: *binary}
		if w.dir, err = os.MkdirTemp("", "recollect-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(w.dir)
		if w.binary == "" {
			w.binary = filepath.Join(w.dir, "recollect")
			build := exec.CommandContext(ctx, "go", "build", "-o", w.binary, "github.com/recollect/recollect/cmd/recollect")
			if out, err := build.CombinedOutput(); err != nil {
				return fmt.Errorf("build recollect (run this in the repository, or give -binary): %w\n%s", err, out)
			}
		}
		return act(ctx, w)
	}
}

// command leaves out the user's own settings, so that no run reaches their
// store or their model.
func (w workshop) command(ctx context.Context, store string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, w.binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "RECOLLECT_") })
	cmd.Env = append(cmd.Env, "RECOLLECT_STORE="+store, "RECOLLECT_LOG_FORMAT=json")
	return cmd
}

// server is a running recollect serve.
type server struct {
	url  string
	cmd  *exec.Cmd
	done chan struct{} // closed when its log ends
}

// serve starts a server on a free loopback port, and waits until it listens.
func (w workshop) serve(ctx context.Context, store string, args ...string) (*server, error) {
	s := &server{cmd: w.command(ctx, store, append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...), done: make(chan struct{})}
	logs, err := s.cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	listening := make(chan string, 1)
	go s.readLog(logs, listening)
	select {
	case s.url = <-listening:
		return s, nil
	case <-s.done:
		return nil, errors.Join(errors.New("the server did not start"), s.cmd.Wait())
	}
}

// readLog reports the server's address, and repeats whatever is not routine.
func (s *server) readLog(logs io.Reader, listening chan<- string) {
	defer close(s.done)
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		var entry struct{ Level, Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &entry) != nil || entry.Level != "INFO" {
			log.Printf("server %d: %s", s.cmd.Process.Pid, lines.Bytes())
		} else if entry.Msg == "listening" {
			listening <- entry.URL
		}
	}
}

// stop ends the server with a signal, and by force if it lingers.
func (s *server) stop(signal syscall.Signal) {
	force := time.AfterFunc(30*time.Second, func() { _ = s.cmd.Process.Kill() })
	defer force.Stop()
	_ = s.cmd.Process.Signal(signal) // fails only if it has ended
	<-s.done
	_ = s.cmd.Wait() // its log has said why, if it failed
}

// peakMemory returns the most that the server has had resident, where /proc tells.
func (s *server) peakMemory() string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		return "unknown"
	}
	return fmt.Sprintf("%d MB", kibibytes*1024/1e6)
}
