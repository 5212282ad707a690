package httpapi

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
)

const (
	linesType = "application/x-ndjson"
	// exportChunk is how much of an export is gathered before any is sent.
	exportChunk = 64 << 10
)

// FileParams are the parameters of a file whose records are taken one by one.
type FileParams struct {
	Name    string `query:"name" maxLength:"255" doc:"The file's name. Errors show it, and it names a conversation that has no id of its own."`
	Restore bool   `query:"restore" doc:"Bring back what had been forgotten."`
}

func (p FileParams) name() string { return cmp.Or(p.Name, "upload") }

type (
	historyParams struct {
		FileParams
		DateOrder string `query:"date_order" enum:"dmy,mdy" doc:"How to read 01/02/2024. By default the file's other dates decide."`
		Zone      string `query:"zone" maxLength:"64" example:"Europe/Berlin" doc:"The zone of times that have no offset, by name or as an offset such as -05:00; UTC by default."`
		DryRun    bool   `query:"dry_run" doc:"Store nothing, and report what would be stored and spent."`
	}
	episodeFileParams struct {
		FileParams
		Wait bool `query:"wait" doc:"Reply only once the episodes are embedded, or the server's wait has timed out."`
	}
)

func (s *server) transferRoutes() {
	file := func(mediaType string) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	}
	post := func(id, path, tag, summary, doc string) route {
		return route{
			id: id, method: http.MethodPost, path: inSpace + path, tag: tag, summary: summary, doc: doc, unhurried: true,
			errors: []int{http.StatusConflict}, body: &huma.RequestBody{Required: true, Content: file("application/octet-stream")},
		}
	}
	handleStream(s, route{
		id: "export", method: http.MethodGet, path: inSpace + "/export", tag: tagBackup, unhurried: true, errors: []int{http.StatusConflict},
		summary: "Export a space",
		doc:     "The whole space as JSON Lines, as it was at one moment. If it fails half-way the connection is cut, and import refuses what had come.",
		reply:   &huma.Response{Description: "JSON Lines", Content: file(linesType)},
	}, func(c *call) error {
		return sendWhole(c, linesType, func(w io.Writer) error { return c.space.Export(c.ctx, w) })
	})
	handle(s, post("import", "/import", tagBackup, "Import an export",
		"The body is an export, plain or gzipped, for a space that holds nothing else. It is checked whole before anything is written."),
		func(c *call, _ *none) (recollect.Imported, error) {
			return receive(s, c, func(r io.Reader) (recollect.Imported, error) { return c.space.Import(c.ctx, r) })
		})
	handle(s, post("upload-history", "/history", tagRemember, "Upload a history file",
		"The body is the file itself, in any format that recollect distill reads. Bad records are counted in refused and the rest is stored; "+
			"a file with no good record is an error. Sending it again stores only what is new."), s.uploadHistory)
	handle(s, post("upload-episodes", "/episodes/import", tagEpisodes, "Upload a file of episodes",
		"The body is JSON Lines of episodes, or of tool-calling transcripts with a reward. Bad records are counted in refused and the rest is stored; "+
			"a file with no good record is an error."), s.uploadEpisodes)
}

func (s *server) uploadHistory(c *call, p *historyParams) (recollect.IngestReport, error) {
	zone, err := formats.ParseZone(p.Zone)
	if err != nil || p.Zone == "Local" {
		return recollect.IngestReport{}, invalid.Field("zone", "is neither a zone such as Europe/Berlin nor an offset such as +01:00, whose plus a URL writes as %%2B")
	}
	opts := recollect.IngestOptions{
		Space: c.space.Name(), DateOrder: p.DateOrder, Zone: zone, Restore: p.Restore, DryRun: p.DryRun, MaxRecordBytes: s.cfg.MaxBodyBytes,
	}
	return receive(s, c, func(r io.Reader) (recollect.IngestReport, error) {
		report, err := s.mem.IngestReader(c.ctx, p.name(), r, opts)
		if err == nil || errors.Is(err, recollect.ErrBadRecords) {
			err = unreadable(report.Stored+report.Unchanged+report.Forgotten, slices.Concat(report.Errors, report.Warnings))
		}
		return report, err
	})
}

func (s *server) uploadEpisodes(c *call, p *episodeFileParams) (recollect.ImportEpisodesResult, error) {
	result, err := receive(s, c, func(r io.Reader) (recollect.ImportEpisodesResult, error) {
		result, err := c.space.ImportEpisodes(c.ctx, recollect.ImportEpisodesRequest{Path: p.name(), Reader: r, Restore: p.Restore, MaxRecordBytes: s.cfg.MaxBodyBytes})
		if errors.Is(err, recollect.ErrBadRecords) {
			err = unreadable(result.Stored+result.Unchanged+result.Forgotten, result.Errors)
		}
		return result, err
	})
	if err == nil && p.Wait {
		result.Embedding = s.distillation(c, true)
	}
	return result, err
}

// unreadable refuses a file that had faults and no good record.
func unreadable(good int, faults []string) error {
	if good > 0 || len(faults) == 0 {
		return nil
	}
	return invalid.Field("body", "%s", faults[0])
}

// sendWhole streams what write produces. A failure before the first chunk is
// returned. A later one cuts the connection, so that no client sees a proper end.
func sendWhole(c *call, mediaType string, write func(io.Writer) error) error {
	c.w.Header().Set("Content-Type", mediaType)
	sent := &countingWriter{Writer: c.w}
	buffered := bufio.NewWriterSize(sent, exportChunk)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil || sent.writes == 0 {
		return err
	}
	if c.ctx.Err() == nil {
		traceOf(c.ctx).cause = err
	}
	panic(http.ErrAbortHandler)
}

type countingWriter struct {
	io.Writer
	writes int
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.writes++
	return w.Writer.Write(p)
}

// receive hands a request's body to take as a stream. A failure to read it
// comes before whatever take made of that.
func receive[R any](s *server, c *call, take func(io.Reader) (R, error)) (result R, err error) {
	switch {
	case c.r.ContentLength == 0:
		return result, fieldProblem(http.StatusBadRequest, "body", "is empty: send the file itself")
	case c.r.ContentLength > s.cfg.MaxUploadBytes:
		return result, bodyProblem(&http.MaxBytesError{Limit: s.cfg.MaxUploadBytes})
	}
	release, err := s.uploads.await(c.ctx, 1)
	if err != nil {
		return result, err
	}
	defer release()
	body := &upload{w: c.w, body: http.MaxBytesReader(c.w, c.r.Body, s.cfg.MaxUploadBytes), patience: s.cfg.ReadTimeout}
	result, err = take(body)
	if failure := body.finish(); failure != nil {
		return result, bodyProblem(failure)
	}
	return result, err
}

// upload is a body that may take any time, as long as it makes progress. Its
// reader may outlive the request, and is then kept from the connection.
type upload struct {
	w        http.ResponseWriter
	body     io.Reader
	patience time.Duration

	mu  sync.Mutex
	err error // why there is nothing more to read
}

func (u *upload) Read(p []byte) (n int, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.err == nil {
		extendRead(u.w, u.patience)
		n, u.err = u.body.Read(p)
	}
	return n, u.err
}

// finish ends all reading, and returns the failure that had ended it, if any.
func (u *upload) finish() (failure error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !errors.Is(u.err, io.EOF) {
		failure, u.err = u.err, io.ErrClosedPipe
	}
	return failure
}
