package verdict

import (
	"github.com/toolbelt/toolbelt/dockerinspect/internal/compose/project"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/compose/report"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/compose/yamltree"
)

// maxComparisons bounds the work that merging may take.
const maxComparisons = 100_000_000

// checkCost reports whether compose-go can load the project in seconds, and refuses it if not.
func checkCost(r *report.Report, p *project.Project) bool {
	for _, service := range p.Services { // each pre_start hook gets a copy of its service
		hooks := 0
		for _, layer := range service.Layers {
			hooks += len(layer.Get("pre_start").Children())
		}
		for _, layer := range service.Layers {
			r.Spend(layer.At, hooks*layer.Size, 0)
		}
	}
	var cost mergeCost
	for _, f := range p.Files {
		for _, document := range f.Documents {
			cost.merges++
			document.Walk(cost.count)
		}
	}
	if cost.comparisons(int64(r.Nodes())) > maxComparisons {
		r.Refuse(p.Start(), "merging would take more than 100 million comparisons, as with a list of 10,000 entries")
	}
	return !r.Stopped()
}

// A mergeCost counts what makes merging slow.
type mergeCost struct {
	merges             int64
	tags               int64
	subnets            int64 // in the longest list of them
	longestList        int64
	entriesOfLongLists int64
}

func (c *mergeCost) count(n *yamltree.Node) {
	const shortList = 64
	c.tags += int64(len(n.Resets))
	if n.Override {
		c.tags++
	}
	length := int64(len(n.Items))
	switch {
	case n.Key == "extends" || n.Key == "pre_start" || n.Key == "x-develop":
		c.merges++
	case n.Key == "config" && n.Parent.Key == "ipam":
		c.subnets = max(c.subnets, length)
	case n.Kind == yamltree.List && length > shortList:
		c.longestList = max(c.longestList, length)
		c.entriesOfLongLists += length
	}
}

// comparisons estimates compose-go's work. It compares each entry of a list with
// all those of the list beneath, each subnet with all pairs of them, and each tag
// with every node.
func (c *mergeCost) comparisons(nodes int64) int64 {
	const perTagAndNode = 5
	if c.merges < 2 {
		return 0
	}
	return c.longestList*c.entriesOfLongLists + c.subnets*c.subnets*c.subnets + c.tags*nodes*perTagAndNode
}
