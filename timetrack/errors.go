package timetrack

import "github.com/toolbelt/toolbelt"

// The codes that this package adds to those of [toolbelt.Code].
const (
	// ErrEmptyTask means that the task is missing or blank.
	ErrEmptyTask toolbelt.Code = "empty_task"
	// ErrTimerRunning means that a timer is already running.
	ErrTimerRunning toolbelt.Code = "timer_running"
	// ErrNoRunningTimer means that no timer is running, or the named entry is finished.
	ErrNoRunningTimer toolbelt.Code = "no_running_timer"
	// ErrUnknownEntry means that no entry has that id.
	ErrUnknownEntry toolbelt.Code = "unknown_entry"
	// ErrInvalidStart means that the start is missing, unreadable, before 1970 or over 24 hours ahead.
	ErrInvalidStart toolbelt.Code = "invalid_start"
	// ErrInvalidEnd means that the end is unreadable, before 1970 or over 24 hours ahead.
	ErrInvalidEnd toolbelt.Code = "invalid_end"
	// ErrEndNotAfterStart means that the entry would have no length.
	ErrEndNotAfterStart toolbelt.Code = "end_not_after_start"
	// ErrBadRange means that the window is unreadable, empty, or given both as a period and as times.
	ErrBadRange toolbelt.Code = "bad_range"
	// ErrUnknownGroup means that a report cannot be grouped that way.
	ErrUnknownGroup toolbelt.Code = "unknown_group"
	// ErrBadTimezone means that the zone is not an IANA name.
	ErrBadTimezone toolbelt.Code = "bad_timezone"
	// ErrPersistFailed means that a change was made, but is held in memory until a write succeeds.
	ErrPersistFailed toolbelt.Code = "persist_failed"
)
