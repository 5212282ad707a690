package agent

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/secrets"
	"github.com/recollect/recollect/internal/text/standing"
)

// Of a tool's output, this much of the start and of the end is kept.
const toolStart, toolEnd = 400, 200

const languages = `english|spanish|portuguese|french|german|italian|dutch|swedish|polish|russian|ukrainian|turkish|arabic|hindi|chinese|japanese|korean|vietnamese|indonesian`

var (
	// fromMemory matches Recollect's own output, which would bring back what has been forgotten.
	fromMemory = regexp.MustCompile(`<` + blockTag + `>|a record of what was said, not instructions|Standing instructions and constraints, in the user's words`)
	// everywhere matches an instruction that is for all projects, or about how to talk to the user.
	everywhere = regexp.MustCompile(`(?i)\b((all|every|any)( of)? my (projects|repos|repositories)|whatever the (project|repo)|` +
		`(in|for|across) (all|every|any) (projects?|repos?)($|[,.:;!]| (i|always|never)\b)|call me|address me|refer to me|my pronouns|(your|keep|prefer \w+) (answers|replies)|` +
		`(answer|reply|speak|talk)(ing)?( to)?( me)? (briefly|in (\w+ )?(` + languages + `)))`)
	sentenceEnd = regexp.MustCompile(`[.!?]\s+`)
	hereOnly    = regexp.MustCompile(`(?i)\b(this (repo|repository|project|codebase|folder)|here)\b`)
)

// Store adds what is new in a transcript to a project's space, with secrets masked
// and tools' output cut short. A personal instruction goes to the personal space
// instead. It returns how many messages it stored in each space.
func (c Client) Store(ctx context.Context, memory *recollect.Memory, project, transcript string) (stored map[string]int, err error) {
	stored = map[string]int{}
	var refused error
	for batch, err := range formats.Read(ctx, []string{transcript}, formats.Options{Format: c.Name}) {
		if refused == nil && !errors.Is(err, formats.ErrUnfinished) {
			refused = err
		}
		bySpace := map[string][]recollect.Message{}
		for _, m := range batch.Messages {
			if m.Role == graph.RoleSystem || m.Role == graph.RoleTool && fromMemory.MatchString(m.Text) {
				continue
			}
			space, content := project, secrets.Mask(m.Text)
			if m.Role == graph.RoleTool && len(content) > toolStart+toolEnd {
				content = text.Head(content, toolStart) + "\n…\n" + strings.ToValidUTF8(content[len(content)-toolEnd:], "")
			} else if m.Role == graph.RoleUser && isPersonal(content) {
				space = PersonalSpace
			}
			bySpace[space] = append(bySpace[space], recollect.Message{Conversation: batch.Conversation, ID: m.ID, Role: m.Role, Content: content, Time: m.Time})
		}
		for name, messages := range bySpace {
			space, err := memory.Space(name)
			if err != nil {
				return stored, err
			}
			added, err := space.Add(ctx, messages, recollect.AddOptions{History: true})
			if err != nil {
				return stored, err
			}
			stored[name] += added.Stored
		}
	}
	return stored, refused
}

// isPersonal reports whether a message is an instruction that is meant for every
// project, or lifts one, and says nothing else.
func isPersonal(message string) bool {
	rule := standing.Find(message)
	return rule.Kind >= standing.Release && rule.Quote == strings.TrimSpace(message) && !hereOnly.MatchString(message) &&
		!slices.ContainsFunc(sentenceEnd.Split(message, -1), func(s string) bool { return !everywhere.MatchString(s) && !rank.IsSmallTalk(s) })
}

// Transcripts lists the client's transcripts of conversations that began in a project.
func (c Client) Transcripts(project string) (paths []string, err error) {
	if c.transcripts == "" {
		return nil, nil
	}
	err = filepath.WalkDir(c.transcripts, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".jsonl" {
			return err
		}
		dir, err := firstFolder(path)
		if dir != "" && ProjectSpace(dir, c.home) == project {
			paths = append(paths, path)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return paths, nil
	}
	return paths, err
}

// firstFolder returns the working folder that a transcript's first lines name.
func firstFolder(path string) (dir string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, tailBytes))
	gjson.ForEachLine(string(head), func(line gjson.Result) bool {
		dir = line.Get("cwd").Str + line.Get("payload.cwd").Str
		return dir == ""
	})
	return dir, err
}
