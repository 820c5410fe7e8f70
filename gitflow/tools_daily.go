package gitflow

import "github.com/toolbelt/toolbelt"

// dailyTools returns the tools of daily work.
func (r *Repo) dailyTools() []toolbelt.Tool {
	return []toolbelt.Tool{}
}
