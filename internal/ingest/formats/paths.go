package formats

import (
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
	unrelatedExtensions = numbered(".png .jpg .jpeg .gif .webp .svg .ico .heic .mp3 .mp4 .m4a .wav .webm .mov .pdf .doc .docx " +
		".xls .xlsx .pptx .html .htm .css .xml .js .ts .py .go .rs .java .c .h .rb .sh .sql .ipynb .yaml .yml .toml .ini .cfg .conf " +
		".lock .pid .db .db-wal .db-shm .sqlite .exe .so .jar .swp .tmp .part .crdownload")
	unrelatedNames = numbered("readme license licence notice changelog makefile dockerfile __macosx node_modules")
	// sidecars come with a ChatGPT or Claude export. Some look like messages.
	sidecars = numbered("user.json users.json projects.json memories.json message_feedback.json model_comparisons.json " +
		"shared_conversations.json user_settings.json export_manifest.json")
	exportPattern = regexp.MustCompile(`(?i)^conversations(-\d+)?\.json(\.gz)?$`)
	// endingPattern matches a file's type and what rotation and compression add after it.
	endingPattern = regexp.MustCompile(`(?i)(?:(\.[a-z]{2,6})(?:[._-][\d_.-]+)?)?$`)
)

// Size returns the bytes that reading paths will report as progress, or 0 if
// that cannot be known.
func Size(paths []string) int64 {
	var total int64
	for _, name := range paths {
		if name == "-" {
			return 0
		}
		walkPath(name, nil, func(_ string, info fs.FileInfo, _ bool, err error) bool {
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
func walkPath(name string, parents []fs.FileInfo, visit func(name string, info fs.FileInfo, found bool, err error) bool) bool {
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
	for _, e := range entries {
		if !unrelated(e.Name(), inExport) && !walkPath(filepath.Join(name, e.Name()), append(parents, info), visit) {
			return false
		}
	}
	return true
}

// unrelated reports whether the slash-separated name, met in a folder or an
// archive, is hidden or clearly no history.
func unrelated(name string, inExport bool) bool {
	name = strings.ToLower(path.Clean(name))
	for part := range strings.SplitSeq(name, "/") {
		stem, _, _ := strings.Cut(part, ".")
		_, _, extension := splitName(part)
		if stem == "" && part != ".." && part != "" || strings.HasPrefix(part, "~$") || unrelatedNames[stem] > 0 && dataExtensions[extension] == 0 {
			return true
		}
	}
	return unrelatedExtensions[path.Ext(name)] > 0 || inExport && sidecars[path.Base(name)] > 0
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
