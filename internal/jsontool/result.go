package jsontool

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
	"github.com/toolbelt/toolbelt/internal/text"
)

const maxMessage = 2_000

// status starts every result.
type status struct {
	OK      bool          `json:"ok"`
	Error   toolbelt.Code `json:"error,omitzero"`
	Message string        `json:"message"`
}

// envelope is a whole result. The option that lifts the payload's fields to the
// top is "embed" in the JSON module, and "inline" under GOEXPERIMENT=jsonv2,
// where that module is an alias of the standard library. Each ignores the other's.
type envelope[Out any] struct {
	status
	Payload Out `json:",embed,inline"`
}

// encoding writes U+FFFD for bytes that are not UTF-8, as a container may print,
// and maps in a stable order. Names are not checked for repeats, which costs time
// and which no payload holds.
var encoding = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	json.Deterministic(true),
)

var errOverBudget = errors.New("over the byte budget")

func (r Reply[Out]) result(limit limit) toolbelt.Result {
	data, err := r.encode(limit)
	if errors.Is(err, errOverBudget) {
		data, err = r.shrink(limit)
	}
	if err != nil {
		failure := fault.New(toolbelt.ErrFailed, "the result could not be written as JSON: %w", err)
		return Reply[struct{}]{Err: failure}.result(limit)
	}
	if r.Err != nil {
		_, r.Err = fault.Coded(r.Err)
	}
	return toolbelt.Result{JSON: data, Err: r.Err}
}

// message returns the reply's message before it is shortened.
func (r Reply[Out]) message() string {
	if r.Message == "" && r.Err != nil {
		return r.Err.Error()
	}
	return r.Message
}

func (r Reply[Out]) status() status {
	s := status{OK: r.Err == nil, Error: r.Caveat}
	if r.Err != nil {
		s.Error, _ = fault.Coded(r.Err)
	}
	message := cmp.Or(r.message(), string(s.Error))
	s.Message = text.OneLine(text.Clip(message, maxMessage))
	return s
}

// encode gives up as soon as it passes the limit, so a huge payload costs no more
// than one that fits.
func (r Reply[Out]) encode(limit limit) ([]byte, error) {
	out := boundedBuffer{limit: limit.bytes}
	err := json.MarshalWrite(&out, &envelope[Out]{r.status(), r.Payload}, encoding)
	if err != nil {
		return nil, err
	}
	if !limit.allows(out.buf.Bytes()) {
		return nil, errOverBudget
	}
	return out.buf.Bytes(), nil
}

// boundedBuffer fails a write that would take it past its limit.
type boundedBuffer struct {
	buf   bytes.Buffer
	limit int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(p) > b.limit-b.buf.Len() {
		return 0, errOverBudget
	}
	return b.buf.Write(p)
}
