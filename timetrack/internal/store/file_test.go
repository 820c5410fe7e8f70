package store

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRereadGivesWhatIsThereWhateverWasKnown(t *testing.T) {
	long := strings.Repeat("0123456789", 10_000)
	texts := []string{"", "0", long, long + "x", long + "y", "x" + long, long[:50_000] + "x" + long[50_001:]}
	for _, before := range texts {
		for _, after := range texts {
			known := []byte(before)
			content, err := reread(iotest.DataErrReader(strings.NewReader(after)), known, len(after))
			require.NoError(t, err)
			assert.Equal(t, after, string(content))
			assert.Equal(t, before, string(known))
		}
	}
}

func TestRereadMakesNoCopyOfWhatIsKnown(t *testing.T) {
	known := []byte("ledger")
	content, err := reread(strings.NewReader("ledger"), known, len(known))
	require.NoError(t, err)
	assert.Same(t, &known[0], &content[0])
}

func TestRereadReportsAFailedRead(t *testing.T) {
	failure := errors.New("input/output error")
	for _, known := range []string{"ledger", "other"} {
		_, err := reread(io.MultiReader(strings.NewReader("led"), iotest.ErrReader(failure)), []byte(known), 6)
		assert.ErrorIs(t, err, failure)
	}
}
