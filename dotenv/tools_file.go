package dotenv

import (
	"cmp"
	"context"
	"path"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

// In each tool below, the list of the last CutList is the first to be cut.

type pathArgs struct {
	Path string `json:"path,omitzero" jsonschema:"Named .env, .env.*, *.env or like env.example. Default .env."`
}

func (a pathArgs) name() string { return cmp.Or(a.Path, defaultName) }

type checkPayload struct {
	CheckResult
	Truncated bool `json:"truncated,omitzero"`
}

func (w *Workspace) fileCheckTool() toolbelt.Tool {
	type args struct {
		pathArgs
		Example string  `json:"example,omitzero" jsonschema:"The path of a file to compare with, as web/.env.example."`
		Checks  []Check `json:"checks,omitzero" jsonschema:"Tests of values, with $NAME expanded. Skipped for a key that is not set."`
	}
	spec := jsontool.Spec[checkPayload]{
		Name: "env_file_check",
		Description: "Lists a real .env file's or template's keys, those unfilled, undefined references, unreadable " +
			"lines, portability findings and the profiles beside it. With example: missing and extra keys, and " +
			"secrets that are still the example's. Use it instead of reading the file: it shows only values that " +
			"the host allows, and changes nothing.",
		ReadOnly: true,
		Enums:    enums,
		Schemas:  fileCheckSchemas(),
		Budget:   w.budget,
	}
	return jsontool.New(spec, func(ctx context.Context, in args) jsontool.Reply[checkPayload] {
		req := CheckRequest{Path: in.Path, Example: in.Example, Checks: in.Checks}
		result, clauses, err := w.checkFile(ctx, req, maxNotes)
		return cutCheck(reply(checkPayload{CheckResult: result}, err, "%s is %s: %s%s",
			in.name(), verdict(result.Valid, "valid"), countKeys(len(result.Keys)), clauses))
	})
}

func cutCheck(r jsontool.Reply[checkPayload]) jsontool.Reply[checkPayload] {
	type payload = checkPayload
	r = jsontool.CutList(r, "errors", "give fewer checks", func(p *payload) *[]Note { return &p.Errors })
	r = jsontool.CutList(r, "sameAsExample", "", func(p *payload) *[]string { return &p.SameAsExample })
	r = jsontool.CutList(r, "missing", "", func(p *payload) *[]string { return &p.Missing })
	r = jsontool.CutList(r, "invalid", "", func(p *payload) *[]Note { return &p.Invalid })
	r = jsontool.CutList(r, "undefined", "", func(p *payload) *[]string { return &p.Undefined })
	r = jsontool.CutList(r, "profiles", "", func(p *payload) *[]string { return &p.Profiles })
	r = jsontool.CutList(r, "extra", "", func(p *payload) *[]string { return &p.Extra })
	r = jsontool.CutList(r, "unfilled", "", func(p *payload) *[]string { return &p.Unfilled })
	r = jsontool.CutList(r, "shown", "", func(p *payload) *[]Var { return &p.Shown })
	r = jsontool.CutList(r, "keys", "checks still reach all", func(p *payload) *[]KeyInfo { return &p.Keys })
	r = jsontool.CutList(r, "withheld", "", func(p *payload) *[]Note { return &p.Withheld })
	return jsontool.CutList(r, "findings", "", func(p *payload) *[]Finding { return &p.Findings })
}

type fileEditArgs struct {
	pathArgs
	From     string   `json:"from,omitzero" jsonschema:"The path of a template or profile, as web/.env.example. A missing file becomes its copy; an existing one gains the keys it lacks."`
	Generate []Secret `json:"generate,omitzero" jsonschema:"Random secrets for keys that are missing, empty, placeholders or the same as a template's. Others are kept."`
	Rotate   bool     `json:"rotate,omitzero" jsonschema:"Lets generate replace real values."`
	editArgs
	Undo bool `json:"undo,omitzero" jsonschema:"Alone with path: takes back the last edit or switch. Repeat to go further back. A restart of the host forgets them."`
}

type editPayload struct {
	EditResult
	Truncated bool `json:"truncated,omitzero"`
}

func (w *Workspace) fileEditTool() toolbelt.Tool {
	spec := jsontool.Spec[editPayload]{
		Name: fileEditToolName,
		Description: "Creates or edits a real .env file in one write: from, generate, set, unset, in that order. " +
			"Other lines stay byte for byte, no value is shown, and a template takes no secret. " +
			"Never invent a secret: generate it. unfilled and sameAsExample list the keys left to fill.",
		Destructive: true,
		Enums:       enums,
		Schemas:     schemas,
		Budget:      w.budget,
	}
	return jsontool.New(spec, func(ctx context.Context, in fileEditArgs) jsontool.Reply[editPayload] {
		req, err := in.request()
		if err != nil {
			return jsontool.Reply[editPayload]{Err: err}
		}
		req.From = in.From
		req.Generate = in.Generate
		req.Rotate = in.Rotate
		if in.Undo {
			return cutEdit(w.undoReply(ctx, in.name(), req))
		}
		e, err := w.editFile(ctx, in.Path, req, maxNotes)
		return cutEdit(reply(editPayload{EditResult: e.EditResult}, err, "%s: %s", in.name(), e.summary()))
	})
}

func (w *Workspace) undoReply(ctx context.Context, name string, req EditRequest) jsontool.Reply[editPayload] {
	if req.From != "" || req.Rotate || len(req.Generate)+len(req.Set)+len(req.Unset) > 0 {
		err := errInvalid("nothing was changed: undo takes only path; make other changes in a call of their own")
		return jsontool.Reply[editPayload]{Err: err}
	}
	result, err := w.UndoFile(ctx, name)
	return reply(editPayload{EditResult: result}, err, "undid the last change of %s: %s",
		name, edited{EditResult: result}.summary())
}

func cutEdit(r jsontool.Reply[editPayload]) jsontool.Reply[editPayload] {
	type payload = editPayload
	r = jsontool.CutList(r, "kept", "", func(p *payload) *[]string { return &p.Kept })
	r = jsontool.CutList(r, "generated", "", func(p *payload) *[]string { return &p.Generated })
	r = jsontool.CutList(r, "sameAsExample", "", func(p *payload) *[]string { return &p.SameAsExample })
	r = jsontool.CutList(r, "unfilled", "", func(p *payload) *[]string { return &p.Unfilled })
	r = jsontool.CutList(r, "warnings", "", func(p *payload) *[]Note { return &p.Warnings })
	r = jsontool.CutList(r, "removed", "", func(p *payload) *[]string { return &p.Removed })
	r = jsontool.CutList(r, "updated", "", func(p *payload) *[]string { return &p.Updated })
	return jsontool.CutList(r, "added", "", func(p *payload) *[]string { return &p.Added })
}

func (w *Workspace) fileSwitchTool() toolbelt.Tool {
	type payload struct {
		SwitchResult
		Truncated bool `json:"truncated,omitzero"`
	}
	spec := jsontool.Spec[payload]{
		Name: fileSwitchToolName,
		Description: "Makes .env a copy of .env.<profile>, or repoints it if it is a symlink. Without run it only " +
			"lists the keys that would change. It refuses to replace a .env that matches no profile, unless saveAs " +
			"keeps it. It never shows a value.",
		Destructive: true,
		Schemas:     schemas,
		Budget:      w.budget,
	}
	return jsontool.New(spec, func(ctx context.Context, in SwitchRequest) jsontool.Reply[payload] {
		result, err := w.SwitchProfile(ctx, in)
		action := "planned only, call with run true to switch"
		if result.Switched {
			action = "switched"
		}
		r := reply(payload{SwitchResult: result}, err, "%s %s to %s: %d added, %d removed, %d changed%s",
			action, path.Join(in.Dir, defaultName), in.Profile,
			len(result.Added), len(result.Removed), len(result.Changed),
			countClause(len(result.Warnings), "warning", "warnings"))
		r = jsontool.CutList(r, "removed", "", func(p *payload) *[]string { return &p.Removed })
		r = jsontool.CutList(r, "changed", "", func(p *payload) *[]string { return &p.Changed })
		return jsontool.CutList(r, "added", "", func(p *payload) *[]string { return &p.Added })
	})
}

func (w *Workspace) fileDiffTool() toolbelt.Tool {
	type args struct {
		A string `json:"a" jsonschema:"A path, such as .env.staging."`
		B string `json:"b" jsonschema:"The path to compare it with."`
	}
	type payload struct {
		// These two hide the FileDifference's own, so that a refusal has neither.
		Identical *bool `json:"identical,omitzero"`
		Same      *int  `json:"same,omitzero"`
		FileDifference
		Truncated bool `json:"truncated,omitzero"`
	}
	spec := jsontool.Spec[payload]{
		Name: "env_file_diff",
		Description: "Compares two real .env files: the keys that b adds, removes and changes, and the numbers of " +
			"unreadable lines that differ. It shows only values that the host allows, and changes nothing.",
		ReadOnly: true,
		Budget:   w.budget,
	}
	return jsontool.New(spec, func(ctx context.Context, in args) jsontool.Reply[payload] {
		diff, err := w.DiffFiles(ctx, in.A, in.B)
		if err != nil {
			return jsontool.Reply[payload]{Err: err}
		}
		unreadable := len(diff.UnreadableA) + len(diff.UnreadableB)
		r := reply(payload{Identical: &diff.Identical, Same: &diff.Same, FileDifference: diff}, nil,
			"%d added, %d removed, %d changed%s%s", len(diff.Added), len(diff.Removed), len(diff.Changed),
			countClause(diff.Withheld, "withheld key differs", "withheld keys differ"),
			countClause(unreadable, "unreadable line differs", "unreadable lines differ"))
		r = jsontool.CutList(r, "changed", "", func(p *payload) *[]string { return &p.Changed })
		r = jsontool.CutList(r, "removed", "", func(p *payload) *[]string { return &p.Removed })
		r = jsontool.CutList(r, "added", "", func(p *payload) *[]string { return &p.Added })
		r = jsontool.CutList(r, "unreadableA", "", func(p *payload) *[]int { return &p.UnreadableA })
		r = jsontool.CutList(r, "unreadableB", "", func(p *payload) *[]int { return &p.UnreadableB })
		return jsontool.CutList(r, "shown", "", func(p *payload) *[]Change { return &p.Shown })
	})
}
