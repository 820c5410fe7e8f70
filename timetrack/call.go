package timetrack

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

// A call turns a tool's arguments into Go values, and keeps the first that is bad.
type call struct {
	*Tracker // in the call's zone
	err      error
}

func (t *Tracker) call(zone string) *call {
	if zone = strings.TrimSpace(zone); zone == "" {
		return &call{Tracker: t}
	}
	location, err := loadZone(zone)
	return &call{t.In(location), err}
}

// time reads the named argument. The number 0 arrives as "0", and is unset too. A
// date alone as "to" includes that day.
func (c *call) time(code toolbelt.Code, name, s string) time.Time {
	if s = strings.TrimSpace(s); s == "" || s == "0" || s == "0.0" {
		return time.Time{}
	}
	t, err := parseTime(s, c.zone, name == "to")
	switch {
	case err != nil:
		c.err = cmp.Or(c.err, badTime(code, name, s, err))
	case t.IsZero(): // the year 1, which must not pass for unset
		t = t.Add(time.Millisecond)
	}
	return t
}

// minutes returns n minutes, short of overflow. Only 0 gives 0, which means unset.
func minutes(n float64) time.Duration {
	const longest = 1 << 62
	return time.Duration(math.Copysign(math.Ceil(min(math.Abs(n)*float64(time.Minute), longest)), n))
}

// run calls method, unless an argument was bad. That result has its State too.
func run[Req, R any, P result[R]](ctx context.Context, c *call, method func(context.Context, Req) (R, error), req Req) (R, error) {
	if c.err == nil {
		return method(ctx, req)
	}
	r, err := stateOnly[R, P](ctx, c.Tracker)
	return r, cmp.Or(err, c.err)
}

// blank gives the payload of a call whose arguments do not fit the schema.
func blank[R any, P result[R]](t *Tracker) func(context.Context) R {
	return func(ctx context.Context) R {
		r, _ := stateOnly[R, P](ctx, t) // the call has its error already
		return r
	}
}

// stateOnly returns a result that holds nothing but the ledger's State.
func stateOnly[R any, P result[R]](ctx context.Context, t *Tracker) (R, error) {
	return read[R, P](ctx, t, func(l *Ledger, now time.Time) (r R, err error) {
		*P(&r).state() = l.stateAt(now)
		return r, nil
	})
}

// reply words an outcome. It calls describe only on success.
func reply[Out any](payload Out, state State, err error, describe func() string) jsontool.Reply[Out] {
	if err != nil {
		return jsontool.Reply[Out]{Payload: payload, Err: err}
	}
	r := jsontool.Reply[Out]{Payload: payload, Message: describe()}
	if state.LoadError != "" {
		r.Message += "; not all of the ledger could be read, see loadError"
	}
	return r
}

// changeReply is reply for a tool that writes.
func changeReply[Out any](payload Out, c Change, err error, describe func() string) jsontool.Reply[Out] {
	r := reply(payload, c.State, err, describe)
	if err == nil && c.SaveError != nil {
		r.Caveat = ErrPersistFailed
		r.Message += "; it is held in memory, so do not repeat the call, but tell the user that it is " + c.SaveError.Error()
	}
	return r
}
