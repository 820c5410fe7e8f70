package timetrack

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

// Config sets up a [Tracker]. The zero Config keeps a ledger in memory, in UTC.
type Config struct {
	// StoragePath is the JSON ledger, which the first change creates. Empty, with
	// no Executor, keeps everything in memory. Beside an Executor it only names
	// the storage in results.
	StoragePath string

	// DefaultProject is the project of a new entry that names none. Empty means
	// "general".
	DefaultProject string

	// Location is the zone of days and of times without an offset, where a call
	// names none. Nil means UTC.
	Location *time.Location

	// MaxResultBytes bounds the JSON of a tool's result. Zero means 40,000. The Go
	// API is not cut.
	MaxResultBytes int

	// Executor is the storage. Nil means a [LocalExecutor] on StoragePath.
	Executor Executor

	// Now is the clock. Nil means [time.Now].
	Now func() time.Time
}

// A Tracker is a [Ledger] with a clock and storage. Each call sees what other
// processes have written up to then. It is safe for concurrent use.
type Tracker struct {
	store   *store
	project string
	zone    *time.Location
	budget  int
	clock   func() time.Time
}

// New returns a Tracker. It does not touch the storage: a ledger that cannot be
// read shows in the [State] of each call.
func New(cfg Config) (*Tracker, error) {
	budget, err := jsontool.Budget(cfg.MaxResultBytes)
	if err != nil {
		return nil, err
	}
	defaults, err := details{project: cfg.DefaultProject}.clean()
	if err != nil {
		return nil, fault.New(toolbelt.ErrInvalidArguments, "Config.DefaultProject: %w", err)
	}
	if cfg.StoragePath != "" && cfg.Executor == nil {
		if cfg.StoragePath, err = filepath.Abs(cfg.StoragePath); err != nil {
			return nil, fault.New(toolbelt.ErrInvalidArguments, "Config.StoragePath: %w", err)
		}
		cfg.Executor = LocalExecutor{Path: cfg.StoragePath}
	}
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	return &Tracker{
		store:   newStore(cfg.Executor, cfg.StoragePath),
		project: defaults.project,
		zone:    cmp.Or(cfg.Location, time.UTC),
		budget:  budget,
		clock:   cfg.Now,
	}, nil
}
