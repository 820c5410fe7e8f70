//go:build !linux

package atomicfile

import "os"

func (Dir) createUnnamed(string, func(*os.File) error) error { return errNoUnnamedFiles }

// isMountPoint cannot tell here. The rename finds out.
func isMountPoint(string) bool { return false }
