package sqlite

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
)

var (
	selectLinks = prepared(`SELECT k.id, other.id, l.kind, l.relation FROM contents k
			CROSS JOIN links l ON l.origin = k.n CROSS JOIN contents other ON other.n = l.target
			WHERE k.space = ?1 AND k.id = ?2
		UNION ALL SELECT other.id, k.id, l.kind, l.relation FROM contents k
			CROSS JOIN links l ON l.target = k.n CROSS JOIN contents other ON other.n = l.origin
			WHERE k.space = ?1 AND k.id = ?2`)

	selectLinkEnd   = prepared(`SELECT n FROM contents WHERE space = ? AND id = ? AND kind IS NOT NULL`)
	putLink         = prepared(`INSERT OR REPLACE INTO links (origin, target, kind, relation) VALUES (?, ?, ?, ?)`)
	deleteLinksFrom = prepared(`DELETE FROM links WHERE origin = ?`)
	deleteLinksTo   = prepared(`DELETE FROM links WHERE target = ?`)
)

func scanLink(r row) graph.Link {
	return graph.Link{From: r.id(0), To: r.id(1), Kind: graph.LinkKind(r.text(2)), Relation: r.text(3)}
}

func (r reader) Links(ctx context.Context, contents []graph.ID) ([]graph.Link, error) {
	return read(ctx, r, "read links", func(c *call) []graph.Link {
		links := lookUp(c, scanLink, selectLinks, contents, c.space)
		slices.SortFunc(links, func(a, b graph.Link) int {
			return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Kind, b.Kind))
		})
		return slices.Compact(links)
	})
}

func (t tx) SetLinks(ctx context.Context, from []graph.ID, links []graph.Link) error {
	return t.write(ctx, "set links", func(c *call) {
		rows := map[graph.ID]int64{}
		end := func(id graph.ID) int64 {
			n, met := rows[id]
			if !met {
				n = c.number(selectLinkEnd, c.space, id)
				rows[id] = n
			}
			return n
		}
		for _, id := range from {
			c.exec(deleteLinksFrom, end(id))
		}
		for _, l := range links {
			if origin, target := end(l.From), end(l.To); origin != 0 && target != 0 {
				c.exec(putLink, origin, target, l.Kind, l.Relation)
			}
		}
	})
}
