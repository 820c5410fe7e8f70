package approval_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/approval"
	"github.com/toolbelt/toolbelt/internal/fault"
)

func TestNilApprovesEverything(t *testing.T) {
	require.NoError(t, approval.Ask(t.Context(), nil, toolbelt.Change{}))
}

func TestAnErrorDeclinesWhateverItsOwnCode(t *testing.T) {
	for _, refusal := range []error{errors.New("not today"), toolbelt.ErrFailed, context.DeadlineExceeded} {
		err := approval.Ask(t.Context(), func(context.Context, toolbelt.Change) error { return refusal }, toolbelt.Change{})
		code, _ := fault.Coded(err)
		assert.Equal(t, toolbelt.ErrDeclined, code)
		assert.ErrorIs(t, err, refusal)
	}
}

func TestAYesAfterTheCallEndedIsNoApproval(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	late := func(context.Context, toolbelt.Change) error {
		cancel()
		return nil
	}
	require.ErrorIs(t, approval.Ask(ctx, late, toolbelt.Change{}), toolbelt.ErrCanceled)
}

func TestTheSummaryIsOneLineWithNoSecret(t *testing.T) {
	var asked toolbelt.Change
	record := func(_ context.Context, change toolbelt.Change) error {
		asked = change
		return nil
	}
	require.NoError(t, approval.Ask(t.Context(), record, toolbelt.Change{Summary: "Push to\nhttps://me:wren@host."}))
	assert.Equal(t, "Push to https://me:<hidden>@host.", asked.Summary)
}
