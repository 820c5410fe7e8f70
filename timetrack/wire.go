package timetrack

import "time"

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
		StartMs: e.Start.UnixMilli(), DurationMs: length, Start: iso(e.Start), End: isoOrNull(e.End), Duration: length.String(),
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

func (w Window) wire() wireWindow { return wireWindow{isoOrNull(w.From), isoOrNull(w.To)} }

func isoOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(iso(t))
}
