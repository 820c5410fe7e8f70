package jsontool

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

const (
	defaultBudget  = 40_000
	minBudget      = 256 // room for the envelope alone
	maxMessage     = 2_000
	truncatedField = "truncated"
)

// Budget returns the budget that a Config's MaxResultBytes asks for.
func Budget(maxResultBytes int) (int, error) {
	if maxResultBytes != 0 && maxResultBytes < minBudget {
		return 0, invalid("Config.MaxResultBytes is %d; give at least %d, or 0 for the default", maxResultBytes, minBudget)
	}
	return cmp.Or(maxResultBytes, defaultBudget), nil
}

// status starts every result.
type status struct {
	OK      bool          `json:"ok"`
	Error   toolbelt.Code `json:"error,omitzero"`
	Message string        `json:"message"`
}

// encoding writes U+FFFD for bytes that are not UTF-8, as a container may print,
// and maps in a stable order. Names are not checked for repeats, which costs time
// and which no payload holds.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

var errOverBudget = errors.New("over the byte budget")

func (r Reply[Out]) result(budget int) toolbelt.Result {
	budget = cmp.Or(budget, math.MaxInt)
	data, err := r.encode(budget)
	if errors.Is(err, errOverBudget) {
		data, err = r.shrink(budget)
	}
	if err != nil {
		failure := fault.New(toolbelt.ErrFailed, "the result could not be written as JSON: %w", err)
		return Reply[struct{}]{Err: failure}.result(budget)
	}
	if r.Err != nil {
		_, r.Err = fault.Coded(r.Err)
	}
	return toolbelt.Result{JSON: data, Err: r.Err}
}

func (r Reply[Out]) status() status {
	s := status{OK: r.Err == nil, Error: r.Caveat, Message: r.Message}
	if r.Err != nil {
		s.Error, _ = fault.Coded(r.Err)
		s.Message = cmp.Or(s.Message, r.Err.Error(), string(s.Error))
	}
	s.Message = text.OneLine(text.Clip(s.Message, maxMessage))
	return s
}

// encode gives up as soon as it passes budget, so a huge payload costs no more
// than one that fits.
func (r Reply[Out]) encode(budget int) ([]byte, error) {
	out := bounded{limit: budget}
	err := json.MarshalWrite(&out, &struct {
		status
		Payload Out `json:",embed"`
	}{r.status(), r.Payload}, encoding)
	return out.buf.Bytes(), err
}

// shrink keeps as many items as fit. Where the rest is too large even with none,
// whole fields go.
func (r Reply[Out]) shrink(budget int) ([]byte, error) {
	if r.Keep == nil || r.Items == 0 {
		return r.dropFields(budget)
	}
	keep := func(n int) Reply[Out] {
		cut := r.Keep(n)
		cut.Err, cut.Caveat = r.Err, r.Caveat // the budget never changes the outcome
		return cut
	}
	// Items are mostly of a size, so the size with n of them says how many fit.
	// That takes half the probes of a bisection, which takes over if it fails.
	const guesses = 6
	var best []byte
	fits, over, bare := -1, r.Items, 0
	for n, probes := 0, 1; over-fits > 1; probes++ {
		data, err := keep(n).encode(2 * budget)
		if err == nil && len(data) <= budget {
			fits, best = n, data
		} else {
			over = n
		}
		next := (fits + over) / 2
		if n == 0 {
			bare = len(data)
		} else if err == nil && probes <= guesses && len(data) > bare {
			next = n * (budget - bare) / (len(data) - bare)
		}
		n = min(max(next, fits+1), over-1)
	}
	if best == nil {
		return keep(0).dropFields(budget)
	}
	return best, nil
}

// dropFields leaves out the payload's largest fields until the rest fits, and
// then shortens the message.
func (r Reply[Out]) dropFields(budget int) ([]byte, error) {
	whole, err := json.Marshal(&r.Payload, encoding)
	if err != nil {
		return nil, err
	}
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(whole, &fields); err != nil {
		return nil, err
	}
	delete(fields, truncatedField)
	bySize := slices.SortedFunc(maps.Keys(fields), func(a, b string) int {
		return cmp.Or(len(fields[b])-len(fields[a]), cmp.Compare(a, b))
	})

	message := text.Clip(r.status().Message, budget/3)
	cut := Reply[remains]{Payload: remains{true, fields}, Message: message, Err: r.Err, Caveat: r.Caveat}
	for dropped := 0; ; dropped++ {
		data, err := cut.encode(budget)
		switch {
		case !errors.Is(err, errOverBudget):
			return data, err
		case dropped < len(bySize):
			delete(fields, bySize[dropped])
			cut.Message = message + " (left out to fit the result size limit: " + text.Join(bySize[:dropped+1]) + ")"
		case len(cut.Message) > 8:
			cut.Message = text.Clip(cut.Message, len(cut.Message)/2)
		default: // only a host's own, very long code comes here
			return cut.encode(math.MaxInt)
		}
	}
}

// remains is a payload that has lost fields.
type remains struct {
	Truncated bool                      `json:"truncated"`
	Fields    map[string]jsontext.Value `json:",embed"`
}

// bounded is a buffer that fails past its limit.
type bounded struct {
	buf   bytes.Buffer
	limit int
}

func (b *bounded) Write(p []byte) (int, error) {
	if len(p) > b.limit-b.buf.Len() {
		return 0, errOverBudget
	}
	return b.buf.Write(p)
}
