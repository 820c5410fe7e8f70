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
	ActionList       Action = "list"        // list the local branches, or with a glob such as origin/*, a remote's
	ActionCurrent    Action = "current"     // name the current branch
	ActionCreate     Action = "create"      // create Branch at Base and switch to it
	ActionSwitch     Action = "switch"      // switch to Branch
	ActionMerge      Action = "merge"       // merge Branch into the current branch
	ActionRebase     Action = "rebase"      // rebase Branch onto Base
	ActionDelete     Action = "delete"      // delete the local Branch
	ActionPublish    Action = "publish"     // push Branch to the same name on Remote
	ActionFetch      Action = "fetch"       // fetch Branch, or all branches, from Remote
	ActionCherryPick Action = "cherry-pick" // copy the commit that Branch names to the current branch
	ActionRevert     Action = "revert"      // undo the commit that Branch names with a new one
)

var actions = []Action{
	ActionList, ActionCurrent, ActionCreate, ActionSwitch, ActionMerge, ActionRebase, ActionDelete, ActionPublish,
	ActionFetch, ActionCherryPick, ActionRevert,
}

// A BranchRequest asks for one piece of branch work. Base, and the Branch of a merge,
// may also be a remote branch, a tag or a commit id. So may the Branch of a cherry-pick
// or revert, which can also be HEAD, and can end in a step back such as ~2.
type BranchRequest struct {
	Action Action `json:"action" jsonschema:"create also switches; merge, cherry-pick and revert apply branch to the current one"`
	Branch string `json:"branch" jsonschema:"Short name. cherry-pick, revert: a commit. list: optional glob, such as origin/*. fetch: empty for all"`
	Base   string `json:"base" jsonschema:"For create, rebase: branch, origin/NAME, tag or commit id. Empty: the default branch"`
	Remote string `json:"remote" jsonschema:"Empty: origin"`
	Force  bool   `json:"force" jsonschema:"Lets create reset a branch, delete drop an unmerged one, publish push with a lease"`
	Run    bool   `json:"run" jsonschema:"false only shows the command"`
}

// A Plan is the command that carries out a [BranchRequest].
type Plan struct {
	Action  Action   `json:"action"`
	Argv    []string `json:"argv"`    // empty where the request is refused
	Command string   `json:"command"` // Argv, quoted for a POSIX shell
	Notes   []string `json:"notes"`
}

// PlanBranch validates req and returns its command. It runs nothing, and of cfg reads
// only GitPath, DefaultBranch, ProtectedBranches, LockProtected and BranchPrefixes.
//
// Some hazards show only in the repository. The plan's notes name the checks for
// them, which [Repo.Branch] makes and a caller who runs Argv itself goes without.
func PlanBranch(req BranchRequest, cfg Config) (Plan, error) {
	cfg, err := cfg.withPolicy()
	if err != nil {
		return Plan{Action: req.Action}, err
	}
	err = req.validate(cfg)
	if err != nil {
		return Plan{Action: req.Action}, err
	}
	return uncheckedPlan(req, cfg), nil
}

func (req BranchRequest) validate(cfg Config) error {
	switch req.Action {
	case ActionCurrent:
		return nil
	case ActionList:
		if !isWord(req.Branch) || strings.Contains(req.Branch, ":") {
			return fault.New(ErrInvalidBranch,
				"%s is not a glob of branch names; give one such as feature/*, or none", quote(req.Branch))
		}
		return nil
	case ActionMerge:
		return checkStartName("branch", req.Branch)
	case ActionSwitch, ActionDelete:
		return req.validateBranch(cfg)
	case ActionCreate, ActionRebase:
		return cmp.Or(req.validateBranch(cfg), checkStartName("base", cmp.Or(req.Base, usualTrunk)))
	case ActionPublish:
		return cmp.Or(req.validateBranch(cfg), checkRemoteName(req.remote()))
	case ActionFetch:
		if req.Branch == "" {
			return checkRemoteName(req.remote())
		}
		return cmp.Or(req.validateBranch(cfg), checkRemoteName(req.remote()))
	case ActionCherryPick, ActionRevert:
		return checkCommitName(req.Branch)
	}
	return invalid("action must be one of %s", text.Join(actions))
}

func (req BranchRequest) validateBranch(cfg Config) error {
	err := checkName("branch", req.Branch)
	switch {
	case err != nil:
		return err
	case req.rewrites() && cfg.protects(req.Branch):
		return errRewritesProtected(req.Branch)
	case req.Action == ActionPublish && cfg.LockProtected && cfg.protects(req.Branch):
		return errLockedBranch(req.Branch)
	}
	return nil
}

func (req BranchRequest) remote() string { return cmp.Or(req.Remote, "origin") }

// rewrites reports whether Branch can lose commits.
func (req BranchRequest) rewrites() bool {
	switch req.Action {
	case ActionDelete, ActionRebase:
		return true
	case ActionCreate, ActionPublish:
		return req.Force
	}
	return false
}

// A draft is a plan in parts, which the checks of a run make more exact.
type draft struct {
	settings []string // key=value, for git -c
	options  []string // the subcommand and its options
	operands []string
	notes    []string
	checks   string // what a run looks at first
}

const (
	// noRecursion keeps git from overwriting files in submodules, which no check sees.
	noRecursion = "submodule.recurse=false"

	nothingInTheWay = "that no untracked or ignored file is in the way"
)

// newDraft returns the command for a valid request.
func newDraft(req BranchRequest, cfg Config) *draft {
	var d *draft
	base := cmp.Or(req.Base, cfg.DefaultBranch, usualTrunk)
	switch req.Action {
	case ActionList:
		d = draftList(req)
	case ActionCurrent:
		d = &draft{options: []string{"branch", "--show-current"}}
	case ActionCreate:
		d = draftCreate(req, base, cfg)
	case ActionSwitch:
		d = draftSwitch(req)
	case ActionMerge:
		d = draftMerge(req)
	case ActionRebase:
		d = draftRebase(req, base)
	case ActionDelete:
		d = draftDelete(req)
	case ActionPublish:
		d = draftPublish(req)
	case ActionFetch:
		d = draftFetch(req)
	default:
		d = draftPick(req)
	}

	intoCurrent := slices.Contains([]Action{ActionMerge, ActionCherryPick, ActionRevert}, req.Action)
	if intoCurrent && req.Base != "" {
		d.notes = append(d.notes, "base is ignored: a "+string(req.Action)+" goes into the current branch.")
	}
	if req.Force && (intoCurrent || req.Action == ActionSwitch || req.Action == ActionRebase) {
		d.notes = append(d.notes, "force is ignored: it never discards edits.")
	}
	return d
}

// args returns what follows the program in the argv.
func (d *draft) args() []string {
	var args []string
	for _, setting := range d.settings {
		args = append(args, "-c", setting)
	}
	return slices.Concat(args, d.options, d.operands)
}

// settingsOfOption holds the options whose whole effect is to override these settings.
var settingsOfOption = map[string][]string{
	"--no-track":       {"branch.autoSetupMerge=false"},
	"--no-stat":        {"merge.stat=false"},
	"--no-autostash":   {"merge.autoStash=false", "rebase.autoStash=false"},
	"--merge":          {"rebase.backend=merge"},
	"--no-fork-point":  {"rebase.forkPoint=false"},
	"--no-follow-tags": {"push.followTags=false"},
	noSubmodulePush:    {"push.recurseSubmodules=no"},
}

// forRun is args with all that can be a setting taken out, to go into the environment.
// In the argv, which a result gives twice, the guards would be half of what a model reads.
func (d *draft) forRun() (args, settings []string) {
	settings = slices.Clone(d.settings)
	for _, option := range d.options {
		if same, ok := settingsOfOption[option]; ok {
			settings = append(settings, same...)
		} else {
			args = append(args, option)
		}
	}
	return append(args, d.operands...), settings
}

func newPlan(action Action, cfg Config, args, notes []string) Plan {
	c := toolbelt.Command{Argv: append([]string{cfg.GitPath}, args...)}
	return Plan{Action: action, Argv: c.Argv, Command: c.String(), Notes: notes}
}

// uncheckedPlan is the plan as it stands before a run.
func uncheckedPlan(req BranchRequest, cfg Config) Plan {
	d := newDraft(req, cfg)
	if d.checks != "" {
		d.notes = append(d.notes, "Checks still to come, which only a run makes: "+d.checks+".")
	}
	return newPlan(req.Action, cfg, d.args(), d.notes)
}
