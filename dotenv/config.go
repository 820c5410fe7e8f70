package dotenv

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// Config holds a Workspace's settings. The zero value reads the default dialect
// and can touch no file.
type Config struct {
	// NoExportPrefix makes "export KEY=value" an unreadable line. False accepts it.
	NoExportPrefix bool

	// KeepInlineComments makes " # comment" part of an unquoted value. False
	// drops it.
	KeepInlineComments bool

	// MaxKeyLength is the most bytes in a key. A longer key is reported, not
	// stored. Zero means 128.
	MaxKeyLength int

	// Dir is the directory whose .env files may be checked, edited and switched.
	// Empty, with no Executor, means that there are no file tools.
	Dir string

	// Executor does all reading and writing of files. Nil means a
	// [LocalExecutor] on Dir, if Dir is set.
	Executor Executor
}

// A Workspace is a dialect and, optionally, a directory of .env files. It is
// safe for concurrent use.
type Workspace struct {
	dialect dialect
	dir     string
	files   Executor // nil: no file can be touched
}

// New returns the Workspace that config describes. It opens nothing.
func New(cfg Config) (*Workspace, error) {
	if cfg.MaxKeyLength < 0 {
		return nil, fault.New(toolbelt.ErrInvalidArguments, "Config.MaxKeyLength is %d; give a positive length, or 0 for the default", cfg.MaxKeyLength)
	}
	w := &Workspace{
		dialect: dialect{cfg.NoExportPrefix, cfg.KeepInlineComments, cfg.MaxKeyLength},
		files:   cfg.Executor,
	}
	if cfg.Dir == "" {
		return w, nil
	}
	var err error
	if w.dir, err = filepath.Abs(cfg.Dir); err != nil {
		return nil, fmt.Errorf("making Config.Dir absolute: %w", err)
	}
	if w.files == nil {
		w.files = LocalExecutor{Dir: w.dir}
	}
	return w, nil
}

// Parse is the function [Parse] in the Workspace's dialect, which the Document
// keeps.
func (w *Workspace) Parse(text string) *Document { return w.dialect.parse(text) }

// Serialize is the function [Serialize] with the Workspace's limit on keys.
func (w *Workspace) Serialize(vars []Var, opts SerializeOptions) Serialized {
	out, _ := w.dialect.serialize(background, slices.Clone(vars), nil, opts, unlimited)
	return out.Serialized
}
