package suite_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// linked returns the packages outside the standard library that importing path links.
func linked(t *testing.T, path string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", path).Output()
	require.NoError(t, err)
	return strings.Fields(string(out))
}

func TestTheContractNeedsOnlyTheStandardLibrary(t *testing.T) {
	assert.Equal(t, []string{module}, linked(t, module))
}

func TestAPackageLinksOnlyWhatItNeeds(t *testing.T) {
	for _, name := range packages {
		deps := linked(t, module+"/"+name)
		links := func(part string) bool {
			return slices.ContainsFunc(deps, func(dep string) bool { return strings.Contains(dep, part) })
		}
		assert.Equal(t, name == "gitflow", links("go-git"), name)
		assert.Equal(t, name == "dockerinspect", links("compose-go"), name)
		assert.NotContains(t, deps, "github.com/go-git/go-git/v5", "the root package costs megabytes")
		assert.False(t, links("testify"), name)
		for _, other := range packages {
			assert.Equal(t, other == name, links(module+"/"+other), "%s and %s", name, other)
		}
	}
}
