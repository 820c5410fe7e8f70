package examples_test

import (
	"fmt"
	"testing"

	"github.com/toolbelt/toolbelt/internal/jobs"
)

// TestTour does four jobs from start to end through MCP, each in a temporary folder.
// After a job's set-up, only the tools run git or docker. The calls stand in
// internal/jobs.
func TestTour(t *testing.T) {
	fmt.Println("Each call is shown after >, then its result.")
	if !jobs.HasEngine() {
		fmt.Println("A script plays the Docker engine. For real containers, see docs/development.md.")
	}
	for _, setUp := range []func(testing.TB) jobs.Job{jobs.Release, jobs.Stack, jobs.Env, jobs.Invoice} {
		job := setUp(t)
		fmt.Printf("\n===== %s =====\n", job.Title)
		job.Do(newAgent(t, job.Tools).call)
	}
}
