package dotenv

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

// A SwitchRequest names the profile to make current.
type SwitchRequest struct {
	// Profile is the suffix of a file beside .env: "prod" for .env.prod.
	Profile string `json:"profile" jsonschema:"The suffix of the file to switch to: prod for .env.prod."`

	// SaveAs is a new profile to keep the present .env in. Empty means none.
	SaveAs string `json:"saveAs,omitzero" jsonschema:"A new profile to keep the present .env in first. Default: none."`

	// Run carries the switch out. False only plans it.
	Run bool `json:"run,omitzero" jsonschema:"true switches. Default false: only plan."`
}

// A SwitchResult says what a switch does to .env, by key and without any value.
type SwitchResult struct {
	// Added, Removed and Changed are sorted.
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`

	// Switched means that .env now is the profile.
	Switched bool `json:"switched"`

	// Warnings tells of a saved profile that git may not ignore, and of what the
	// three lists cannot show.
	Warnings []Note `json:"warnings"`
}

// templateProfiles are by custom committed, so a secret saved in one is published.
var templateProfiles = []string{"example", "sample", "template", "dist", "defaults"}

// SwitchProfile makes .env a copy of a profile or, if .env is a symlink, points
// it at the profile.
//
// Unless SaveAs is set, it refuses with [ErrUnsavedChanges] to replace a .env of
// which no profile is a copy, comments included: one may hold a secret too. A byte
// order mark, CRLF and final line breaks make no difference. A plan fails
// wherever the run would, and the report comes with that error.
func (w *Workspace) SwitchProfile(ctx context.Context, req SwitchRequest) (SwitchResult, error) {
	name, err := w.profileName("profile", req.Profile)
	if err != nil {
		return SwitchResult{}, err
	}
	current, err := w.files.Load(ctx, envFile)
	if err != nil {
		return SwitchResult{}, err
	}
	profile, err := w.loadProfile(ctx, name)
	if err != nil {
		return SwitchResult{}, err
	}
	report, err := w.planSwitch(current, profile)
	if err != nil {
		return report, err
	}
	if req.SaveAs != "" && current.Exists {
		if err = w.saveProfile(ctx, req, current); err == nil {
			report.warn("git may not ignore " + profilePrefix + req.SaveAs + ", which keeps the values of .env; check .gitignore before a commit")
		}
	} else {
		err = w.checkSaved(ctx, current)
	}
	if err != nil || !req.Run {
		return report, err
	}
	err = w.activate(ctx, name, current, profile)
	report.Switched = err == nil
	return report, err
}

func (r *SwitchResult) warn(message string) { r.Warnings = append(r.Warnings, Note{Message: message}) }

func (w *Workspace) profileName(argument, profile string) (string, error) {
	switch {
	case profile == "":
		return "", fault.New(toolbelt.ErrInvalidArguments, "%s is empty; give the suffix of a .env.* file, such as prod for .env.prod", argument)
	case strings.ContainsAny(profile, `/\`):
		return "", fault.New(toolbelt.ErrOutsideRoot, "%s is a path; give only the suffix of a file beside .env, such as prod for .env.prod", argument)
	case strings.HasPrefix(profile, profilePrefix):
		return "", fault.New(toolbelt.ErrInvalidArguments, "%s is a file name; give only its suffix, such as prod for .env.prod", argument)
	}
	return w.fileName(profilePrefix + profile)
}

func (w *Workspace) loadProfile(ctx context.Context, name string) (File, error) {
	file, err := w.files.Load(ctx, name)
	if err != nil || file.Exists {
		return file, err
	}
	profiles, err := w.profiles(ctx, ".")
	if err != nil {
		return file, err
	}
	return file, fault.New(toolbelt.ErrNotFound, "there is no file %s; the profiles are: %s", text.Quote(name), cmp.Or(text.Join(profiles), "none"))
}

func (w *Workspace) planSwitch(current, profile File) (report SwitchResult, err error) {
	from, err := w.parseFile(current)
	if err != nil {
		return report, err
	}
	to, err := w.parseFile(profile)
	if err != nil {
		return report, err
	}
	diff, shown := Diff(from, to), to.names()
	for _, change := range diff.Changed {
		report.Changed = append(report.Changed, change.Key)
	}
	report.Added, report.Removed, report.Changed = shown.filter(diff.Added), from.names().filter(diff.Removed), shown.filter(report.Changed)

	if n := len(diff.Added) + len(diff.Removed) + len(diff.Changed) - len(report.Added) - len(report.Removed) - len(report.Changed); n > 0 {
		report.warn("the lists leave out " + text.Count(n, "key", "keys") + " whose line may be a piece of a secret")
	}
	if to.flaws > 0 {
		report.warn("the profile has " + text.Count(to.flaws, "unreadable line", "unreadable lines"))
	}
	if isUTF16(profile.Data) {
		report.warn("in the profile, " + utf16Message)
	}
	return report, nil
}

// checkSaved fails unless current can be replaced with nothing lost.
func (w *Workspace) checkSaved(ctx context.Context, current File) error {
	held := content(current)
	if len(held) == 0 {
		return nil
	}
	profiles, err := w.profiles(ctx, ".")
	if err != nil {
		return err
	}
	for _, profile := range profiles {
		// A profile that cannot be loaded is no copy. Nor is a link to .env itself.
		file, err := w.files.Load(ctx, profilePrefix+profile)
		if err == nil && file.Link != envFile && bytes.Equal(content(file), held) {
			return nil
		}
	}
	return cmp.Or(fault.Context(ctx), fault.New(ErrUnsavedChanges, ".env matches no profile, so a switch would lose what it holds; give saveAs, a new profile to keep it in"))
}

// content returns a file's text, less what an editor changes just by saving it.
func content(file File) []byte {
	data := bytes.ReplaceAll(bytes.TrimPrefix(file.Data, []byte(bom)), []byte("\r\n"), []byte("\n"))
	return bytes.TrimRight(data, "\n")
}

// saveProfile keeps current as the profile SaveAs or, for a plan, checks that it could.
func (w *Workspace) saveProfile(ctx context.Context, req SwitchRequest, current File) error {
	name, err := w.profileName("saveAs", req.SaveAs)
	if err != nil {
		return err
	}
	if slices.Contains(templateProfiles, strings.ToLower(req.SaveAs)) {
		return fault.New(toolbelt.ErrInvalidArguments, "%s is usually committed, and must not hold secrets; give saveAs another name", name)
	}
	create := func(file File) ([]byte, error) {
		if file.Exists || file.Link != "" {
			return nil, fault.New(ErrProfileExists, "%s already exists and is not replaced; give saveAs a new name", text.Quote(name))
		}
		return current.Data, nil
	}
	if req.Run {
		return w.files.Update(ctx, name, create)
	}
	file, err := w.files.Load(ctx, name)
	if err == nil {
		_, err = create(file)
	}
	return err
}

func (w *Workspace) activate(ctx context.Context, name string, current, profile File) error {
	switch {
	case current.Link == cmp.Or(profile.Link, name): // if the profile leads through .env, a new link would loop
		return nil
	case current.Link != "": // a write through the link would destroy the profile behind it
		return w.files.Relink(ctx, envFile, name)
	}
	// Another writer may have come since the plan, so look again under the lock.
	return w.files.Update(ctx, envFile, func(now File) ([]byte, error) {
		if now.Link != "" {
			return nil, fault.New(toolbelt.ErrFailed, ".env has just become a symlink; call again")
		}
		if err := w.checkSaved(ctx, now); err != nil {
			return nil, err
		}
		profile, err := w.loadProfile(ctx, name)
		return profile.Data, err
	})
}
