package gitflow_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
)

const (
	branchTool = "git_branch_plan"
	lose       = gitflow.ErrWouldLoseWork
	protected  = gitflow.ErrProtectedBranch
	failed     = toolbelt.ErrCommandFailed
)

// A scenario sets up a repository, makes one call, and checks what is left.
type scenario struct {
	name   string
	setup  string // a script
	dir    string // Config.Dir, from the top of the repository
	args   args
	want   toolbelt.Code // empty for success
	says   string        // a regular expression for the message
	keeps  string        // a script that prints the same before and after the call
	verify string        // a script that succeeds after it, with the result's saved commit in $saved
}

// play runs each scenario on its own copy of the repository that the script common makes.
func play(t *testing.T, tool, common string, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			f := fixtureFrom(t, common, s.setup)
			f.cfg.Dir = filepath.Join(f.dir, s.dir)
			before := f.sh(s.keeps)
			result := f.call(tool, s.args)
			requireCode(t, s.want, result)
			assert.Regexp(t, s.says, result.Fields["message"])
			assert.Equal(t, before, f.sh(s.keeps))
			if s.verify != "" {
				saved, _ := result.Fields["saved"].(string)
				f.sh("saved=" + saved + "\n" + s.verify)
			}
		})
	}
}
