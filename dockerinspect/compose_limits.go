package dockerinspect

// compose-go cannot be stopped, so what would make it slow is refused beforehand.
const (
	maxFileBytes = 2 << 20
	maxFiles     = 1_000
	maxDepth     = 64 // of YAML, variables, documents, extends and include
	maxNodes     = 100_000
	maxTextBytes = 64 << 20

	// maxTemplateWork bounds interpolation, in bytes read: compose-go reads the
	// rest of a line again for each variable that has a default.
	maxTemplateWork = 8 << 20

	// maxMergeWork bounds the comparisons that merging may take.
	maxMergeWork = 100_000_000

	// copiesPerNode is how many nodes compose-go copies in the time it checks one.
	copiesPerNode = 50
)

// A budget is what a check has used so far.
type budget struct {
	fileCount, nodes, textBytes, templateWork int
	exceeded                                  bool
}

// refuse reports the first limit that is passed, and stops the check.
func (c *checker) refuse(at position, what string) {
	if !c.exceeded {
		c.errors = c.errors[:min(len(c.errors), maxFindings-1)] // keep room for it
		c.errorf(at, RuleLimit, "%s, which is past the limit of this check; simplify or split the project", what)
	}
	c.exceeded = true
}

func (c *checker) stopped() bool { return c.exceeded || c.ctx.Err() != nil }

// spend counts nodes and text, and reports whether the check can go on.
func (c *checker) spend(at position, nodes, textBytes int) bool {
	c.nodes += nodes
	c.textBytes += textBytes
	if c.nodes > maxNodes {
		c.refuse(at, "with aliases, includes and extends expanded there are more than 100,000 nodes")
	} else if c.textBytes > maxTextBytes {
		c.refuse(at, "with aliases and variables expanded there is more than 64 MiB of text")
	}
	return !c.stopped()
}

// affordMerging reports whether compose-go can merge the project in seconds. It
// compares each entry of a list with all those of the list beneath, each subnet
// with all pairs of them, and each tag with every node.
func (c *checker) affordMerging() bool {
	const shortList, tagWork = 64, 5
	var merges, tags, longest, inLongLists, subnets int64
	for _, f := range c.files {
		for _, doc := range f.docs {
			merges++
			doc.walk(func(n *node) {
				tags += int64(len(n.resets))
				switch length := int64(len(n.items)); {
				case n.key == "extends" || n.key == "pre_start" || n.key == "x-develop":
					merges++
				case n.key == "config" && n.parent.key == "ipam":
					subnets = max(subnets, length)
				case n.kind == kindList && length > shortList:
					longest, inLongLists = max(longest, length), inLongLists+length
				}
				if n.override {
					tags++
				}
			})
		}
	}
	if merges > 1 && longest*inLongLists+subnets*subnets*subnets+tags*tagWork*int64(c.nodes) > maxMergeWork {
		c.refuse(position{file: c.main[0]}, "merging would take more than 100 million comparisons, as with a list of 10,000 entries")
	}
	return !c.stopped()
}
