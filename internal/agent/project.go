// Package agent connects Recollect to coding agents: it answers their hooks, and
// adds itself to their configuration. Each project has a space of its own, which
// is read together with one personal space.
package agent

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/recollect/recollect/graph"
)

// PersonalSpace holds what is true of the user in every project.
const PersonalSpace = "personal"

var notInSpaceName = regexp.MustCompile(`[^A-Za-z0-9._+-]+`)

// ProjectSpace returns the space of the project that a folder belongs to. Its name
// has the project's name, and a hash of its path to tell namesakes apart.
func ProjectSpace(dir, home string) string {
	root := projectRoot(dir, home)
	name := notInSpaceName.ReplaceAllString(filepath.Base(root), "-")
	return "project:" + name[:min(len(name), 60)] + "-" + string(graph.NewID("project", root)[:8])
}

// projectRoot returns the Git repository that holds dir, or else dir. A home folder
// that is a repository does not make one project of all that is in it.
func projectRoot(dir, home string) string {
	dir, home = resolve(dir), resolve(home)
	for at := dir; at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err != nil {
			continue
		}
		// In a worktree, .git is a file that names REPOSITORY/.git/worktrees/NAME.
		link, _ := os.ReadFile(filepath.Join(at, ".git"))
		main, _, ok := strings.Cut(filepath.ToSlash(strings.TrimPrefix(string(link), "gitdir: ")), "/.git/worktrees/")
		switch {
		case !ok:
			return at
		case filepath.IsAbs(main):
			return resolve(main)
		}
		return resolve(filepath.Join(at, main))
	}
	return dir
}

// resolve returns the one spelling of a folder's path, as far as it can be found.
func resolve(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}
