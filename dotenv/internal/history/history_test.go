package history_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/dotenv/internal/history"
)

func TestTheLastRevisionIsTheLastWritten(t *testing.T) {
	var log history.Log
	first := history.Revision{Number: log.NextNumber(), Name: "a"}
	second := history.Revision{Number: log.NextNumber(), Name: "a"}
	log.Add(second)
	log.Add(first)

	last, _ := log.Last("a")
	assert.Equal(t, second, last)
	log.Remove(second)
	last, _ = log.Last("a")
	assert.Equal(t, first, last)
}

func TestTheOldestGoWhenMemoryIsFull(t *testing.T) {
	var log history.Log
	large := make([]byte, 16<<20)
	for _, name := range []string{"a", "b", "c", "d"} {
		log.Add(history.Revision{Number: log.NextNumber(), Name: name, OldData: large})
	}
	_, kept := log.Last("a")
	assert.False(t, kept)
	_, kept = log.Last("b")
	assert.True(t, kept)
}
