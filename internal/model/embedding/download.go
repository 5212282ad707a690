package embedding

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/recollect/recollect/internal/model/embedding/bert"
	"github.com/recollect/recollect/internal/model/provider"
)

const (
	defaultHub = "https://huggingface.co"
	// abandonedAfter is the age at which a partial file has no writer left.
	abandonedAfter = 10 * time.Minute
	// barBytes is the size from which a file gets a progress bar.
	barBytes = 1 << 20
)

// silenceLimit is how long the hub may send nothing.
var silenceLimit = 15 * time.Second

var errNoFile = errors.New("the hub does not serve it")

// release is a model on a Hugging Face hub, pinned by its commit and the hashes of its files.
type release struct {
	repository, revision string
	fingerprint          string // lets a copy of it in a folder share its stamp
	files                []pinnedFile
}

type pinnedFile struct {
	name   string
	size   int64
	sha256 string
}

// load downloads what the cache lacks of r, and loads the model.
func (r release) load(c Config) (*bert.Model, error) {
	dir, err := r.folder(c.CacheDir)
	if err != nil {
		return nil, err
	}
	if err := r.fetch(dir, c.Progress); err != nil {
		return nil, fmt.Errorf("downloading %s: %w (set HF_ENDPOINT to a mirror, or RECOLLECT_EMBEDDER to a model folder or none)",
			r.repository, err)
	}
	model, err := bert.Load(dir)
	if err != nil {
		return nil, fmt.Errorf("loading %s (delete it to download it again): %w", dir, err)
	}
	return model, nil
}

func (r release) folder(cacheDir string) (string, error) {
	if cacheDir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("finding a folder for the model: %w", err)
		}
		cacheDir = filepath.Join(base, "recollect")
	}
	return filepath.Join(cacheDir, "models", path.Base(r.repository)), nil
}

// missing lists the files that dir lacks. A file gets its name only once its
// hash is checked, so a later start looks at sizes alone.
func (r release) missing(dir string) (files []pinnedFile) {
	for _, f := range r.files {
		if info, err := os.Stat(filepath.Join(dir, f.name)); err != nil || info.Size() != f.size {
			files = append(files, f)
		}
	}
	return files
}

// Downloaded reports whether the built-in model that c names is in its cache.
func Downloaded(c Config) bool {
	r := builtIns[cmp.Or(c.Spec, "local")]
	dir, err := r.folder(c.CacheDir)
	return err == nil && len(r.missing(dir)) == 0
}

// fetch completes dir. Processes may do so at once: each writes files of its
// own, and renames them into place.
func (r release) fetch(dir string, progress io.Writer) error {
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultHub), "/")
	for _, f := range r.missing(dir) {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		removeAbandoned(dir)
		bar := io.Discard
		if progress != nil && f.size >= barBytes {
			bar = progressbar.NewOptions64(f.size, progressbar.OptionSetWriter(progress),
				progressbar.OptionSetDescription("Downloading "+path.Base(r.repository)),
				progressbar.OptionShowBytes(true), progressbar.OptionThrottle(200*time.Millisecond))
		}
		err := f.save(hub+"/"+r.repository+"/resolve/"+r.revision+"/"+f.name, dir, bar)
		if errors.Is(err, errNoFile) { // some mirrors serve the main branch alone
			err = f.save(hub+"/"+r.repository+"/resolve/main/"+f.name, dir, bar)
		}
		if bar != io.Discard {
			fmt.Fprintln(progress)
		}
		// Another process may have got there first, and on Windows its open file
		// cannot be replaced.
		if err != nil && len(r.missing(dir)) > 0 {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

func (f pinnedFile) save(address, dir string, bar io.Writer) error {
	partial, err := os.CreateTemp(dir, f.name+".*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	hash := sha256.New()
	if err := get(address, f.size, io.MultiWriter(partial, hash, bar)); err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != f.sha256 {
		return fmt.Errorf("its SHA-256 is %s, not %s", sum, f.sha256)
	}
	if err := errors.Join(partial.Chmod(0o644), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(dir, f.name))
}

// get copies at most limit bytes from address to w, for as long as they keep coming.
func get(address string, limit int64, w io.Writer) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	silence := time.AfterFunc(silenceLimit, cancel)
	defer silence.Stop()
	explain := func(err error) error {
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("the server sent nothing for %s", silenceLimit)
		}
		return provider.WithoutURL(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errors.New("HF_ENDPOINT is not a URL")
	}
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" {
		request.Header.Set("Authorization", "Bearer "+token) // net/http drops it on a redirect to another domain
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound, http.StatusForbidden:
		return fmt.Errorf("%w: %s answered %s", errNoFile, request.URL.Host, response.Status)
	default:
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	_, err = io.Copy(io.MultiWriter(w, postponer{silence}), io.LimitReader(response.Body, limit))
	return explain(err)
}

// postponer restarts a timer at each write.
type postponer struct{ timer *time.Timer }

func (p postponer) Write(b []byte) (int, error) {
	p.timer.Reset(silenceLimit)
	return len(b), nil
}

// removeAbandoned tidies up after killed downloads, as far as it can.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasSuffix(entry.Name(), ".partial") && time.Since(info.ModTime()) > abandonedAfter {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
