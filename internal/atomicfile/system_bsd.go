//go:build unix && !linux

package atomicfile

import "os"

// keepAccessList does nothing: macOS and the BSDs offer access lists only through C.
func keepAccessList(*os.File, string) error { return nil }
