package eval

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/recollect/recollect/eval/internal/report"
)

const questionsFile = "questions.jsonl"

// journal holds the finished questions, and appends each to a file as it
// ends, so that a run which is cut short loses only those in progress.
type journal struct {
	dir      string
	run      string // a fingerprint of the settings, the data and the build
	build    string
	plan     *plan
	progress func(done, total int)

	mu      sync.Mutex
	file    *os.File
	records map[string]*report.Record
}

// buildFingerprint hashes the running program, since a version says nothing of uncommitted changes.
var buildFingerprint = sync.OnceValues(func() (string, error) {
	path := "/proc/self/exe" // this outlasts a rebuild in place
	f, err := os.Open(path)
	if err != nil {
		if path, err = os.Executable(); err == nil {
			f, err = os.Open(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("identify this build: %w", err)
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return fmt.Sprintf("%x", h.Sum(nil)[:6]), err
})

func (r *run) openJournal() (err error) {
	o, models := r.opts, r.opts.Memory.LLM
	settings := fingerprint(r.bench.Name, r.plan.digest(), r.settingsFingerprint(o.Memory), o.Memory.Store, r.armNames(), o.ContextTokens, o.Budget,
		models.Provider, models.URL, models.RecallModel, models.ContextTokens, o.JudgeModel)
	j := &journal{plan: r.plan, progress: o.Progress, records: map[string]*report.Record{}}
	j.dir = cmp.Or(o.Dir, filepath.Join(o.Memory.CacheDir, "runs", r.bench.Name+"-"+settings))
	if j.build, err = buildFingerprint(); err != nil {
		return err
	}
	j.run = settings + "-" + j.build
	if err := os.MkdirAll(j.dir, 0o755); err != nil {
		return fmt.Errorf("make the folder for the results: %w", err)
	}
	if o.Resume {
		if err := j.load(); err != nil {
			return err
		}
		fmt.Fprintf(o.Log, "Resuming with %d questions done.\n", len(j.records))
	}
	if err := removeResults(j.dir); err != nil {
		return err
	}
	if err := j.rewrite(); err != nil {
		return err
	}
	if j.file, err = os.OpenFile(filepath.Join(j.dir, questionsFile), os.O_WRONLY|os.O_APPEND, 0); err != nil {
		return err
	}
	r.journal, r.closers = j, append(r.closers, j.close)
	return nil
}

// load reads an earlier run's records, skipping failed ones and lines that a crash cut off.
func (j *journal) load() error {
	f, err := os.Open(filepath.Join(j.dir, questionsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	for lines.Buffer(nil, 1<<30); lines.Scan(); {
		record := new(report.Record)
		switch {
		case json.Unmarshal(lines.Bytes(), record) != nil:
		case record.Run != j.run:
			return fmt.Errorf("%s holds results of other settings, other data or another build: leave out --resume to replace them, or choose another --out", f.Name())
		case !record.Failed():
			j.records[record.ID] = record
		}
	}
	return lines.Err()
}

// ordered returns the records in the order of the benchmark's file.
func (j *journal) ordered() (records []*report.Record) {
	for _, q := range j.plan.questions {
		if record := j.records[q.id]; record != nil {
			records = append(records, record)
		}
	}
	return records
}

func (j *journal) rewrite() error {
	return writeLines(filepath.Join(j.dir, questionsFile), j.ordered())
}

func (j *journal) add(record *report.Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	record.Run = j.run
	if err := json.NewEncoder(j.file).Encode(record); err != nil {
		return fmt.Errorf("save a result: %w", err)
	}
	j.records[record.ID] = record
	j.report()
	return nil
}

func (j *journal) count() int { return len(j.records) }

func (j *journal) report() {
	if j.progress != nil {
		j.progress(j.count(), len(j.plan.questions))
	}
}

// close may be called again.
func (j *journal) close() error {
	if err := j.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}
