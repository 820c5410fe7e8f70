package porcelain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/gitflow/internal/porcelain"
)

func TestParseLog(t *testing.T) {
	const record = "1a2b3c4d\n1a2b\naaaa bbbb\nDev One\none@example.com\n2024-03-04T10:00:00+02:00\nfix: a\n\nb\n\x00"
	records, err := porcelain.ParseLog(record + record)
	require.NoError(t, err)
	want := porcelain.LogRecord{
		Hash: "1a2b3c4d", ShortHash: "1a2b", Parents: "aaaa bbbb",
		Author: "Dev One", Email: "one@example.com", Date: "2024-03-04T10:00:00+02:00",
		Message: "fix: a\n\nb\n",
	}
	assert.Equal(t, []porcelain.LogRecord{want, want}, records)

	for name, out := range map[string]string{
		"a record that is cut short": record[:len(record)-1],
		"a missing field":            "1a2b3c4d\n1a2b\n\x00",
		"a line before the id":       "gpg: Good signature\n" + record,
	} {
		_, err := porcelain.ParseLog(out)
		assert.Error(t, err, name)
	}
}
