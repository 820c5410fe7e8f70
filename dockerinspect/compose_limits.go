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
