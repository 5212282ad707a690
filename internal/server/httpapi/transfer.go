package httpapi

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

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
	Name     string `query:"name" maxLength:"255" doc:"The file's name. Errors show it, and it names a conversation that has no id of its own."`
	Encoding string `query:"encoding" maxLength:"64" example:"windows-1250" doc:"Of text that is not UTF-8 and has no byte-order mark."`
	Restore  bool   `query:"restore" doc:"Bring back what had been forgotten."`
}

func (p FileParams) name() string { return cmp.Or(p.Name, "upload") }

type (
	historyParams struct {
		FileParams
		Format    string   `query:"format" maxLength:"64" example:"transcript" doc:"Names the format, in place of recognising it."`
		Map       []string `query:"map,explode" maxItems:"20" doc:"Takes a field from a column or key, as in text=Description. The fields are text, reply, role, speaker, time, id, conversation and space."`
		DateOrder string   `query:"date_order" enum:"dmy,mdy" doc:"How to read 01/02/2024. By default the file's other dates decide."`
		Zone      string   `query:"zone" maxLength:"64" example:"Europe/Berlin" doc:"The zone of times that have no offset, by name or as an offset such as -05:00; UTC by default."`
		DryRun    bool     `query:"dry_run" doc:"Store nothing, and report what would be stored and spent."`
	}
	episodeFileParams struct {
		FileParams
		Wait bool `query:"wait" doc:"Reply only once the episodes are embedded, or the server's wait has timed out."`
	}
)

func init() {
	export := tagBackup.route("export", "GET S/export", "Export a space",
		"The whole space as JSON Lines, as it was at one moment. If it fails half-way the connection is cut, and import refuses what had come.").withoutTimeout()
	export.streamType = linesType
	handle(export, func(c *call, _ *none) (none, error) {
		return none{}, c.sendWhole(linesType, func(w io.Writer) error {
			err := c.space.Export(c.ctx, w)
			c.audit("export", err)
			return err
		})
	})
	upload := func(t section, id, line, summary, doc string) route {
		rt := t.route(id, line, summary, doc).withoutTimeout()
		rt.file = true
		return rt
	}
	handle(upload(tagBackup, "import", "POST S/import", "Import an export",
		"The body is an export, plain or gzipped, for a space that holds nothing else. It is checked whole before anything is written."),
		func(c *call, _ *none) (recollect.Imported, error) {
			return receive(c, false, func(r io.Reader) (recollect.Imported, error) { return c.space.Import(c.ctx, r) })
		})
	handle(upload(tagRemember, "upload-history", "POST S/history", "Upload a history file",
		"The body is the file itself, in any format that recollect distill reads. Bad records are counted in refused and the rest is stored; "+
			"a file with no good record is an error. Sending it again stores only what is new."), uploadHistory)
	handle(upload(tagEpisodes, "upload-episodes", "POST S/episodes/import", "Upload a file of episodes",
		"The body is JSON Lines of episodes, or of tool-calling transcripts with a reward. Bad records are counted in refused and the rest is stored; "+
			"a file with no good record is an error."), uploadEpisodes)
}

func uploadHistory(c *call, p *historyParams) (recollect.IngestReport, error) {
	zone, err := formats.ParseZone(p.Zone)
	if err != nil || p.Zone == "Local" {
		return recollect.IngestReport{}, invalid.Field("zone", "is neither a zone such as Europe/Berlin nor an offset such as +01:00, whose plus a URL writes as %%2B")
	}
	fields, err := formats.ParseFields(p.Map)
	if err != nil {
		return recollect.IngestReport{}, err
	}
	opts := recollect.IngestOptions{
		Format: p.Format, Fields: fields, NoForget: !c.mayForget(),
		Space: c.space.Name(), DateOrder: p.DateOrder, Zone: zone, Encoding: p.Encoding, Restore: p.Restore, DryRun: p.DryRun, MaxRecordBytes: c.cfg.MaxBodyBytes,
	}
	return receive(c, p.DryRun, func(r io.Reader) (recollect.IngestReport, error) {
		report, err := c.mem.IngestReader(c.ctx, p.name(), r, opts)
		nameParams(report.Errors, report.Warnings)
		if err == nil || errors.Is(err, recollect.ErrBadRecords) {
			err = unreadable(report.Stored+report.Unchanged+report.Forgotten, slices.Concat(report.Errors, report.Warnings))
		}
		return report, err
	})
}

func uploadEpisodes(c *call, p *episodeFileParams) (recollect.ImportEpisodesResult, error) {
	result, err := receive(c, false, func(r io.Reader) (recollect.ImportEpisodesResult, error) {
		result, err := c.space.ImportEpisodes(c.ctx, recollect.ImportEpisodesRequest{
			Path: p.name(), Reader: r, Encoding: p.Encoding, Restore: p.Restore, NoForget: !c.mayForget(), MaxRecordBytes: c.cfg.MaxBodyBytes,
		})
		nameParams(result.Errors)
		if errors.Is(err, recollect.ErrBadRecords) {
			err = unreadable(result.Stored+result.Unchanged+result.Forgotten, result.Errors)
		}
		return result, err
	})
	if err == nil && p.Wait {
		result.Embedding = c.distillation(true)
	}
	return result, err
}

var flagsAsParams = strings.NewReplacer("--date-order", "?date_order", "--encoding ", "?encoding=", "--format ", "?format=", "--format", "?format", "--map ", "?map=", "--map", "?map",
	"read it without --space", "upload each space's records to that space")

// nameParams rewrites the file reader's advice, which names command-line flags.
func nameParams(lists ...[]string) {
	for _, messages := range lists {
		for i := range messages {
			messages[i] = flagsAsParams.Replace(messages[i])
		}
	}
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
func (c *call) sendWhole(mediaType string, write func(io.Writer) error) error {
	c.w.Header().Set("Content-Type", mediaType)
	buffered := bufio.NewWriterSize(c.w, exportChunk)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil || c.w.status == 0 {
		return err
	}
	if c.ctx.Err() == nil {
		traceOf(c.ctx).cause = err
	}
	panic(http.ErrAbortHandler)
}

// receive hands a request's body to take as a stream. A failure to read it
// comes before whatever take made of that.
func receive[R any](c *call, dryRun bool, take func(io.Reader) (R, error)) (result R, err error) {
	switch {
	case c.r.ContentLength == 0:
		return result, fieldProblem(http.StatusBadRequest, "body", "is empty: send the file itself")
	case c.r.ContentLength > c.cfg.MaxUploadBytes:
		return result, bodyProblem(&http.MaxBytesError{Limit: c.cfg.MaxUploadBytes})
	}
	endTurn, err := c.uploadTurns.take(c.ctx, c.space.Name(), c.cfg.ReadTimeout)
	if err != nil {
		return result, err
	}
	defer endTurn()
	release, err := c.uploads.acquire(c.ctx, 1)
	if err != nil {
		return result, err
	}
	defer release()
	body := &upload{w: c.w, body: http.MaxBytesReader(c.w, c.r.Body, c.cfg.MaxUploadBytes), timeout: c.cfg.ReadTimeout}
	if result, err = take(body); !dryRun {
		c.audit("import", err)
	}
	if failure := body.finish(); failure != nil {
		return result, bodyProblem(failure)
	}
	return result, err
}

// upload is a body that may take any time, as long as it makes progress. Its
// reader may outlive the request, and is then kept from the connection.
type upload struct {
	w       http.ResponseWriter
	body    io.Reader
	timeout time.Duration

	mu  sync.Mutex
	err error // why there is nothing more to read
}

func (u *upload) Read(p []byte) (n int, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.err == nil {
		extendRead(u.w, u.timeout)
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
