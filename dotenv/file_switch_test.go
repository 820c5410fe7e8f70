package dotenv_test

import (
	"maps"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
)

const (
	dev  = "URL=dev\nSAME=1\nOLD=" + secret + "\n"
	prod = "# live\r\nURL=" + secret + "\r\nSAME=1\r\nNEW=1"
)

func TestSwitch(t *testing.T) {
	for _, c := range []struct {
		name            string
		files           values // beside .env.prod
		profile, saveAs string
		changes         values
		err             error
	}{
		{"copies the profile", values{".env": dev, ".env.dev": dev}, "prod", "", values{".env": prod}, nil},
		{"creates .env", nil, "prod", "unneeded", values{".env": prod}, nil},
		{"replaces an empty .env", values{".env": ""}, "prod", "", values{".env": prod}, nil},
		{"replaces a blank .env", values{".env": "\r\n"}, "prod", "", values{".env": prod}, nil},
		{"knows a copy that an editor saved", values{".env": "\ufeffA=1\r\nB=2", ".env.dev": "A=1\nB=2\n"}, "prod", "", values{".env": prod}, nil},
		{"leaves the current profile", values{".env": prod}, "prod", "", nil, nil},
		{"saves first", values{".env": dev}, "prod", "mine", values{".env": prod, ".env.mine": dev}, nil},
		{"repoints a link", values{".env": "-> .env.dev", ".env.dev": dev}, "prod", "", values{".env": "-> .env.prod"}, nil},
		{"repoints a dangling link", values{".env": "-> .env.gone"}, "prod", "", values{".env": "-> .env.prod"}, nil},
		{"makes no loop of links", values{".env": "-> .env.prod", ".env.back": "-> .env"}, "back", "", nil, nil},
		{"passes over a profile out of reach", values{".env": dev, ".env.a": "-> ../.env", ".env.dev": dev}, "prod", "", values{".env": prod}, nil},
		{"keeps unsaved values", values{".env": dev}, "prod", "", nil, dotenv.ErrUnsavedChanges},
		{"keeps an unsaved comment", values{".env": dev + "# " + secret, ".env.dev": dev}, "prod", "", nil, dotenv.ErrUnsavedChanges},
		{"takes no link to .env for a copy", values{".env": dev, ".env.local": "-> .env"}, "prod", "", nil, dotenv.ErrUnsavedChanges},
		{"overwrites no profile", values{".env": dev}, "prod", "prod", nil, dotenv.ErrProfileExists},
		{"saves through no link", values{".env": dev, ".env.mine": "-> other.env"}, "prod", "mine", nil, dotenv.ErrProfileExists},
		{"saves no secret as an example", values{".env": dev}, "prod", "Example", nil, toolbelt.ErrInvalidArguments},
		{"saves nowhere else", values{".env": dev}, "prod", "x/../../.env", nil, toolbelt.ErrOutsideRoot},
		{"saves nothing for a missing profile", values{".env": dev}, "typo", "mine", nil, toolbelt.ErrNotFound},
		{"needs a profile", nil, "", "", nil, toolbelt.ErrInvalidArguments},
		{"takes a suffix, not a name", nil, ".env.prod", "", nil, toolbelt.ErrInvalidArguments},
		{"copies nothing from outside", values{"../.env": dev, ".env.out": "-> ../.env"}, "out", "", nil, toolbelt.ErrOutsideRoot},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := values{".env.prod": prod}
			maps.Copy(want, c.files)
			f := newFolder(t, want)
			for _, run := range []bool{false, true} {
				result := f.call("env_file_switch", args{"profile": c.profile, "saveAs": c.saveAs, "run": run})
				if run {
					maps.Copy(want, c.changes)
				}
				assert.ErrorIs(t, result.Err, c.err)
				assert.Equal(t, run && c.err == nil, result.Fields["switched"])
				assert.Equal(t, want, f.files())
			}
		})
	}
}

func TestSwitchReportsKeysAndWarns(t *testing.T) {
	f := newFolder(t, values{".env": dev, ".env.prod": prod + "\n?"})
	r, err := f.SwitchProfile(t.Context(), dotenv.SwitchRequest{Profile: "prod", SaveAs: "mine", Run: true})
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"NEW"}, {"OLD"}, {"URL"}}, [][]string{r.Added, r.Removed, r.Changed})
	require.Len(t, r.Warnings, 2)
	assert.Contains(t, r.Warnings[0].Message, "1 unreadable line")
	assert.Contains(t, r.Warnings[1].Message, "git may not ignore .env.mine")
}

func TestSwitchKeepsAWriteThatCameAfterThePlan(t *testing.T) {
	for _, c := range []struct{ name, before, after, saveAs string }{
		{"an edit", dev, "LATE=1", ""},
		{"an edit after the save", dev, "LATE=1", "mine"},
		{"a link in place of the file", dev, "-> .env.dev", ""},
		{"a file in place of the link", "-> .env.dev", "LATE=1", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFolder(t, values{".env": c.before, ".env.dev": dev, ".env.prod": prod})
			result := f.hook(func(name string) error {
				if name == ".env" {
					require.NoError(t, os.Remove(f.path(name)))
					f.write(name, c.after)
				}
				return nil
			}).call("env_file_switch", args{"profile": "prod", "saveAs": c.saveAs, "run": true})
			assert.Error(t, result.Err)
			assert.Subset(t, f.files(), values{".env": c.after, ".env.dev": dev})
		})
	}
}
