package timetrack

import (
	"math"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // for hosts with no zone data

	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

var (
	// zoneName leaves out the other files of a host's zone directory, such as
	// "localtime" and "right/UTC".
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)

	// notAPlace holds "EST" and its like, which may lack the summer time that the
	// caller means, and the names that differ from host to host.
	notAPlace = regexp.MustCompile(`^([A-Z]{2}T|LOCAL|LOCALTIME|POSIXRULES|FACTORY)$`)
)

func loadZone(name string) (*time.Location, error) {
	upper := strings.ToUpper(name)
	if upper == "UTC" || upper == "GMT" {
		return time.UTC, nil
	}
	if zoneName.MatchString(name) && !notAPlace.MatchString(upper) {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	return nil, fault.New(ErrBadTimezone, "timezone %s is not the IANA name of a place; give one spelled like America/New_York or Europe/Berlin, or UTC", text.Quote(name))
}

// The functions below count in epoch milliseconds. A wall time is what the zone's
// clocks show, counted as if it were UTC. They do not use time.Date, which settles
// skipped and repeated hours differently from zone to zone.

const dayMs = 24 * 60 * 60 * 1000

// offsetAt returns the zone's offset at an instant, and a later instant up to which
// it holds.
func offsetAt(ms int64, zone *time.Location) (offset, until int64) {
	t := time.UnixMilli(ms).In(zone)
	_, seconds := t.Zone()
	switch _, end := t.ZoneBounds(); {
	case end.IsZero():
		until = math.MaxInt64
	case end.After(t):
		until = end.UnixMilli()
	default: // on the last day of a leap year, ZoneBounds can end before t
		until = midnight(ms) + dayMs
	}
	return int64(seconds) * 1000, until
}

// midnight returns the start of a wall time's day.
func midnight(wall int64) int64 { return wall - (wall%dayMs+dayMs)%dayMs }

// instant returns when the zone's clocks first show wall. If they skip it, at is as
// far past the jump as wall is, and earliest is the jump itself.
func instant(wall int64, zone *time.Location) (at, earliest int64) {
	offset, until := offsetAt(wall-dayMs, zone)
	for wall-offset >= until {
		next, nextUntil := offsetAt(until, zone)
		if wall-next < until {
			return wall - offset, until
		}
		offset, until = next, nextUntil
	}
	return wall - offset, wall - offset
}

// startOfDay returns the first instant of a date, which is given as midnight UTC.
func startOfDay(date time.Time, zone *time.Location) time.Time {
	_, earliest := instant(date.UnixMilli(), zone)
	return time.UnixMilli(earliest).In(zone)
}

// dateAt returns the zone's date at an instant, as midnight UTC, and a later
// instant up to which it holds: the next midnight, or an earlier change of offset.
func dateAt(ms int64, zone *time.Location) (date time.Time, until int64) {
	offset, until := offsetAt(ms, zone)
	day := midnight(ms + offset)
	return time.UnixMilli(day).UTC(), min(until, day+dayMs-offset)
}
