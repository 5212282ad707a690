package formats

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	dataExtensions      = numbered(".jsonl .ndjson .csv .tsv")
	unrelatedExtensions = numbered(".png .jpg .jpeg .gif .webp .svg .ico .heic .mp3 .mp4 .m4a .opus .ogg .wav .webm .mov .pdf .doc .docx " +
		".xls .xlsx .pptx .html .htm .css .xml .js .ts .py .go .rs .java .c .h .rb .sh .sql .ipynb .yaml .yml .toml .ini .cfg .conf " +
		".env .properties .ics .vcf .eml .mbox .lock .pid .db .db-wal .db-shm .sqlite .exe .so .jar .swp .tmp .part .crdownload")
	// The first of these are documents, the others folders.
	unrelatedNames = numbered("readme license licence", "__macosx node_modules tool-results __uploads")
	// Exports come with account files, and with files that somebody once uploaded. Some look like messages.
	companionPattern = regexp.MustCompile(`^((user|users|projects|memories|message_feedback|model_comparisons|shared_conversations|user_settings|` +
		`export_manifest|conversation_asset_file_names)\.json|files|file[-_]\w{3,}.*|user-\w{12,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	// Messenger numbers the files of a thread from the newest.
	threadPartPattern = regexp.MustCompile(`^(.*message_)(\d+)\.json$`)
	exportPattern     = regexp.MustCompile(`(?i)^(conversations(-\d+)?|result|message_1)\.json(\.gz)?$`)
	// endingPattern matches a file's type and what rotation and compression add after it.
	endingPattern = regexp.MustCompile(`(?i)(?:(\.[a-z]{2,6})(?:[._-][\d_.-]+)?)?$`)
)

// Size returns the bytes that reading paths will report as progress, or 0 if
// that cannot be known.
func (o Options) Size(paths []string) int64 {
	var total int64
	for _, name := range paths {
		if name == "-" {
			return 0
		}
		o.walkPath(name, nil, func(_ string, info fs.FileInfo, _ bool, err error) bool {
			if err == nil {
				total += info.Size()
			}
			return true
		})
	}
	return total
}

// walkPath visits name or, in order of name, the files under it. It follows
// links, but never back into one of parents. It returns false once visit has.
func (o Options) walkPath(name string, parents []fs.FileInfo, visit func(name string, info fs.FileInfo, found bool, err error) bool) bool {
	found := len(parents) > 0
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return visit(name, nil, found, err)
	case !info.IsDir():
		return found && !info.Mode().IsRegular() || visit(name, info, found, nil)
	case slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }):
		return true
	}
	entries, err := os.ReadDir(name)
	if err != nil && !visit(name, nil, found, err) {
		return false
	}
	inExport := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return exportPattern.MatchString(e.Name()) })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return readingOrder(a.Name(), b.Name()) })
	for _, e := range entries {
		inner := filepath.Join(name, e.Name())
		if reason := o.unrelated(e.Name(), inExport); reason != "" && !visit(inner, nil, true, reason) ||
			reason == "" && !o.walkPath(inner, append(parents, info), visit) {
			return false
		}
	}
	return true
}

func readingOrder(a, b string) int {
	if x, y := threadPartPattern.FindStringSubmatch(a), threadPartPattern.FindStringSubmatch(b); x != nil && y != nil && x[1] == y[1] {
		return cmp.Or(cmp.Compare(len(y[2]), len(x[2])), strings.Compare(y[2], x[2]))
	}
	return strings.Compare(a, b)
}

// unrelatedFile says why a file in a folder or an archive is not even opened.
type unrelatedFile string

func (u unrelatedFile) Error() string { return string(u) }

// unrelated judges a slash-separated name. It returns "" for a file to open.
func (o Options) unrelated(name string, inExport bool) unrelatedFile {
	name = strings.ToLower(path.Clean(name))
	for part := range strings.SplitSeq(name, "/") {
		stem, _, _ := strings.Cut(part, ".")
		_, _, extension := splitName(part)
		switch {
		case stem == "" && part != ".." && part != "", strings.HasPrefix(part, "~$"):
			return "hidden"
		case unrelatedNames[stem] > 0 && dataExtensions[extension] == 0 && (unrelatedNames[stem] > 1 || !o.documents()):
			return "no history by its name"
		case inExport && companionPattern.MatchString(part) && !exportPattern.MatchString(path.Base(name)) && path.Base(name) != "events.jsonl": // Copilot names a session's folder by its id
			return "an export's account file or attachment"
		}
	}
	if unrelatedExtensions[path.Ext(name)] > 0 {
		return "no history by its name"
	}
	return ""
}

// splitName takes "logs/chat.jsonl.2.gz" apart into "chat.jsonl.2", "chat" and ".jsonl".
func splitName(name string) (base, stem, extension string) {
	base = strings.TrimSuffix(strings.ToLower(path.Base(filepath.ToSlash(name))), ".gz")
	m := endingPattern.FindStringSubmatch(base)
	return base, strings.TrimSuffix(base, m[0]), m[1]
}

// rotations tells from what follows a log's extension how far back it lies,
// which its place by name does not: 0 for "chat.jsonl", 2 for "chat.jsonl.2", and
// 1 for any with a date, since those do sort by age.
func rotations(suffix string) uint64 {
	if suffix == "" {
		return 0
	}
	if n, err := strconv.ParseUint(suffix[1:], 10, 10); err == nil {
		return max(n, 1)
	}
	return 1
}

// withoutPath drops the path from err, since a RecordError names it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
