package gitflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
	"github.com/toolbelt/toolbelt/gitflow/internal/worktree"
)

// check makes the read-only checks that d needs, and makes d exact. It returns the
// commit at which the local branch stands, if there is one.
func (j *job) check(d *draft) (tip string) {
	if d.Action == ActionMerge {
		j.checkMerge(d)
		return ""
	}
	ref := headsPrefix + d.Branch
	// Through a symbolic ref, an innocent name reaches main.
	if target := j.LookUp("symbolic-ref", "--quiet", ref); target != "" {
		code := ErrInvalidBranch
		if j.cfg.protects(strings.TrimPrefix(target, headsPrefix)) {
			code = ErrProtectedBranch
		}
		j.Refuse(code, "%s is a symbolic ref to %s; name the real branch", quote(d.Branch), quote(target))
	}
	if d.rewrites() {
		j.guardAliases(d.Branch, j.localAliases())
	}
	tip = j.Refs(ref)[ref]
	// Git would fall back on a tag of that name.
	if tip == "" && d.Action != ActionCreate && d.Action != ActionSwitch {
		j.Refuse(toolbelt.ErrNotFound, "there is no local branch %s with commits; list the branches to see their names", quote(d.Branch))
	}
	// Where letter case does not count, a new MAIN hides a main that is only in packed-refs.
	if tip == "" && j.cfg.protects(d.Branch) {
		for twin := range j.Refs("--ignore-case", ref) {
			j.Refuse(ErrProtectedBranch, "%s could take the place of the protected %s; choose another name", quote(d.Branch), quote(strings.TrimPrefix(twin, headsPrefix)))
		}
	}
	switch d.Action {
	case ActionCreate:
		j.checkCreate(d)
	case ActionSwitch:
		j.checkSwitch(d, tip)
	case ActionRebase:
		j.checkRebase(d, tip)
	case ActionPublish:
		j.checkPublish(d)
	}
	return tip
}

// An alias is a symbolic ref among the branches, by short names.
type alias struct{ name, target string }

func (j *job) localAliases() (aliases []alias) {
	for _, line := range porcelain.Split(j.Read("for-each-ref", "--format=%(if)%(symref)%(then)%(refname) %(symref)%(end)", headsPrefix), "\n") {
		name, target, _ := strings.Cut(line, " ")
		aliases = append(aliases, newAlias(name, target))
	}
	return aliases
}

func newAlias(ref, target string) alias {
	return alias{strings.TrimPrefix(ref, headsPrefix), strings.TrimPrefix(target, headsPrefix)}
}

// guardAliases stops a rewrite of branch where a symbolic ref, in either direction,
// makes it one with a protected branch.
func (j *job) guardAliases(branch string, aliases []alias) {
	for _, a := range aliases {
		if strings.EqualFold(a.name, branch) && j.cfg.protects(a.target) || strings.EqualFold(a.target, branch) && j.cfg.protects(a.name) {
			j.Refuse(ErrProtectedBranch, "%s is a symbolic ref to %s, so this would rewrite a protected branch; work on another branch", quote(a.name), quote(a.target))
		}
	}
}

// qualify returns the full name of a start point, and what kind of thing it is.
// Left short, the name of a branch would mean a tag of that name.
func (j *job) qualify(name string) (full, kind string) {
	candidates := []string{headsPrefix + name, "refs/remotes/" + name, tagsPrefix + name}
	found := j.Refs(candidates...)
	for i, kind := range []string{"branch", "remote-tracking branch", "tag"} {
		if found[candidates[i]] != "" {
			return candidates[i], kind
		}
	}
	if porcelain.IsHash(strings.ToLower(name)) {
		if id := j.CommitID(name); id != "" {
			return id, "commit"
		}
	}
	j.Refuse(toolbelt.ErrNotFound, "%s is no branch, remote branch, tag or commit here; list the branches, or write a remote's as origin/NAME", quote(name))
	return "", ""
}

// enterIdle enters the work tree, and returns its changed files. A step begun in the
// middle of an operation would bury that operation's state.
func (j *job) enterIdle() []porcelain.Entry {
	j.EnterWorkTree()
	if op, _ := j.operation(); op != "" && op != OperationBisect {
		j.Refuse(ErrUnfinished, "the %s in progress comes first; continue or abort it with git_resolve", op)
	}
	entries := worktree.Status(j.Session)
	if paths := porcelain.Paths(porcelain.Conflicted(entries)); len(paths) > 0 {
		j.Refuse(ErrUnfinished, "conflicts remain in %s; resolve them with git_resolve first", quoteSome(paths))
	}
	return entries
}

func (j *job) checkCreate(d *draft) {
	j.enterIdle()
	base, _ := j.qualify(d.Base)
	d.operands[1] = base
	// In git 2.39, -C resets a branch under the feet of another work tree.
	if d.Force && j.CurrentBranch() != d.Branch {
		if slices.ContainsFunc(porcelain.Split(j.Read("worktree", "list", "--porcelain"), "\n"), func(line string) bool {
			return strings.EqualFold(line, "branch "+headsPrefix+d.Branch)
		}) {
			j.Refuse(ErrWouldLoseWork, "%s is checked out in another work tree; choose another name", quote(d.Branch))
		}
	}
	worktree.GuardUntracked(j.Session, worktree.Footprint{Written: worktree.CheckoutChanges(j.Session, base)})
}

func (j *job) checkSwitch(d *draft, tip string) {
	j.enterIdle()
	if tip != "" {
		worktree.GuardUntracked(j.Session, worktree.Footprint{Written: worktree.CheckoutChanges(j.Session, tip)})
		return
	}
	// Git makes the branch from a remote's branch of that name.
	var f worktree.Footprint
	remote := j.Refs("refs/remotes/**/" + d.Branch)
	for _, id := range remote {
		f.Written = append(f.Written, worktree.CheckoutChanges(j.Session, id)...)
	}
	if len(remote) == 0 {
		j.Refuse(toolbelt.ErrNotFound, "there is no branch %s, here or fetched from a remote; list the branches, or create it", quote(d.Branch))
	}
	worktree.GuardUntracked(j.Session, f)
}

func (j *job) checkMerge(d *draft) {
	entries := j.enterIdle()
	source, kind := j.qualify(d.Branch)
	current := j.CurrentBranch()
	d.into = cmp.Or(current, "the detached HEAD")
	message := "Merge " + kind + " '" + d.Branch + "'"
	if current != "" && current != j.cfg.DefaultBranch {
		message += " into " + current
	}
	d.options, d.operands = append(d.options, "-m", message), []string{source}

	settings := j.Settings(`^(branch\..*\.mergeoptions|pull\.twohead)$`)
	d.settings = append(d.settings, honestStrategy(settings)...)
	// mergeOptions can hold -s ours, which drops the other side, or --squash.
	key := "branch." + cmp.Or(current, "HEAD") + ".mergeoptions"
	options := strings.Fields(last(settings[key]))
	if len(options) > 0 {
		if strings.Contains(current, "=") {
			j.Refuse(ErrInvalidBranch, "the mergeOptions of %s cannot be overridden, since its name holds =; ask a person to merge", quote(current))
		}
		options = slices.DeleteFunc(options, func(option string) bool { return !slices.Contains(harmlessMergeOptions, option) })
		d.settings = append(d.settings, key+"="+strings.Join(options, " "))
	}

	var f worktree.Footprint
	var bases []string
	head := j.CommitID("HEAD")
	if head == "" {
		f.Written = worktree.CheckoutChanges(j.Session, source)
	} else {
		bases = porcelain.Split(j.LookUp("merge-base", "--all", head, source), "\n") // with none, git refuses
	}
	if slices.Contains(bases, j.CommitID(source)) {
		return // already merged, so git does nothing
	}
	for _, base := range bases {
		f.Written = append(f.Written, worktree.Changes(j.Session, base, source)...)
		f.Ours = append(f.Ours, worktree.Changes(j.Session, base, head)...)
	}
	// A tag, --no-ff and merge.ff can each make a true merge of a fast-forward.
	fastForward := slices.Contains(bases, head) && kind != "tag" && !slices.Contains(options, "--no-ff") &&
		j.Output(j.ReadCommand("config", "--type=bool", "merge.ff"), 1, 128) != "false\n" // "only" is no bool
	if fastForward {
		d.options = append(d.options, "--ff-only")
	}
	f.Missing = porcelain.MissingPaths(entries)
	j.guardEdits(entries, f, fastForward)
	worktree.GuardUntracked(j.Session, f)
}

// guardEdits refuses a merge that edits are in the way of. Git would refuse it too, but
// a true merge only after a hard reset, from which it puts back no more than a stash
// can hold. Anything staged is in a true merge's way.
func (j *job) guardEdits(entries []porcelain.Entry, f worktree.Footprint, fastForward bool) {
	touched := map[string]bool{}
	for _, c := range f.Written {
		touched[c.OldPath], touched[c.Path] = true, true
	}
	for _, c := range f.Ours {
		touched[c.Path] = touched[c.Path] || touched[c.OldPath]
	}
	if edited := porcelain.Paths(slices.DeleteFunc(entries, func(e porcelain.Entry) bool {
		return (fastForward || !e.Staged()) && (!touched[e.Path] || e.DiskMode == porcelain.ModeSubmodule)
	})); len(edited) > 0 {
		j.Refuse(ErrWouldLoseWork, "uncommitted changes to %s are in the way of the merge; have them committed or stashed first", quoteSome(edited))
	}
	if fastForward {
		return
	}
	if hidden := porcelain.Paths(worktree.HiddenEdits(j.Session)); len(hidden) > 0 {
		j.Refuse(ErrWouldLoseWork, "a merge can discard the edits to %s, which assume-unchanged hides; have that flag cleared first", quoteSome(hidden))
	}
}

var harmlessMergeOptions = []string{"--ff", "--no-ff", "--ff-only", "--log", "--no-log", "--signoff", "-S", "--gpg-sign", "--verify-signatures"}

// honestStrategy overrides a pull.twohead such as ours, with which a merge or rebase
// drops one side and exits 0.
func honestStrategy(settings map[string][]string) []string {
	if slices.ContainsFunc(settings["pull.twohead"], func(s string) bool { return s != "ort" && s != "recursive" }) {
		return []string{"pull.twohead=recursive"}
	}
	return nil
}

func (j *job) checkRebase(d *draft, tip string) {
	j.enterIdle()
	base, _ := j.qualify(d.Base)
	d.operands[0] = base
	// A rebase takes the first pull.twohead, so only its own option overrides that.
	if honestStrategy(j.Settings(`^pull\.twohead$`)) != nil {
		d.options = append(d.options, "--strategy=recursive")
	}
	replayed := worktree.CommitChanges(j.Session, j.Read("rev-list", base+".."+tip, "--"))
	worktree.GuardUntracked(j.Session, worktree.Footprint{
		Written: slices.Concat(worktree.CheckoutChanges(j.Session, base), worktree.CheckoutChanges(j.Session, tip), replayed),
		Ours:    worktree.Changes(j.Session, tip, base),
	})
}

func (j *job) checkPublish(d *draft) {
	settings := j.Settings(`^(remote\..*\.(url|pushurl|fetch)|remotes\..*|push\.recursesubmodules)$`)
	key := "remote." + d.Remote + "."
	// Git takes any other word for a path, a URL or a group.
	if settings[key+"url"] == nil && settings[key+"pushurl"] == nil || settings["remotes."+strings.ToLower(d.Remote)] != nil {
		j.Refuse(ErrInvalidRemote, "%s is not one configured remote; give a name that git remote lists", quote(d.Remote))
	}
	// A push also moves the local ref that the branch is fetched into.
	for _, refspec := range settings[key+"fetch"] {
		tracking := fetchedInto(refspec, headsPrefix+d.Branch)
		if tracking != "" && (!strings.HasPrefix(tracking, "refs/remotes/") || j.LookUp("symbolic-ref", "--quiet", tracking) != "") {
			j.Refuse(ErrInvalidRemote, "a push to %s would also move %s, which is no plain remote-tracking ref; have its fetch refspec mended", quote(d.Remote), quote(tracking))
		}
	}
	// Submodules are never pushed, but an owner who wants them on the remote first gets git's check.
	if slices.Contains([]string{"check", "on-demand"}, last(settings["push.recursesubmodules"])) {
		d.options[slices.Index(d.options, "--recurse-submodules=no")] = "--recurse-submodules=check"
	}
	if d.Force {
		j.guardAliases(d.Branch, j.remoteAliases(d.Remote))
	}
}

// fetchedInto returns the local ref to which refspec maps ref, or "".
func fetchedInto(refspec, ref string) string {
	source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
	if !matchStars(source, ref) {
		return ""
	}
	prefix, suffix, _ := strings.Cut(source, "*")
	return strings.Replace(destination, "*", ref[len(prefix):len(ref)-len(suffix)], 1)
}

// remoteAliases returns the symbolic refs that the remote discloses. One that cannot
// be read (128) may still take a push.
func (j *job) remoteAliases(remote string) (aliases []alias) {
	for _, line := range porcelain.Split(j.Output(j.ReadCommand("-c", "protocol.version=2", "ls-remote", "--symref", "--heads", remote), 128), "\n") {
		if link, ok := strings.CutPrefix(line, "ref: "); ok {
			target, name, _ := strings.Cut(link, "\t")
			aliases = append(aliases, newAlias(name, target))
		}
	}
	return aliases
}
