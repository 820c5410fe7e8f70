package timetrack

import "time"

// Status is the timer and the whole ledger at a glance.
type Status struct {
	// Running says whether Entry, the open entry, is set. Elapsed is its time so far.
	Running bool   `json:"running"`
	Entry   *Entry `json:"-"`
	Elapsed Millis `json:"elapsedMs"`

	// Entries counts all entries, and Finished all but the open one.
	Entries  int `json:"entries"`
	Finished int `json:"finished"`

	// Total and Today both include the running time.
	Total Millis `json:"totalMs"`
	Today Millis `json:"todayMs"`

	Now time.Time `json:"-"`
	State
}

// Status returns the open entry, if any, and the totals for today and for all time.
func (l *Ledger) Status(now time.Time) Status {
	s := Status{Entries: len(l.rows), Finished: len(l.rows), Now: now, State: l.stateAt(now)}
	ms := now.UnixMilli()
	if r := l.open; r != nil {
		s.Running, s.Entry, s.Elapsed = true, r.entry(now), Millis(r.until(ms)-r.start)
		s.Finished--
	}
	from, to := PeriodToday.bounds(now)
	today := selection{from: from.UnixMilli(), to: to.UnixMilli(), now: ms}
	for _, r := range l.rows {
		start, end := today.clip(r)
		s.Total += Millis(r.until(ms) - r.start)
		s.Today += Millis(max(end-start, 0))
	}
	return s
}
