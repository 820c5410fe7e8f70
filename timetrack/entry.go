package timetrack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// An Entry is one stretch of work, as it stood at the time of the call.
type Entry struct {
	// ID is "t1", "t2" and so on. It is not used again, even after a delete.
	ID string

	Task, Project string
	Tags          []string
	Note          string

	// Start and End are whole milliseconds in the call's zone. End is zero while
	// the timer runs.
	Start, End time.Time

	// Duration is the length or, while the timer runs, the time so far.
	Duration time.Duration
}

// Millis is a sum of time in milliseconds. A full ledger can hold more than the
// 292 years that fit a [time.Duration].
type Millis int64

// Hours returns m in hours, to four decimals.
func (m Millis) Hours() float64 { return float64(m.hourUnits()) / unitsPerHour }

// Duration returns m as a [time.Duration], or the longest one if m is longer.
func (m Millis) Duration() time.Duration { return time.UnixMilli(int64(m)).Sub(time.UnixMilli(0)) }

// String returns m to the second, as in "26h 5m" or "45s".
func (m Millis) String() string {
	var b []byte
	seconds := int64(m / 1000)
	for i, n := range [...]int64{seconds / 3600, seconds / 60 % 60, seconds % 60} {
		if n != 0 {
			b = append(strconv.AppendInt(b, n, 10), "hms"[i], ' ')
		}
	}
	return cmp.Or(strings.TrimSpace(string(b)), "0s")
}

const unitsPerHour = 10_000

// hourUnits returns m to the nearest ten-thousandth of an hour.
func (m Millis) hourUnits() int64 {
	const unit = 3_600_000 / unitsPerHour
	return int64(m+unit/2) / unit
}

// A row is an entry as a ledger holds it.
type row struct {
	id string
	details
	start, end int64  // epoch milliseconds; end is running while the entry is open
	raw        string // the entry's JSON, which may hold fields of other programs
}

const running = -1

// until returns the row's end, which for an open one is now, or its start if the
// clock has gone back.
func (r *row) until(now int64) int64 {
	if r.end == running {
		return max(now, r.start)
	}
	return r.end
}

func (r *row) entry(now time.Time) *Entry {
	e := &Entry{
		ID: r.id, Task: r.task, Project: r.project, Tags: slices.Clone(r.tags), Note: r.note,
		Start:    time.UnixMilli(r.start).In(now.Location()),
		Duration: Millis(r.until(now.UnixMilli()) - r.start).Duration(),
	}
	if r.end != running {
		e.End = time.UnixMilli(r.end).In(now.Location())
	}
	return e
}

// sameWork reports whether the rows differ in nothing but id and the order of tags.
func (r *row) sameWork(o *row) bool {
	return r.start == o.start && r.end == o.end && r.task == o.task && r.project == o.project && r.note == o.note &&
		slices.Equal(slices.Sorted(slices.Values(r.tags)), slices.Sorted(slices.Values(o.tags)))
}

// chronological orders rows by start, and then by the number in their id.
func chronological(a, b *row) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Or(len(a.id)-len(b.id), strings.Compare(a.id, b.id))
}

// details is an entry's text.
type details struct {
	task, project, note string
	tags                []string
}

// The limits on what is written. Longer stored text still loads.
const (
	maxName = 1000
	maxNote = 8000
	maxTag  = 100
	maxTags = 50
)

const defaultProject = "general"

// clean returns d as it is stored, with names trimmed and no blank or repeated
// tag, or the first limit that it breaks.
func (d details) clean() (details, error) {
	c := details{task: strings.TrimSpace(d.task), project: strings.TrimSpace(d.project), note: d.note}
	err := cmp.Or(checkText("task", c.task, maxName), checkText("project", c.project, maxName), checkText("note", c.note, maxNote))
	for _, tag := range d.tags {
		if tag = strings.TrimSpace(tag); tag == "" || slices.Contains(c.tags, tag) {
			continue
		}
		if len(c.tags) == maxTags {
			return c, fault.New(toolbelt.ErrTooLarge, "there are more tags than the limit of %d; send fewer", maxTags)
		}
		c.tags, err = append(c.tags, tag), cmp.Or(err, checkText("a tag", tag, maxTag))
	}
	return c, err
}

// complete is clean for a new entry, which needs a task and a project.
func (d details) complete() (details, error) {
	c, err := d.clean()
	if c.task == "" {
		return c, errBlankTask
	}
	c.project = cmp.Or(c.project, defaultProject)
	return c, err
}

var errBlankTask = fault.New(ErrEmptyTask, "task is empty; say in a few words what the work is")

func checkText(name, s string, limit int) error {
	switch {
	case len(s) > limit:
		return fault.New(toolbelt.ErrTooLarge, "%s takes %d bytes, over the limit of %d; shorten it", name, len(s), limit)
	case !utf8.ValidString(s): // JSON could not give the same bytes back
		return fault.New(toolbelt.ErrInvalidArguments, "%s is not valid UTF-8; convert it first", name)
	}
	return nil
}
