package dotenv

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
	"github.com/toolbelt/toolbelt/internal/text"
)

// maxNotes is the most notes of a kind that a tool lists.
const maxNotes = 200

var enums = []jsontool.Enum{jsontool.EnumOf(toolbelt.ErrInvalidArguments, checkKinds...)}

// Tools returns env_parse, env_diff, env_validate, env_serialize, env_edit and
// env_lint, which work on text alone. With Config.Dir or Config.Executor it adds
// env_file_check, env_file_edit and env_file_switch, which never show a value.
//
// A tool lists at most 200 notes of a kind, and its message gives the total.
// Values and text are never cut.
func (w *Workspace) Tools() []toolbelt.Tool {
	tools := []toolbelt.Tool{w.parseTool(), w.diffTool(), w.validateTool(), w.serializeTool(), w.editTool(), w.lintTool()}
	if w.files != nil {
		tools = append(tools, w.fileCheckTool(), w.fileEditTool(), w.fileSwitchTool())
	}
	return tools
}

// reply drops the message of a call that failed, so that the error's stands.
func reply[Out any](payload Out, err error, format string, args ...any) jsontool.Reply[Out] {
	if err != nil {
		return jsontool.Reply[Out]{Payload: payload, Err: err}
	}
	return jsontool.Reply[Out]{Payload: payload, Message: fmt.Sprintf(format, args...)}
}

func countKeys(n int) string { return text.Count(n, "key", "keys") }

func verdict(ok bool, word string) string {
	if ok {
		return word
	}
	return "not " + word
}

type textArgs struct {
	Text string `json:"text" jsonschema:"The content of a .env file, not its path."`
}

func (w *Workspace) parseTool() toolbelt.Tool {
	type result struct {
		Values   orderedValues `json:"values"`
		Count    int           `json:"count"`
		Invalid  []Note        `json:"invalid"`
		Warnings []Note        `json:"warnings"`
	}
	return jsontool.New(jsontool.Spec[result]{
		Name: "env_parse", ReadOnly: true, Schemas: schemas,
		Description: "Parses .env text into its keys and values, in file order. Use it to see what text that you already have really sets. " +
			"A line that cannot be read is listed in invalid by number, and the rest is still read. It opens no file and never expands $NAME.",
	}, func(_ context.Context, in textArgs) jsontool.Reply[result] {
		doc := w.Parse(in.Text)
		invalid, warnings := doc.invalid(maxNotes), doc.warnings(maxNotes)
		return reply(result{orderedValues{*doc}, doc.Len(), invalid.list, warnings.list}, nil, "read %s%s%s",
			countKeys(doc.Len()), invalid.clause("unreadable line", "unreadable lines"), warnings.clause("warning", "warnings"))
	})
}

func (w *Workspace) diffTool() toolbelt.Tool {
	type args struct {
		A string `json:"a" jsonschema:"The old .env text."`
		B string `json:"b" jsonschema:"The new .env text."`
	}
	type result struct {
		Difference
		Invalid []string `json:"invalid"`
	}
	return jsontool.New(jsontool.Spec[result]{
		Name: "env_diff", ReadOnly: true,
		Description: "Compares two .env texts and lists the keys that b adds, removes and changes, with the changed values. Use it to review a change of configuration. " +
			"Order, quoting and comments make no difference, and unreadable lines are listed but not compared. It opens no file.",
	}, func(_ context.Context, in args) jsontool.Reply[result] {
		a, b := w.Parse(in.A), w.Parse(in.B)
		out := result{Difference: Diff(a, b)}
		inA := a.invalid(maxNotes - min(b.flaws, maxNotes/2)) // neither side crowds the other out
		inB := b.invalid(maxNotes - len(inA.list))
		for _, note := range inA.list {
			out.Invalid = append(out.Invalid, "a: "+note.String())
		}
		for _, note := range inB.list {
			out.Invalid = append(out.Invalid, "b: "+note.String())
		}
		return reply(out, nil, "%d added, %d removed, %d changed%s%s", len(out.Added), len(out.Removed), len(out.Changed),
			inA.clause("unreadable line of a is invalid and not compared", "unreadable lines of a are invalid and not compared"),
			inB.clause("unreadable line of b is invalid and not compared", "unreadable lines of b are invalid and not compared"))
	})
}

func (w *Workspace) validateTool() toolbelt.Tool {
	type args struct {
		textArgs
		Schema Schema `json:"schema" jsonschema:"The keys that the text may hold. Any other is extra."`
	}
	return jsontool.New(jsontool.Spec[Validation]{
		Name: "env_validate", ReadOnly: true, Schemas: schemas,
		Enums: enums,
		Description: "Holds .env text to a schema of required keys, optional keys and checks of values. Use it before a deployment, or after an edit. " +
			"valid means no missing or extra key, no failed check and no unreadable line. It opens no file, and its errors never quote a value.",
	}, func(ctx context.Context, in args) jsontool.Reply[Validation] {
		v, notes, err := w.Parse(in.Text).validate(ctx, in.Schema, maxNotes)
		return reply(v, err, "%s: %s, %d missing, %d extra%s",
			verdict(v.Valid, "valid"), countKeys(v.Count), len(v.Missing), len(v.Extra), notes.clause("error", "errors"))
	})
}

func (w *Workspace) serializeTool() toolbelt.Tool {
	type args struct {
		Values   givenValues `json:"values" jsonschema:"Keys with their strings, numbers or booleans; null is empty. A list of {key, value} works too."`
		SortKeys bool        `json:"sortKeys,omitzero" jsonschema:"true sorts the keys. Default false: the order given."`
	}
	return jsontool.New(jsontool.Spec[Serialized]{
		Name: "env_serialize", ReadOnly: true, Schemas: schemas,
		Description: "Writes keys and values as .env text, quoted so that godotenv, Compose, Node, Python and sh read it back the same; a warning names any that will not. " +
			"Use it for a new file, and env_edit to change an existing one. Bad keys and nested values go to skipped. It writes no file.",
	}, func(ctx context.Context, in args) jsontool.Reply[Serialized] {
		out, err := w.dialect.serialize(ctx, in.Values.vars, in.Values.nested, SerializeOptions{SortKeys: in.SortKeys}, maxNotes)
		return reply(out.Serialized, err, "wrote %s%s", countKeys(out.Count), out.clauses)
	})
}

// editArgs is an EditRequest whose values may be numbers and booleans too.
type editArgs struct {
	Set []struct {
		Key   string          `json:"key" jsonschema:"Letters, digits and _."`
		Value jsontool.Scalar `json:"value" jsonschema:"The literal value, without quotes."`
	} `json:"set,omitzero" jsonschema:"Keys to change, or to add at the end. Default: none."`
	Unset []string `json:"unset,omitzero" jsonschema:"Keys to remove. Default: none."`
}

func (a editArgs) req() EditRequest {
	req := EditRequest{Set: make([]Var, len(a.Set)), Unset: a.Unset}
	for i, v := range a.Set {
		req.Set[i] = Var{v.Key, string(v.Value)}
	}
	return req
}

func (e edited) summary() string {
	return fmt.Sprintf("%d added, %d updated, %d removed%s", len(e.Added), len(e.Updated), len(e.Removed), e.clauses)
}

func (w *Workspace) editTool() toolbelt.Tool {
	type args struct {
		textArgs
		editArgs
	}
	type result struct {
		Text string `json:"text"`
		EditResult
	}
	return jsontool.New(jsontool.Spec[result]{
		Name: "env_edit", ReadOnly: true, Schemas: schemas,
		Description: "Sets and removes keys in .env text, and returns the new text. Use it instead of rewriting the text: every other line and each comment stays byte for byte. " +
			"One bad key fails the whole edit. It writes no file.",
	}, func(ctx context.Context, in args) jsontool.Reply[result] {
		e, err := w.Parse(in.Text).edit(ctx, in.req(), maxNotes)
		if err != nil {
			return jsontool.Reply[result]{Err: err}
		}
		return reply(result{e.doc.String(), e.EditResult}, nil, "%s", e.summary())
	})
}

func (w *Workspace) lintTool() toolbelt.Tool {
	type result struct {
		Portable bool      `json:"portable"`
		Invalid  []Note    `json:"invalid"`
		Findings []Finding `json:"findings"`
	}
	return jsontool.New(jsontool.Spec[result]{
		Name: "env_lint", ReadOnly: true, Schemas: schemas,
		Description: "Finds the lines of .env text that godotenv, Compose, Node, Python or sh read differently, and says how to write them so that all agree. " +
			"Use it when several programs share a file, or a value arrives changed. Duplicate keys and unreadable lines are findings too. It opens no file and never quotes a value.",
	}, func(ctx context.Context, in textArgs) jsontool.Reply[result] {
		doc := w.Parse(in.Text)
		invalid, findings := doc.invalid(maxNotes), tally[Finding]{limit: maxNotes}
		err := doc.lint(ctx, &findings)
		portable := err == nil && findings.total == 0
		return reply(result{portable, invalid.list, findings.list}, err, "%s: %s%s%s", verdict(portable, "portable"),
			countKeys(doc.Len()), findings.clause("finding", "findings"), invalid.clause("unreadable line", "unreadable lines"))
	})
}

type pathArgs struct {
	Path string `json:"path,omitzero" jsonschema:"A file named .env, .env.* or *.env, below the working directory. Default .env."`
}

func (w *Workspace) fileCheckTool() toolbelt.Tool {
	type args struct {
		pathArgs
		Example string  `json:"example,omitzero" jsonschema:"The path of a file to compare keys with, such as .env.example. Default: none."`
		Checks  []Check `json:"checks,omitzero" jsonschema:"Tests of values, each skipped if its key is not set. Default: none."`
	}
	return jsontool.New(jsontool.Spec[CheckResult]{
		Name: "env_file_check", ReadOnly: true, Schemas: fileCheckSchemas(),
		Enums: enums,
		Description: "Lists a real .env file's keys, unreadable lines, portability findings and the profiles beside it, and can compare its keys with an example file and test values. " +
			"Use it instead of reading the file. It never shows a value, withholds a key that may be a piece of one, and changes nothing.",
	}, func(ctx context.Context, in args) jsontool.Reply[CheckResult] {
		report, clauses, err := w.checkFile(ctx, CheckRequest{in.Path, in.Example, in.Checks}, maxNotes)
		return reply(report, err, "%s is %s: %s%s", cmp.Or(in.Path, envFile), verdict(report.Valid, "valid"), countKeys(len(report.Keys)), clauses)
	})
}

func (w *Workspace) fileEditTool() toolbelt.Tool {
	type args struct {
		pathArgs
		editArgs
	}
	return jsontool.New(jsontool.Spec[EditResult]{
		Name: "env_file_edit", Destructive: true, Schemas: schemas,
		Description: "Sets and removes keys in a real .env file, which it creates if there is none. Use it instead of rewriting the file: every other line stays byte for byte. " +
			"A value that it replaces or removes is gone for good. It never shows a value, and one bad key fails the whole edit.",
	}, func(ctx context.Context, in args) jsontool.Reply[EditResult] {
		e, err := w.editFile(ctx, in.Path, in.req(), maxNotes)
		return reply(e.EditResult, err, "%s: %s", cmp.Or(in.Path, envFile), e.summary())
	})
}

func (w *Workspace) fileSwitchTool() toolbelt.Tool {
	return jsontool.New(jsontool.Spec[SwitchResult]{
		Name: "env_file_switch", Destructive: true, Schemas: schemas,
		Description: "Makes .env a copy of .env.<profile>, or repoints it if it is a symlink. Use it to change environments: by default it only lists the keys that would change, and run switches. " +
			"It refuses to replace a .env that matches no profile, unless saveAs keeps it. It never shows a value.",
	}, func(ctx context.Context, in SwitchRequest) jsontool.Reply[SwitchResult] {
		r, err := w.SwitchProfile(ctx, in)
		format := "planned only, call with run true to switch .env to %s: %d added, %d removed, %d changed%s"
		if r.Switched {
			format = "switched .env to %s: %d added, %d removed, %d changed%s"
		}
		var warnings strings.Builder
		for _, note := range r.Warnings {
			warnings.WriteString("; " + note.Message)
		}
		return reply(r, err, format, in.Profile, len(r.Added), len(r.Removed), len(r.Changed), warnings.String())
	})
}
