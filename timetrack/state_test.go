package timetrack

import (
	"encoding/json"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/atomicfile"
)

func TestGoResultsSurviveJSON(t *testing.T) {
	f := busyLedger(t)
	f.writeFile("old.csv", togglExport("old", 2)+"a broken row\n")
	ctx := t.Context()
	opts := ReportOptions{Period: PeriodYear, ThenBy: GroupTag, Round: 15 * time.Minute, Rates: []Rate{{Rate: "9"}}}
	for _, do := range []func() (any, error){
		func() (any, error) { return f.Status(ctx) },
		func() (any, error) { return f.Report(ctx, opts) },
		func() (any, error) { return f.List(ctx, opts) },
		func() (any, error) { return f.Timesheet(ctx, opts) },
		func() (any, error) { return f.Export(ctx, "new.csv", opts) },
		func() (any, error) { return f.Import(ctx, "old.csv", ImportOptions{}) },
		func() (any, error) { return f.Start(ctx, StartRequest{Task: "a", AutoStop: true}) },
		func() (any, error) { return f.Edit(ctx, EditRequest{ID: "t1", Note: "n"}) },
		func() (any, error) { return f.Edit(ctx, EditRequest{Where: opts, Note: "n"}) },
		func() (any, error) { return f.Undo(ctx) },
	} {
		result, err := do()
		require.NoError(t, err)
		data, err := json.Marshal(result)
		require.NoError(t, err)
		assert.NotRegexp(t, regexp.MustCompile(`"[A-Z]\w*":`), string(data))
		back := reflect.New(reflect.TypeOf(result))
		require.NoError(t, json.Unmarshal(data, back.Interface()))
		assert.Equal(t, result, back.Elem().Interface())
	}
}

func TestASaveErrorSurvivesJSON(t *testing.T) {
	f := onFile(t, newPath(t))
	f.fail = failAt(atomicfile.StepWrite)
	change, err := f.Start(t.Context(), StartRequest{Task: "a"})
	require.NoError(t, err)
	data, err := json.Marshal(change)
	require.NoError(t, err)
	var back Change
	require.NoError(t, json.Unmarshal(data, &back))
	assert.ErrorIs(t, back.SaveError, ErrPersistFailed)
	assert.EqualError(t, back.SaveError, change.SaveError.Error())
}
