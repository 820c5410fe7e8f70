package timetrack

import (
	"time"

	"github.com/toolbelt/toolbelt/internal/isotime"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

// wireEntry is an Entry with each time both as a number and as text, so that a
// model does no arithmetic.
type wireEntry struct {
	ID         string   `json:"id"`
	Task       string   `json:"task"`
	Project    string   `json:"project"`
	Tags       []string `json:"tags"`
	Note       string   `json:"note"`
	StartMs    int64    `json:"startMs"`
	EndMs      *int64   `json:"endMs"`
	DurationMs Millis   `json:"durationMs"`
	Start      string   `json:"start"`
	End        *string  `json:"end"`
	Duration   string   `json:"duration"`
}

func (e *Entry) wire() *wireEntry {
	if e == nil {
		return nil
	}
	length := Millis(e.Duration.Milliseconds())
	w := &wireEntry{
		ID: e.ID, Task: e.Task, Project: e.Project, Tags: e.Tags, Note: e.Note,
		StartMs: e.Start.UnixMilli(), Start: isotime.Format(e.Start), End: textOrNull(e.End),
		DurationMs: length, Duration: length.String(),
	}
	if w.End != nil {
		w.EndMs = new(e.End.UnixMilli())
	}
	return w
}

type wireWindow struct {
	From *string `json:"from"`
	To   *string `json:"to"`
}

func (w Window) wire() wireWindow {
	return wireWindow{From: textOrNull(w.From), To: textOrNull(w.To)}
}

func textOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(isotime.Format(t))
}

// wireState is a State with every field always there.
type wireState struct {
	Saved       bool     `json:"saved"`
	StoragePath string   `json:"storagePath"`
	LoadError   string   `json:"loadError"`
	Warnings    []string `json:"warnings"`
	Timezone    string   `json:"timezone"`
}

func (s State) wire() wireState {
	return wireState{
		Saved: s.Saved, StoragePath: s.StoragePath, LoadError: s.LoadError, Warnings: s.Warnings, Timezone: s.Timezone,
	}
}

// wireTrouble is only what is amiss in a State.
type wireTrouble struct {
	LoadError string   `json:"loadError,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

func (s State) trouble() wireTrouble {
	return wireTrouble{LoadError: s.LoadError, Warnings: s.Warnings}
}

// refusal is the reply to a call that failed.
func refusal[Out any](payload Out, err error) jsontool.Reply[Out] {
	return jsontool.Reply[Out]{Payload: payload, Err: err}
}

// answer is the reply to a call that changed nothing.
func answer[Out any](payload Out, state State, message string) jsontool.Reply[Out] {
	if state.LoadError != "" {
		message += "; not all of the ledger could be read, see loadError"
	}
	return jsontool.Reply[Out]{Payload: payload, Message: message}
}

// receipt is the reply to a call that made a change.
func receipt[Out any](payload Out, state State, message string) jsontool.Reply[Out] {
	reply := answer(payload, state, message)
	if state.SaveError != nil {
		reply.Caveat = ErrPersistFailed
		reply.Message += "; it is held in memory, so do not repeat the call, but tell the user that it is " +
			state.SaveErrorText
	}
	return reply
}
