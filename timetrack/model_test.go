package timetrack

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A model is a ledger at its simplest: times in minutes from noon, and -1 for open.
type model struct {
	entries map[string]modelEntry
	seq     int
}

type modelEntry struct {
	task       string
	start, end int
}

func (m *model) open() string {
	for id, e := range m.entries {
		if e.end < 0 {
			return id
		}
	}
	return ""
}

func (m *model) add(e modelEntry) {
	m.seq++
	m.entries[fmt.Sprint("t", m.seq)] = e
}

func (m *model) stop(id string, now int) {
	e := m.entries[id]
	e.end = max(now, e.start)
	m.entries[id] = e
}

// sums counts the total and the overlap in [from, to), a minute at a time.
func (m *model) sums(from, to, now int) (total, overlap Millis) {
	for minute := from; minute < to; minute++ {
		var n Millis
		for _, e := range m.entries {
			if e.start <= minute && (minute < e.end || e.end < 0 && minute < now) {
				n++
			}
		}
		total, overlap = total+n*60_000, overlap+max(n-1, 0)*60_000
	}
	return total, overlap
}

func atMinute(n int) time.Time { return noon.Add(time.Duration(n) * time.Minute) }

// Two Trackers take turns on one file, and are made anew now and then.
func TestRandomCallsAgreeWithASimpleModel(t *testing.T) {
	for seed := range uint64(10) {
		random, ctx, path := rand.New(rand.NewPCG(seed, 6)), t.Context(), newPath(t)
		desks, m, now := []*desk{onFile(t, path), onFile(t, path)}, model{entries: map[string]modelEntry{}}, 500
		for step := range 150 {
			if random.IntN(10) == 0 {
				desks[0] = onFile(t, path)
			}
			now += random.IntN(20) - 3
			d, open, id := desks[random.IntN(2)], m.open(), fmt.Sprint("t", 1+random.IntN(m.seq+1))
			d.now = atMinute(now)
			e := modelEntry{task: fmt.Sprint("task ", random.IntN(2)), start: 50 * random.IntN(10)}
			e.end = e.start + 40*random.IntN(4)
			old, known := m.entries[id]

			var got, want error
			switch kind := random.IntN(7); kind {
			case 0, 1:
				if _, got = d.Start(ctx, StartRequest{Task: e.task, AutoStop: kind == 1}); open != "" && kind == 0 {
					want = ErrTimerRunning
					break
				} else if open != "" {
					m.stop(open, now)
				}
				m.add(modelEntry{e.task, now, -1})
			case 2:
				if _, got = d.Stop(ctx, StopRequest{}); open == "" {
					want = ErrNoRunningTimer
				} else {
					m.stop(open, now)
				}
			case 3, 4:
				if _, got = d.Log(ctx, LogRequest{Task: e.task, Start: atMinute(e.start), End: atMinute(e.end)}); e.end == e.start {
					want = ErrEndNotAfterStart
				} else if !slices.Contains(slices.Collect(maps.Values(m.entries)), e) {
					m.add(e)
				}
			case 5:
				switch _, got = d.Edit(ctx, EditRequest{ID: id, Start: atMinute(e.start)}); {
				case !known:
					want = ErrUnknownEntry
				case e.start != old.start && old.end >= 0 && old.end <= e.start:
					want = ErrEndNotAfterStart
				default:
					m.entries[id] = modelEntry{old.task, e.start, old.end}
				}
			case 6:
				if _, got = d.Edit(ctx, EditRequest{ID: id, Delete: true}); !known {
					want = ErrUnknownEntry
				}
				delete(m.entries, id)
			}
			require.ErrorIs(t, got, want, "seed %d, step %d", seed, step)

			d = desks[random.IntN(2)]
			d.now = atMinute(now)
			list, err := d.List(ctx, ReportOptions{})
			require.NoError(t, err)
			entries := map[string]modelEntry{}
			for _, e := range list.Entries {
				entries[e.ID] = modelEntry{e.Task, int(e.Start.Sub(noon).Minutes()), max(int(e.End.Sub(noon).Minutes()), -1)}
			}
			require.Equal(t, m.entries, entries, "seed %d, step %d", seed, step)

			from := random.IntN(now)
			report, err := d.Report(ctx, ReportOptions{From: atMinute(from), To: atMinute(from + 200)})
			require.NoError(t, err)
			total, overlap := m.sums(from, from+200, now)
			require.Equal(t, []Millis{total, overlap}, []Millis{report.Total, report.Overlap}, "seed %d, step %d", seed, step)
		}
	}
}

// Three Trackers write to one file through a disk that fails at random.
func TestRandomFaultsLoseNothing(t *testing.T) {
	for seed := range uint64(15) {
		random, ctx, path := rand.New(rand.NewPCG(seed, 7)), t.Context(), newPath(t)
		desks := []*desk{onFile(t, path), onFile(t, path), onFile(t, path)}
		saved, all := map[string]string{}, []string{}
		stored := func() (ids map[string]string) {
			list, err := onFile(t, path).List(ctx, ReportOptions{})
			require.NoError(t, err)
			require.Empty(t, list.Warnings, "seed %d: two timers are open", seed)
			require.Empty(t, list.LoadError)
			ids = map[string]string{}
			for _, e := range list.Entries {
				require.NotContains(t, ids, e.Task, "seed %d: it is there twice", seed)
				ids[e.Task] = e.ID
			}
			return ids
		}
		for step := range 60 {
			d, task := desks[random.IntN(len(desks))], fmt.Sprint("task ", step)
			d.now, d.fail = atMinute(step), nil
			if random.IntN(5) < 3 {
				d.fail = failAt(allSteps[random.IntN(len(allSteps))])
			}
			var (
				change Change
				err    error
			)
			switch random.IntN(3) {
			case 0:
				change, err = d.Start(ctx, StartRequest{Task: task, AutoStop: true})
			case 1:
				change, err = d.Log(ctx, LogRequest{Task: task, Start: atMinute(-1)})
			case 2:
				if change, err = d.Stop(ctx, StopRequest{Note: task}); err != nil {
					require.ErrorIs(t, err, ErrNoRunningTimer)
					continue
				}
			}
			require.NoError(t, err)
			require.Equal(t, d.fail == nil, change.Saved)
			if all = append(all, change.Entry.Task); change.Saved {
				saved[change.Entry.Task] = change.Entry.ID
			}
			require.Subset(t, stored(), saved, "seed %d, step %d", seed, step)
		}
		for _, d := range desks {
			d.fail = nil
			require.NoError(t, d.Close())
		}
		require.Subset(t, stored(), saved, "seed %d", seed)
		require.Subset(t, slices.Collect(maps.Keys(stored())), all, "seed %d", seed)
	}
}
