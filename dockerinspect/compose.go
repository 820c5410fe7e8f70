package dockerinspect

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A ComposeRequest names a Compose project.
type ComposeRequest struct {
	// Path is the Compose file, relative to Config.Dir. Empty, or a directory,
	// means the first there of Compose's four usual names, with its override file.
	Path string

	// Content, unless it is empty, is checked as if it were saved at Path, and
	// with no override file.
	Content []byte

	// External also asks "docker compose config", once the check in process has
	// found no error.
	External bool
}

// ComposeResult is the answer of [Inspector.CheckCompose].
type ComposeResult struct {
	Invocation           // of the external check
	External   bool      // whether the external check gave a verdict
	Services   []string  // all that are declared, in any profile, sorted
	Findings   []Finding // errors first, then by position; at most 200
	Truncated  bool      // whether there were more findings
}

// LintCompose returns the faults in the text of one Compose file: errors first,
// then by position, at most 200. It reads no other file and knows no variable, and
// so reports no error that depends on one. [Inspector.CheckCompose] gives the verdict.
func LintCompose(content []byte) []Finding {
	c := &checker{ctx: context.Background()}
	f := &file{given: true}
	c.parse(f, content)
	c.lint([]*file{f})
	findings, _ := c.sorted()
	return findings
}

// CheckCompose gives the verdict of "docker compose config", from the library
// that Compose itself uses. An error among the findings makes it fail with
// [ErrInvalidCompose], or with [toolbelt.ErrOutsideRoot] or [toolbelt.ErrTooLarge]
// where the project could not be checked.
//
// A project that spans several files leaves copies of them, without any
// variable's value, in a private temporary folder while the call lasts.
func (in *Inspector) CheckCompose(ctx context.Context, req ComposeRequest) (ComposeResult, error) {
	if err := checkArgument("path", req.Path); err != nil {
		return ComposeResult{Invocation: notRun}, err
	}
	c, err := in.checkInProcess(ctx, req)
	if err != nil {
		return ComposeResult{Invocation: notRun}, err
	}
	command := in.configured(c.planExternal())
	result := ComposeResult{Invocation: Invocation{command.String(), -1}, Services: c.services}
	if req.External && len(c.errors) == 0 {
		result.Invocation, err = in.checkExternally(ctx, c, command)
		result.External = err == nil
	}
	result.Findings, result.Truncated = c.sorted()
	if err == nil {
		err = verdict(result.Findings)
	}
	return result, err
}

// checkInProcess returns as soon as ctx ends. compose-go ignores a context, so it
// runs aside, and stops when it next asks for a value or a file.
func (in *Inspector) checkInProcess(ctx context.Context, req ComposeRequest) (*checker, error) {
	limited, cancel := context.WithTimeout(ctx, in.cfg.Timeout)
	defer cancel()
	c := &checker{ctx: limited, dir: in.cfg.Dir, env: in.cfg.Env, content: slices.Clone(req.Content)}
	defer c.temp.remove()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if recover() != nil { // a parser's: the host could not recover from it here
				done <- fault.New(toolbelt.ErrFailed, "the Compose check crashed on this project; please report it")
			}
		}()
		done <- c.check(req.Path)
	}()
	select {
	case err := <-done:
		if limited.Err() == nil {
			return c, err
		}
	case <-limited.Done():
	}
	if err := fault.Context(ctx); err != nil {
		return nil, err
	}
	return nil, fault.New(toolbelt.ErrTimeout, "the Compose check did not finish in %v; check a smaller part of the project", in.cfg.Timeout)
}

func verdict(findings []Finding) error {
	var errs []Finding
	for _, f := range findings {
		switch {
		case f.Severity != SeverityError:
		case f.Rule == RuleOutsideRoot:
			return fault.New(toolbelt.ErrOutsideRoot, "%v", f)
		case f.Rule == RuleLimit:
			return fault.New(toolbelt.ErrTooLarge, "%v", f)
		default:
			errs = append(errs, f)
		}
	}
	if len(errs) == 0 {
		return nil
	}
	count := text.Count(len(errs), "error", "errors")
	if len(errs) == maxFindings {
		count = "at least " + count
	}
	return fault.New(ErrInvalidCompose, "the Compose project has %s to fix, starting at %v", count, errs[0])
}

// A checker is the state of one check, which has these steps:
//
//   - parse each file into nodes, within limits (compose_yaml.go, compose_dialect.go, compose_syntax.go, compose_node.go, compose_limits.go)
//   - give the nodes their variables' values (compose_variables.go, compose_envfile.go)
//   - follow include and extends inside the root (compose_project.go, compose_files.go)
//   - lint, for lines and complete lists (compose_schema.go, compose_rules.go, compose_ports.go)
//   - let compose-go judge cleaned copies (compose_copy.go, compose_load.go, compose_report.go)
//   - let the CLI judge the files themselves (compose_external.go)
type checker struct {
	ctx     context.Context
	root    *os.Root // nil for LintCompose, which has no files and no variables
	dir     string
	env     map[string]string
	content []byte
	temp    tempDir // for compose-go's copies

	findings
	budget
	main     []*file // the Compose file and its override
	files    []*file // every Compose file
	vars     *scope
	services []string

	including []string                // the paths of the files being read, outermost first
	included  map[includeKey]*project // so that a diamond of includes is read once
	bases     map[baseKey]family
	envFiles  map[string][]byte

	secrets       []*node // the nodes that hold a variable's value
	usesVariables bool    // whether the CLI's messages could quote one
	envUsesHost   bool    // whether an env file reads one of hostVariables
	unvetted      string  // why the CLI might open a file that this check has not seen
}

func (c *checker) check(path string) (err error) {
	if c.root, err = os.OpenRoot(c.dir); err != nil {
		return fault.New(toolbelt.ErrNotFound, "the root cannot be opened; check Config.Dir: %w", err)
	}
	defer func() { _ = c.root.Close() }() // it was only read
	if c.main, err = c.openMain(path); err != nil {
		return err
	}
	c.envFiles = map[string][]byte{}
	c.vars = c.projectVariables()
	c.lint(c.main)
	if len(c.errors) > 0 || !c.affordMerging() {
		return nil
	}
	return newCopies(c).judge()
}

func (c *checker) lint(files []*file) {
	c.included, c.bases = map[includeKey]*project{}, map[baseKey]family{}
	p := c.merge(files, c.vars)
	c.services = slices.Sorted(maps.Keys(p.services))
	if !c.stopped() {
		c.lintProject(p, files[0])
	}
}
