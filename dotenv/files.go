package dotenv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

const (
	envFile       = ".env"
	profilePrefix = ".env."
)

// isEnvName reports whether the file tools may touch a file called base.
func isEnvName(base string) bool {
	// On Windows, "run.bat:x.env" would name a stream of run.bat.
	odd := func(r rune) bool { return r == ':' || r == '\\' || unicode.IsControl(r) }
	return (strings.HasSuffix(base, envFile) || strings.HasPrefix(base, profilePrefix) && base != profilePrefix) &&
		!strings.HasSuffix(base, atomicfile.TempSuffix) && !strings.ContainsFunc(base, odd)
}

func errNotEnvFile(name string) error {
	return fault.New(toolbelt.ErrOutsideRoot, "%s is out of reach; name a file below the working directory that is called .env, .env.* or *.env, as any file that it links to must be", text.Quote(name))
}

// fileName returns the Executor's name for a caller's path. Every way to the
// Executor leads through it.
func (w *Workspace) fileName(given string) (string, error) {
	if w.files == nil {
		return "", fault.New(toolbelt.ErrInvalidArguments, "this Workspace has no files; set Config.Dir or Config.Executor")
	}
	name := filepath.Clean(cmp.Or(given, envFile))
	if filepath.IsAbs(name) && w.dir != "" {
		name, _ = filepath.Rel(w.dir, name) // on failure it is empty, and so not local
	}
	if !filepath.IsLocal(name) || !isEnvName(filepath.Base(name)) {
		return "", errNotEnvFile(given)
	}
	return filepath.ToSlash(name), nil
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff})
}

const utf16Message = "the file is UTF-16, which is unreadable by other programs; save it as UTF-8"

// parseFile keeps a UTF-8 byte order mark, for an edit to keep and the lint to find.
func (w *Workspace) parseFile(file File) (*Document, error) {
	data := file.Data
	if isUTF16(data) {
		var err error
		if data, err = text.Decode(data); err != nil {
			return nil, fmt.Errorf("decoding UTF-16: %w", err)
		}
	}
	return w.Parse(string(data)), nil
}

// read loads and parses a file that must exist.
func (w *Workspace) read(ctx context.Context, name string) (File, *Document, error) {
	file, err := w.files.Load(ctx, name)
	if err != nil {
		return file, nil, err
	}
	if !file.Exists {
		return file, nil, fault.New(toolbelt.ErrNotFound, "there is no file %s; check the name, or create the file by setting a key in it", text.Quote(name))
	}
	doc, err := w.parseFile(file)
	return file, doc, err
}

// profiles returns the suffixes of the .env.* files in dir, sorted.
func (w *Workspace) profiles(ctx context.Context, dir string) ([]string, error) {
	names, err := w.files.List(ctx, dir)
	var profiles []string
	for _, name := range names {
		if profile, ok := strings.CutPrefix(name, profilePrefix); ok && isEnvName(name) {
			profiles = append(profiles, profile)
		}
	}
	slices.Sort(profiles)
	return profiles, err
}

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

// A CheckReport describes a file without any of its values.
type CheckReport struct {
	// Valid means that no key is missing or extra, no check failed, and every
	// line could be read.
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

// KeyInfo is all that a CheckReport tells of a key.
type KeyInfo struct {
	Key string `json:"key"`

	// Line is the line that gives the key its value.
	Line int `json:"line"`

	// Empty means that the value is the empty string.
	Empty bool `json:"empty"`
}

// CheckFile reports on a file's keys, its unreadable lines and its portability.
// It changes nothing.
func (w *Workspace) CheckFile(ctx context.Context, request CheckRequest) (CheckReport, error) {
	report, _, err := w.checkFile(ctx, request, unlimited)
	return report, err
}

func (w *Workspace) checkFile(ctx context.Context, request CheckRequest, limit int) (r CheckReport, clauses string, err error) {
	if slices.ContainsFunc(request.Checks, func(c Check) bool { return c.Kind == CheckPattern || c.Pattern != "" }) {
		return r, "", fault.New(toolbelt.ErrInvalidArguments, "a pattern cannot be checked on a file, because patterns could spell a secret out; use another check")
	}
	name, err := w.fileName(request.Path)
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
	if request.Example != "" {
		if clauses, err = w.compareExample(ctx, names, request, &r); err != nil {
			return r, "", err
		}
	}
	failed, err := doc.check(ctx, request.Checks, limit)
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
	for i, shown := range names.shown {
		if e := &doc.entries[i]; shown {
			r.Keys = append(r.Keys, KeyInfo{doc.key(e), int(e.line), e.from == e.to})
		} else {
			withheld.add(Note{Line: int(e.line), Message: "the key is not shown, because the line may be a piece of a secret; have a person look at it"})
		}
	}
	r.Errors, r.Invalid, r.Withheld, r.Findings = failed.list, invalid.list, withheld.list, findings.list
	r.Valid = len(r.Missing)+len(r.Extra)+failed.total+invalid.total == 0
	return r, failed.clause("failed check", "failed checks") + invalid.clause("unreadable line", "unreadable lines") +
		withheld.clause("key withheld", "keys withheld") + findings.clause("finding", "findings") + clauses, nil
}

// compareExample fills in Missing and Extra. The example may be another real file,
// so its keys are withheld by the same rules.
func (w *Workspace) compareExample(ctx context.Context, file names, request CheckRequest, r *CheckReport) (clauses string, err error) {
	name, err := w.fileName(request.Example)
	if err != nil {
		return "", err
	}
	_, doc, err := w.read(ctx, name)
	if err != nil {
		return "", err
	}
	example, schema := doc.names(), Schema{Checks: request.Checks}
	for key := range doc.All() {
		schema.Required = append(schema.Required, key)
	}
	missing, extra := file.doc.compareKeys(schema)
	withheld := len(missing)
	r.Missing, r.Extra = example.filter(missing), file.filter(extra)
	clauses = fmt.Sprintf("; against the example, %d missing and %d extra", len(r.Missing), len(r.Extra))
	if withheld -= len(r.Missing); withheld > 0 {
		clauses += "; " + text.Count(withheld, "key", "keys") + " of the example withheld"
	}
	return clauses + unreadableClause(doc, " in the example"), nil
}

// EditFile is [Document.Edit] on a file, which it creates if there is none. An
// empty path means ".env". It writes through a symlink, and refuses a UTF-16
// file with [ErrUnsupportedEncoding].
func (w *Workspace) EditFile(ctx context.Context, path string, request EditRequest) (EditReport, error) {
	e, err := w.editFile(ctx, path, request, unlimited)
	return e.EditReport, err
}

func (w *Workspace) editFile(ctx context.Context, path string, request EditRequest, limit int) (e edited, err error) {
	name, err := w.fileName(path)
	if err != nil {
		return e, err
	}
	err = w.files.Update(ctx, name, func(file File) ([]byte, error) {
		// UTF-8 lines added to UTF-16, with its mark or without, would spoil the file.
		if isUTF16(file.Data) || slices.Contains(file.Data[:min(2, len(file.Data))], 0) {
			return nil, fault.New(ErrUnsupportedEncoding, "nothing was changed: %s", utf16Message)
		}
		var err error
		if e, err = w.Parse(string(file.Data)).edit(ctx, request, limit); err != nil {
			return nil, err
		}
		return []byte(e.doc.src), nil
	})
	if err != nil {
		return edited{}, err
	}
	return e, nil
}
