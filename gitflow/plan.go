package gitflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// An Action is a kind of branch work.
type Action string

// The actions of a [BranchRequest].
const (
	ActionList    Action = "list"    // list the local branches
	ActionCurrent Action = "current" // name the current branch
	ActionCreate  Action = "create"  // create Branch at Base and switch to it
	ActionSwitch  Action = "switch"  // switch to Branch
	ActionMerge   Action = "merge"   // merge Branch into the current branch
	ActionRebase  Action = "rebase"  // rebase Branch onto Base
	ActionDelete  Action = "delete"  // delete the local Branch
	ActionPublish Action = "publish" // push Branch to the same name on Remote
)

var actions = []Action{ActionList, ActionCurrent, ActionCreate, ActionSwitch, ActionMerge, ActionRebase, ActionDelete, ActionPublish}

// A BranchRequest asks for one piece of branch work. Base, and the Branch of a
// merge, may also be a remote branch, a tag or a commit id.
type BranchRequest struct {
	Action Action `json:"action" jsonschema:"create also switches; merge merges branch into the current one"`
	Branch string `json:"branch" jsonschema:"Short name; for list an optional glob"`
	Base   string `json:"base" jsonschema:"Start of a create or upstream of a rebase: branch, remote branch, tag or commit id. Empty: the default branch"`
	Remote string `json:"remote" jsonschema:"Remote name for publish. Default origin"`
	Force  bool   `json:"force" jsonschema:"Lets create reset a branch, delete drop an unmerged one, publish push with a lease. Default false"`
	Run    bool   `json:"run" jsonschema:"Run the plan. Default false: only show it"`
}

// A Plan is the command that carries out a [BranchRequest].
type Plan struct {
	Action  Action   `json:"action"`
	Argv    []string `json:"argv"`    // empty where the request is refused
	Command string   `json:"command"` // Argv, quoted for a POSIX shell
	Notes   []string `json:"notes"`
}

// PlanBranch validates req and returns its command. It runs nothing, and of cfg
// reads only GitPath, DefaultBranch, ProtectedBranches and BranchPrefixes.
//
// Some hazards show only in the repository. The plan's notes name the checks for
// them, which [Repo.Branch] makes and a caller who runs Argv itself goes without.
func PlanBranch(req BranchRequest, cfg Config) (Plan, error) {
	cfg, err := cfg.withPolicy()
	if err != nil {
		return Plan{Action: req.Action}, err
	}
	d, err := newDraft(req, cfg)
	if err != nil {
		return Plan{Action: req.Action}, err
	}
	return d.unchecked(cfg), nil
}

// A draft is a plan in parts, which the checks of a run make more exact.
type draft struct {
	BranchRequest          // with its defaults filled in
	settings      []string // key=value, for git -c
	options       []string // the subcommand and its options
	operands      []string
	notes         []string
	checks        string // what a run looks at first
	into          string // what a merge goes into, once checked
}

func newDraft(req BranchRequest, cfg Config) (*draft, error) {
	d := &draft{BranchRequest: req}
	d.Base, d.Remote = cmp.Or(req.Base, cfg.DefaultBranch), cmp.Or(req.Remote, "origin")
	if err := d.validate(cfg); err != nil {
		return nil, err
	}
	forced := func(plain, force string) string {
		if d.Force {
			return force
		}
		return plain
	}
	const inTheWay = "that no untracked or ignored file is in the way"
	// submodule.recurse would overwrite files in submodules, which no check sees.
	const noRecursion = "submodule.recurse=false"
	d.operands = []string{d.Branch}
	switch d.Action {
	case ActionList:
		d.options = []string{"branch", "--list", "--no-color", "--no-column", "--format=" + listFormat}
		d.operands = []string{cmp.Or(d.Branch, "*")}
	case ActionCurrent:
		d.options, d.operands = []string{"branch", "--show-current"}, nil
	case ActionCreate:
		// Without --no-track, a branch made from origin/main pulls from and pushes to main.
		d.settings, d.options = []string{noRecursion}, []string{"switch", "--no-track", "--no-overwrite-ignore", forced("-c", "-C")}
		d.operands = append(d.operands, d.Base)
		d.checks = "which ref base names, that the branch is no symbolic ref or other work tree's, and " + inTheWay
		if len(cfg.BranchPrefixes) > 0 && !slices.ContainsFunc(cfg.BranchPrefixes, func(p string) bool { return strings.HasPrefix(d.Branch, p) }) {
			d.notes = append(d.notes, "Branch names here usually start with a prefix: "+text.Join(cfg.BranchPrefixes))
		}
	case ActionSwitch:
		d.settings, d.options = []string{noRecursion}, []string{"switch", "--no-overwrite-ignore"}
		d.checks = "that the branch is no symbolic ref, and " + inTheWay
	case ActionMerge:
		// An autostash that does not apply again exits 0 with the edits left in a stash.
		d.settings, d.options = []string{noRecursion}, []string{"merge", "--no-edit", "--no-autostash", "--no-overwrite-ignore"}
		d.checks = "which ref the name means, that no setting drops a side, and " + inTheWay
	case ActionRebase:
		// rebase.updateRefs rewrites every branch on the way, develop included.
		d.settings, d.options = []string{noRecursion, "rebase.updateRefs=false"}, []string{"rebase", "--no-autostash", "--no-fork-point"}
		d.operands = []string{d.Base, d.Branch} // a full ref for the branch would detach HEAD
		d.checks = "which ref base names, that the branch is no symbolic ref, and " + inTheWay
	case ActionDelete:
		d.options = []string{"branch", forced("-d", "-D")}
		d.checks = "that the branch is no symbolic ref, nor the target of a protected one"
	case ActionPublish:
		// A mirror remote deletes and rewrites every ref, and --no-mirror does not stop it.
		d.settings = []string{"remote." + d.Remote + ".mirror=false"}
		d.options = []string{"push", "--set-upstream", "--no-follow-tags", "--recurse-submodules=no"}
		if d.Force { // a lease alone is renewed by any background fetch
			d.options = append(d.options, "--force-with-lease", "--force-if-includes")
		}
		// With one side only, push.default or remote.*.push can send a feature to main.
		d.operands = []string{d.Remote, headsPrefix + d.Branch + ":" + headsPrefix + d.Branch}
		d.checks = "that the remote is a configured name that fetches into refs/remotes, and that the branch is no symbolic ref"
	}
	if d.Action == ActionMerge && req.Base != "" {
		d.notes = append(d.notes, "base is ignored: a merge goes into the current branch.")
	}
	if d.Force && (d.Action == ActionSwitch || d.Action == ActionMerge || d.Action == ActionRebase) {
		d.notes = append(d.notes, "force is ignored: it never discards edits.")
	}
	return d, nil
}

func (d *draft) validate(cfg Config) error {
	switch {
	case !slices.Contains(actions, d.Action):
		return invalid("action must be one of %s", text.Join(actions))
	case d.Action == ActionList && (!isWord(d.Branch) || strings.Contains(d.Branch, ":")):
		return fault.New(ErrInvalidBranch, "%s is not a glob of branch names; give one such as feature/*, or none", quote(d.Branch))
	case d.onlyReads():
		return nil
	}
	if err := checkName("branch", d.Branch); err != nil {
		return err
	}
	if d.rewrites() && cfg.protects(d.Branch) {
		return fault.New(ErrProtectedBranch, "%s is protected, so it is never deleted, rebased, reset or force-pushed; work on another branch and merge that", quote(d.Branch))
	}
	switch d.Action {
	case ActionCreate, ActionRebase:
		return checkName("base", d.Base)
	case ActionPublish:
		// An = would end the key of the setting that turns mirroring off.
		if brokenRule(d.Remote) != "" || !isWord(d.Remote) || strings.Contains(d.Remote, "=") {
			return fault.New(ErrInvalidRemote, "%s is not a remote's name; give a configured one, such as origin, not a path or URL", quote(d.Remote))
		}
	}
	return nil
}

func (d *draft) onlyReads() bool { return d.Action == ActionList || d.Action == ActionCurrent }

// rewrites reports whether Branch can lose commits.
func (d *draft) rewrites() bool {
	return d.Action == ActionDelete || d.Action == ActionRebase || d.Force && (d.Action == ActionCreate || d.Action == ActionPublish)
}

// args returns what follows the program in the argv.
func (d *draft) args() []string {
	var args []string
	for _, setting := range d.settings {
		args = append(args, "-c", setting)
	}
	return slices.Concat(args, d.options, d.operands)
}

func (d *draft) plan(cfg Config) Plan {
	c := toolbelt.Command{Argv: append([]string{cfg.GitPath}, d.args()...)}
	return Plan{Action: d.Action, Argv: c.Argv, Command: c.String(), Notes: d.notes}
}

// unchecked is the plan as it stands before a run.
func (d *draft) unchecked(cfg Config) Plan {
	p := d.plan(cfg)
	if d.checks != "" {
		p.Notes = append(slices.Clip(p.Notes), "Checks still to come, which only a run makes: "+d.checks+".")
	}
	return p
}
