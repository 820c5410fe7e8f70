package examples

import (
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/gitflow"
)

// ErrDeclined is the code that the model sees when the person says no.
const ErrDeclined toolbelt.Code = "declined"

// AskFirst is an Executor for gitflow or dockerinspect that asks a person before
// any command that changes something. The wait does not count towards Config.Timeout.
type AskFirst func(ctx context.Context, command string) (approved bool)

// Run runs c if it only reads, or if the person approves.
func (ask AskFirst) Run(ctx context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	if !c.ReadOnly && !ask(ctx, c.String()) {
		return toolbelt.Output{ExitCode: -1}, fmt.Errorf("%w: the user did not allow this; ask what they want instead", ErrDeclined)
	}
	return gitflow.LocalExecutor{}.Run(ctx, c)
}
