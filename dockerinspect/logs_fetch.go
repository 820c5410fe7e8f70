package dockerinspect

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect/internal/logtext"
	"github.com/toolbelt/toolbelt/internal/secret"
)

// A fetch is one way to ask the engine for the lines that a request needs.
type fetch struct {
	container string
	needed    int // lines
	tail      int // 0 for all
	since     Moment
	end       logtext.Position

	// cutBefore stands in for since, where the engine is not to apply that.
	cutBefore time.Time
}

func fetchFor(req LogsRequest) fetch {
	f := fetch{
		container: req.Container,
		needed:    req.linesNeeded(),
		since:     req.Since,
		end:       logtext.Position{Until: req.Until.absolute(), Skip: req.Until.skip},
	}
	// The engine takes the tail before it applies until, and may find all of it too new.
	if req.Until.isZero() {
		f.tail = f.needed + 1 // the extra line shows whether there are more
	}
	return f
}

// endsAtLine reports whether until was taken from a line's stamp. The engine stops
// at the first line after until, and the two streams can reach its file a little
// out of order. So it is asked for slightly more, which is cut off afterwards.
func (f fetch) endsAtLine() bool {
	return f.end.Skip != logtext.Skip{} || f.end.Until.Nanosecond()%int(time.Millisecond) != 0
}

func (f fetch) command() toolbelt.Command {
	const disorder = 50 * time.Millisecond
	args := []string{"logs", "--timestamps"} // the stamps put the two streams in order
	if f.tail > 0 {
		args = append(args, "--tail", strconv.Itoa(f.tail))
	}
	if !f.since.isZero() {
		args = append(args, "--since", Moment{Ago: f.since.Ago, At: f.since.At}.String())
	}
	until := f.end.Until
	if f.endsAtLine() {
		until = until.Add(disorder)
	}
	if !until.IsZero() {
		args = append(args, "--until", until.Format(time.RFC3339Nano))
	}
	c := plan(append(args, f.container)...)
	c.KeepEnd = true
	return c
}

func (f fetch) window() logtext.Window {
	window := logtext.Window{Since: f.cutBefore}
	if f.endsAtLine() {
		window.End = f.end
	}
	// With until, the output no longer shows whether the tail was filled.
	if f.end.Until.IsZero() {
		window.Tail = f.tail
	} else {
		window.Partial = f.tail > 0
	}
	return window
}

// readHidden inspects the container to learn its secrets, and reads its log. The
// result has all but its Log.
func (in *Inspector) readHidden(ctx context.Context, f fetch) (log *logtext.Log, result LogsResult, err error) {
	var inspection Invocation
	inspect := sync.OnceValues(func() (*secret.Hider, error) {
		container, ran, err := in.inspectOne(ctx, f.container)
		inspection = ran
		if err != nil {
			return nil, err
		}
		return container.Hider(), nil
	})
	hider := func() *secret.Hider {
		hider, _ := inspect()
		return hider
	}

	switch in.cfg.Executor.(type) {
	case LocalExecutor, SocketExecutor: // a host's own Executor gets one command at a time
		go hider()
		log, result.Invocation, err = in.readLog(ctx, f, hider)
		if hider() != nil || err != nil {
			return log, result, err
		}
		// The container may have been removed in between, which a second reading shows.
	}
	_, err = inspect()
	if errors.Is(err, toolbelt.ErrTimeout) || errors.Is(err, toolbelt.ErrCanceled) {
		return nil, LogsResult{Invocation: inspection}, err
	}
	log, result.Invocation, err = in.readLog(ctx, f, hider)
	result.ShapesOnly = err == nil && hider() == nil
	return log, result, err
}

// readLog returns the lines that f needs, or all that there are.
func (in *Inspector) readLog(
	ctx context.Context, f fetch, hider func() *secret.Hider,
) (*logtext.Log, Invocation, error) {
	read := func(f fetch, timeout time.Duration) (*logtext.Log, Invocation, error) {
		c := f.command()
		c.Timeout = timeout
		out, ran, err := in.query(ctx, c)
		if err != nil {
			return nil, ran, err
		}
		return logtext.Read(out, f.window(), hider()), ran, nil
	}
	if !f.end.Until.IsZero() {
		return readUntil(ctx, f, in.cfg.Timeout, read)
	}
	// The engine's tail counts each piece of a long line, so it can fall short.
	for {
		log, ran, err := read(f, in.cfg.Timeout)
		if err != nil || log.Len() >= f.needed || !log.FellShort() || f.tail > logtext.MaxLines {
			return log, ran, err
		}
		f.tail = min(8*f.tail, logtext.MaxLines+1)
	}
}

// A logReader carries out a fetch within a time limit.
type logReader func(fetch, time.Duration) (*logtext.Log, Invocation, error)

// readUntil reads the lines before a time. Asked plainly, the engine sends its
// whole log up to there, which can take minutes. But it finds the start of a tail
// quickly. So where the plain way is slow, this looks for a tail that starts
// shortly before that time: one that is too short brings too few lines, and one
// that is too long is stopped.
func readUntil(ctx context.Context, f fetch, timeout time.Duration, read logReader) (*logtext.Log, Invocation, error) {
	const (
		step        = 2 * logtext.MaxLines // what a quick try can surely read
		longestTail = 1 << 30
		mostTries   = 24
	)
	quick := max(timeout/8, time.Nanosecond)
	isSlow := func(err error) bool { return errors.Is(err, toolbelt.ErrTimeout) && ctx.Err() == nil }

	log, ran, err := read(f, quick)
	if !isSlow(err) {
		return log, ran, err
	}
	plain := f
	f.cutBefore = f.since.absolute()
	f.since = Moment{} // or an empty answer would not show that the tail is too short
	tooShort, tooLong := 0, 0
	for try := 0; try < mostTries && tooShort < longestTail; try++ {
		limit := quick
		switch {
		case tooLong == 0:
			f.tail = 4*tooShort + step
		case tooLong-tooShort > step:
			f.tail = tooShort + (tooLong-tooShort)/2
		default:
			f.tail = tooLong + f.needed
			limit = timeout
		}
		log, ran, err = read(f, limit)
		switch {
		case isSlow(err) && limit == quick:
			tooLong = f.tail
		case err != nil || log.Len() >= f.needed || !log.FellShort():
			return log, ran, err
		case log.Len() > 0:
			f.tail += f.needed + step/10 // with room for what has been printed since
			return read(f, timeout)
		case limit == timeout: // the engine was slow for another reason
			tooShort, tooLong = f.tail, 0
			quick = min(2*quick, timeout/2)
		default:
			tooShort = f.tail
		}
	}
	return read(plain, timeout)
}
