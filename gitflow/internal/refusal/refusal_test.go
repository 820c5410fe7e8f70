package refusal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/gitflow"
	"github.com/toolbelt/toolbelt/gitflow/internal/refusal"
)

func TestCodesAreThoseThatGitflowDeclares(t *testing.T) {
	assert.Equal(t, gitflow.ErrInvalidBranch, refusal.InvalidBranch)
	assert.Equal(t, gitflow.ErrProtectedBranch, refusal.ProtectedBranch)
	assert.Equal(t, gitflow.ErrInvalidRemote, refusal.InvalidRemote)
	assert.Equal(t, gitflow.ErrWouldLoseWork, refusal.WouldLoseWork)
	assert.Equal(t, gitflow.ErrReadOnly, refusal.ReadOnly)
	assert.Equal(t, gitflow.ErrNotConflicted, refusal.NotConflicted)
	assert.Equal(t, gitflow.ErrMarkersRemain, refusal.MarkersRemain)
	assert.Equal(t, gitflow.ErrUnfinished, refusal.Unfinished)
	assert.Equal(t, gitflow.ErrNoOperation, refusal.NoOperation)
	assert.Equal(t, gitflow.ErrNothingToCommit, refusal.NothingToCommit)
	assert.Equal(t, gitflow.ErrWouldLeak, refusal.WouldLeak)
	assert.Equal(t, gitflow.ErrTagExists, refusal.TagExists)
	assert.Equal(t, gitflow.ErrUnpublished, refusal.Unpublished)
}
