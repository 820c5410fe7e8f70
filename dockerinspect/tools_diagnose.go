package dockerinspect

import "github.com/toolbelt/toolbelt"

func (in *Inspector) diagnoseTools() []toolbelt.Tool {
	return nil
}
