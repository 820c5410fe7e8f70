package dockerinspect

import (
	"strings"
	"time"

	str2duration "github.com/xhit/go-str2duration/v2"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A Moment bounds a request for logs. Set one field; the zero value is no bound.
type Moment struct {
	Ago time.Duration // so long before the command runs
	At  time.Time
}

// ParseMoment reads a positive duration ("10m", "2d", "1w"), or an RFC 3339 time
// or date, which is in UTC unless it names an offset. Empty is no bound. It
// refuses a bare number, which docker would read as a second of 1970.
func ParseMoment(s string) (Moment, error) {
	if s == "" {
		return Moment{}, nil
	}
	if ago, err := str2duration.ParseDuration(s); err == nil && ago > 0 {
		return Moment{Ago: ago}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, strings.ToUpper(s)); err == nil {
			return Moment{At: at}, nil
		}
	}
	return Moment{}, invalid("%s is neither a positive duration with a unit (10m, 2d, 1w) nor an RFC 3339 time or date (2026-03-01T10:00:00Z)", text.Quote(s))
}

func (m Moment) isZero() bool { return m.Ago == 0 && m.At.IsZero() }

// after reports whether m is known, without a clock, to be later than other.
func (m Moment) after(other Moment) bool {
	return m.Ago != 0 && m.Ago < other.Ago || !other.At.IsZero() && m.At.After(other.At)
}

// flag returns the CLI's arguments for m, which are none for no bound.
func (m Moment) flag(name string) ([]string, error) {
	switch {
	case m.isZero():
		return nil, nil
	case m.Ago == 0:
		return []string{"--" + name, m.At.Format(time.RFC3339Nano)}, nil
	case m.Ago > 0 && m.At.IsZero():
		return []string{"--" + name, m.Ago.String()}, nil
	}
	return nil, invalid("%s takes a positive duration or a time, and not both", name)
}
