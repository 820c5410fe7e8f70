package command

// A Capture keeps a stream within [MaxOutput] as [Run] does, for an Executor that
// starts no process.
type Capture struct{ capture }

// NewCapture returns a Capture that keeps the start of a longer stream, or its end.
func NewCapture(keepEnd bool) *Capture {
	return &Capture{capture{limit: MaxOutput, keepEnd: keepEnd}}
}

// Result returns what was kept, and whether there was more.
func (c *Capture) Result() (kept []byte, cut bool) { return c.result() }
