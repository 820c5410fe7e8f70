package dotenv

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// A CheckRequest names a file to check, and what to hold it to.
type CheckRequest struct {
	// Path is the file. Empty means ".env".
	Path string

	// Example is a file whose keys Path should have, and no others. Like Path, it
	// is relative to the Workspace's directory. Empty means no comparison.
	Example string

	// Checks test values. CheckPattern is refused: a series of patterns could
	// spell a secret out.
	Checks []Check
}

// A CheckResult describes a file without any of its values.
type CheckResult struct {
	// Valid means that no key, shown or withheld, is missing or extra, that no
	// check failed, and that every line could be read.
	Valid bool `json:"valid"`

	// Keys stand in file order.
	Keys []KeyInfo `json:"keys"`

	// Missing keys are only in the example. Extra keys are neither there nor in
	// a check. Both are sorted, and empty if there is no example.
	Missing []string `json:"missing"`
	Extra   []string `json:"extra"`

	// Errors holds the failed checks, and Invalid the unreadable lines.
	Errors  []Note `json:"errors"`
	Invalid []Note `json:"invalid"`

	// Withheld holds the lines whose key may be a piece of a secret, such as the
	// last line of pasted base64. The report names such a key nowhere.
	Withheld []Note `json:"withheld"`

	// Findings are those of [Document.Lint].
	Findings []Finding `json:"findings"`

	// Profiles are the suffixes of the .env.* files beside the file, sorted. They
	// are listed even if the file itself is not found.
	Profiles []string `json:"profiles"`
}

// KeyInfo is all that a CheckResult tells of a key.
type KeyInfo struct {
	Key string `json:"key"`

	// Line is the line that gives the key its value.
	Line int `json:"line"`

	// Empty means that the value is the empty string.
	Empty bool `json:"empty"`
}

// CheckFile reports on a file's keys, its unreadable lines and its portability.
// It changes nothing.
func (w *Workspace) CheckFile(ctx context.Context, req CheckRequest) (CheckResult, error) {
	report, _, err := w.checkFile(ctx, req, unlimited)
	return report, err
}

func (w *Workspace) checkFile(ctx context.Context, req CheckRequest, limit int) (r CheckResult, clauses string, err error) {
	if slices.ContainsFunc(req.Checks, func(c Check) bool { return c.Kind == CheckPattern || c.Pattern != "" }) {
		return r, "", fault.New(toolbelt.ErrInvalidArguments, "a pattern cannot be checked on a file, because patterns could spell a secret out; use another check")
	}
	name, err := w.fileName(req.Path)
	if err != nil {
		return r, "", err
	}
	if r.Profiles, err = w.profiles(ctx, path.Dir(name)); err != nil {
		return r, "", err
	}
	file, doc, err := w.read(ctx, name)
	if err != nil {
		return r, "", err
	}
	names := doc.names()
	var keys comparison
	if req.Example != "" {
		if keys, err = w.compareExample(ctx, names, req); err != nil {
			return r, "", err
		}
	}
	r.Missing, r.Extra, clauses = keys.missing, keys.extra, keys.clauses
	failed, err := doc.check(ctx, req.Checks, limit)
	if err != nil {
		return r, "", err
	}
	findings := tally[Finding]{limit: limit}
	if isUTF16(file.Data) {
		findings.add(Finding{Line: 1, Rule: RuleEncoding, Readers: byAll.list(), Message: utf16Message})
		clauses += "; " + utf16Message
	}
	if err := doc.lint(ctx, &findings); err != nil {
		return r, "", err
	}
	for i, finding := range findings.list {
		if !names.shows(finding.Key) {
			findings.list[i].Key = ""
		}
	}
	invalid, withheld := doc.invalid(limit), tally[Note]{limit: limit}
	r.Keys = slices.Grow(r.Keys, doc.Len())
	for i, shown := range names.shown {
		if e := &doc.entries[i]; shown {
			r.Keys = append(r.Keys, KeyInfo{doc.key(e), int(e.line), e.from == e.to})
		} else {
			withheld.add(Note{Line: int(e.line), Message: "the key is not shown, because the line may be a piece of a secret; have a person look at it"})
		}
	}
	r.Errors, r.Invalid, r.Withheld, r.Findings = failed.list, invalid.list, withheld.list, findings.list
	r.Valid = keys.total+failed.total+invalid.total == 0
	return r, failed.clause("failed check", "failed checks") + invalid.clause("unreadable line", "unreadable lines") +
		withheld.clause("key withheld", "keys withheld") + findings.clause("finding", "findings") + clauses, nil
}

// A comparison is how a file's keys differ from an example's.
type comparison struct {
	missing, extra []string
	total          int // withheld keys included
	clauses        string
}

// compareExample withholds the example's keys by the same rules as the file's: it
// may be another real file.
func (w *Workspace) compareExample(ctx context.Context, file names, req CheckRequest) (c comparison, err error) {
	name, err := w.fileName(req.Example)
	if err != nil {
		return c, err
	}
	_, example, err := w.read(ctx, name)
	if err != nil {
		return c, err
	}
	checked := map[string]bool{}
	for _, check := range req.Checks {
		checked[check.Key] = true
	}
	missing := example.keysNotIn(file.doc)
	extra := slices.DeleteFunc(file.doc.keysNotIn(example), func(key string) bool { return checked[key] })
	c = comparison{missing: example.names().filter(missing), extra: file.filter(extra), total: len(missing) + len(extra)}
	c.clauses = fmt.Sprintf("; against the example, %d missing and %d extra", len(missing), len(extra))
	if withheld := c.total - len(c.missing) - len(c.extra); withheld > 0 {
		c.clauses += fmt.Sprintf(" (%d of them withheld)", withheld)
	}
	c.clauses += unreadableClause(example, " in the example")
	return c, nil
}
