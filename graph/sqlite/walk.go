package sqlite

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var (
	// The cue's oldest content lends it its name.
	selectCue = prepared(`SELECT l.n, l.contents, k.cues FROM labels l
		CROSS JOIN filings f ON f.label = l.n CROSS JOIN contents k ON k.n = f.content
		WHERE l.space = ? AND l.is_tag = 0 AND l.id = ? LIMIT 1`)
	selectFiled = prepared(`SELECT k.id, k.tags FROM filings f CROSS JOIN contents k ON k.n = f.content
		WHERE f.label = ?`)
	selectFiledUnderBoth = prepared(`SELECT k.id, k.tags FROM filings a
		CROSS JOIN filings b ON b.label = ?2 AND b.content = a.content
		CROSS JOIN contents k ON k.n = a.content
		WHERE a.label = ?1 ORDER BY k.id LIMIT ?3+0`)
	selectTagged = prepared(`SELECT k.id FROM labels l
		CROSS JOIN filings f ON f.label = l.n CROSS JOIN contents k ON k.n = f.content
		WHERE l.space = ?1 AND l.is_tag = 1 AND l.id = ?2 AND k.kind = 'passage' LIMIT ?3+0`)
	selectFiling = prepared(`SELECT id, cues, tags FROM contents WHERE space = ? AND id = ? AND kind IS NOT NULL`)
)

func (r reader) Walk(ctx context.Context, cues []graph.ID, hub int) ([]storage.Fan, error) {
	return read(ctx, r, "walk cues", func(c *call) (fans []storage.Fan) {
		for _, cue := range distinct(cues) {
			c.each(func(r row) {
				fan := storage.Fan{Cue: c.findLabel(r.bytes(2), cue), Count: r.int(1)}
				if fan.Count <= hub {
					fan.Branches = c.branches(cue, labelRow{r.int64(0), fan.Count})
				}
				fans = append(fans, fan)
			}, selectCue, c.space, cue)
		}
		return fans
	})
}

// branches groups the contents of a cue by their tags. A tag is spelled as the
// first of its contents spells it.
func (c *call) branches(cue graph.ID, stored labelRow) []storage.Branch {
	type leaf struct {
		tag     graph.Label
		content graph.ID
	}
	leaves := make([]leaf, 0, stored.contents)
	c.each(func(r row) {
		for tags := c.unpack(r.bytes(1)); tags.more(); {
			leaves = append(leaves, leaf{tags.label(), r.id(0)})
		}
	}, selectFiled, stored.n)
	slices.SortFunc(leaves, func(a, b leaf) int {
		if order := cmp.Compare(a.tag.ID, b.tag.ID); order != 0 {
			return order
		}
		return cmp.Compare(a.content, b.content)
	})

	branches := make([]storage.Branch, 0, len(leaves))
	for i, l := range leaves {
		if i == 0 || l.tag.ID != leaves[i-1].tag.ID {
			branches = append(branches, storage.Branch{Cue: cue, Tag: l.tag})
		}
		last := &branches[len(branches)-1]
		last.Contents = append(last.Contents, l.content)
	}
	return branches
}

func (r reader) Open(ctx context.Context, paths []storage.Path, limit int) ([]storage.Branch, error) {
	return read(ctx, r, "open paths", func(c *call) (branches []storage.Branch) {
		for _, path := range distinct(paths) {
			if branch := c.openPath(path, limit); branch.Contents != nil {
				branches = append(branches, branch)
			}
		}
		return branches
	})
}

// openPath goes through the contents of the rarer of the path's two labels.
func (c *call) openPath(path storage.Path, limit int) storage.Branch {
	rare, common := c.label(false, path.Cue), c.label(true, path.Tag)
	if rare.contents > common.contents {
		rare, common = common, rare
	}
	branch := storage.Branch{Cue: path.Cue}
	c.each(func(r row) {
		if branch.Contents == nil {
			branch.Tag = c.findLabel(r.bytes(1), path.Tag)
		}
		branch.Contents = append(branch.Contents, r.id(0))
	}, selectFiledUnderBoth, rare.n, common.n, limit)
	return branch
}

func (r reader) Tagged(ctx context.Context, tags []graph.ID, limit int) (map[graph.ID][]graph.ID, error) {
	return read(ctx, r, "list tagged passages", func(c *call) map[graph.ID][]graph.ID {
		tagged := map[graph.ID][]graph.ID{}
		for _, tag := range distinct(tags) {
			c.each(func(r row) { tagged[tag] = append(tagged[tag], r.id(0)) }, selectTagged, c.space, tag, limit)
		}
		return tagged
	})
}

func (r reader) Filings(ctx context.Context, contents []graph.ID) ([]storage.Filing, error) {
	return read(ctx, r, "read filings", func(c *call) []storage.Filing {
		return lookUp(c, func(r row) storage.Filing {
			return storage.Filing{Content: r.id(0), Cues: c.unpackLabels(r.bytes(1)), Tags: c.unpackLabels(r.bytes(2))}
		}, selectFiling, contents, c.space)
	})
}
