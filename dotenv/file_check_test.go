package dotenv_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
	"github.com/toolbelt/toolbelt/internal/atomicfile"
)

func checkText(t *testing.T, text string, checks ...dotenv.Check) dotenv.CheckResult {
	t.Helper()
	result, err := inMemory(t, values{".env": text}).CheckFile(t.Context(), dotenv.CheckRequest{Checks: checks})
	require.NoError(t, err)
	return result
}

func TestCheckFile(t *testing.T) {
	const text = "PORT=" + secret + "\nEMPTY=\nTOKEN=" + secret + "#x\n" + secret + "\nOWN=1\n"
	f := newFolder(t, values{
		"api/.env":                           text,
		"api/.env.prod":                      "",
		"api/.env.dev":                       "",
		"api/.env.folder/x":                  "",
		"api/.env" + atomicfile.TempSuffix:   "",
		"api/.env.x" + atomicfile.TempSuffix: "",
		".env.example":                       "TOKEN=\nHOST=\nEMPTY=",
	})
	r, err := f.CheckFile(t.Context(), dotenv.CheckRequest{
		Path:    f.path("api/.env"),
		Example: ".env.example",
		Checks:  []dotenv.Check{{Key: "PORT", Kind: dotenv.CheckPort}},
	})
	require.NoError(t, err)
	assert.Equal(t, []dotenv.KeyInfo{
		{Key: "PORT", Line: 1},
		{Key: "EMPTY", Line: 2, Empty: true},
		{Key: "TOKEN", Line: 3},
		{Key: "OWN", Line: 5},
	}, r.Keys)
	assert.Equal(t, []string{"HOST"}, r.Missing)
	assert.Equal(t, []string{"OWN"}, r.Extra)
	assert.Equal(t, []string{"EMPTY"}, r.Unfilled)
	assert.Equal(t, []string{"dev", "prod"}, r.Profiles)
	assert.Equal(t, []int{1}, linesOf(r.Errors))
	assert.Equal(t, []int{4}, linesOf(r.Invalid))
	assert.Equal(t, "TOKEN", r.Findings[0].Key)
	assert.False(t, r.Valid)
	assert.NotContains(t, fmt.Sprint(r), secret)
}

func TestCheckFileRefuses(t *testing.T) {
	f := newFolder(t, values{"a.env": "A=" + secret, ".env.dev": "", "venv.env/x": ""})
	result := f.call("env_file_check", nil)
	assert.ErrorIs(t, result.Err, toolbelt.ErrNotFound)
	assert.ErrorContains(t, result.Err, ".env.dev, a.env")
	assert.Equal(t, []any{"dev"}, result.Fields["profiles"])

	check := func(kind, pattern string) args {
		return args{"path": "a.env", "checks": args{"key": "A", "check": kind, "pattern": pattern}}
	}
	assert.NoError(t, f.call("env_file_check", check("port", "")).Err)
	assert.ErrorIs(t, f.call("env_file_check", check("pattern", "^s")).Err, toolbelt.ErrInvalidArguments)
	assert.ErrorIs(t, f.call("env_file_check", check("nonempty", "^s")).Err, toolbelt.ErrInvalidArguments)
	assert.ErrorIs(t, f.call("env_file_check", args{"path": "a.env", "example": "b.env"}).Err, toolbelt.ErrNotFound)
	assert.ErrorIs(t, f.call("env_file_check", args{"path": "venv.env"}).Err, toolbelt.ErrInvalidArguments)
}

func TestChecksFollowReferences(t *testing.T) {
	result := checkText(t, "HOST=shop.example\nAPI=\"https://${HOST}/v1\"\nLITERAL='${PORT:-80}'\nPW=abc$"+secret,
		dotenv.Check{Key: "API", Kind: dotenv.CheckURL},
		dotenv.Check{Key: "LITERAL", Kind: dotenv.CheckPort})
	assert.Equal(t, []int{3}, linesOf(result.Errors))
	assert.Equal(t, []string{"PW"}, result.Undefined)
	assert.NotContains(t, fmt.Sprint(result), secret)
}

func TestAValueThatDoublesIsNotChecked(t *testing.T) {
	text := "A=xx\n" + strings.Repeat("A=$A$A\n", 100) + "B=80\nPORT=$B\n"
	result := checkText(t, text,
		dotenv.Check{Key: "A", Kind: dotenv.CheckNonempty},
		dotenv.Check{Key: "PORT", Kind: dotenv.CheckPort})
	require.Len(t, result.Errors, 1)
	assert.Contains(t, result.Errors[0].String(), "A: the value is not checked")
}

func TestSecretsThatAreStillTheExamples(t *testing.T) {
	for line, listed := range map[string]bool{
		"DB_PASSWORD=postgres":           true,
		"JWT_SECRET=changeme":            true,
		"database.default.password=root": true,
		"PORT=8080":                      false,
		"API_KEY=":                       false,
		"REDIS_PASSWORD=null":            false,
		"USE_TOKEN=true":                 false,
		"VITE_KEY=${APP_KEY}":            false,
	} {
		w := inMemory(t, values{".env": line + "\nTOKEN=mine", ".env.example": line + "\nTOKEN=theirs"})
		result, err := w.CheckFile(t.Context(), dotenv.CheckRequest{Example: ".env.example"})
		require.NoError(t, err)
		assert.Equal(t, listed, len(result.SameAsExample) == 1, line)
		assert.Equal(t, !listed, result.Valid, line)
	}
}

func TestTheLintNamesWhoRefusesADottedKey(t *testing.T) {
	const text = "search.mode=single\napp-name=shop\n"
	result := checkText(t, text)
	assert.True(t, result.Valid)
	require.Len(t, result.Findings, 2)
	assert.Equal(t, dotenv.RuleKey, result.Findings[0].Rule)
	assert.Equal(t, []dotenv.Reader{dotenv.ReaderSh}, result.Findings[0].Readers)
	assert.Equal(t, []dotenv.Reader{dotenv.ReaderGodotenv, dotenv.ReaderSh}, result.Findings[1].Readers)
	assert.Equal(t, []string{"sh", "godotenv", "sh"}, lintedReaders(text), "text is linted alike")
}

func TestShownValues(t *testing.T) {
	for _, c := range []struct {
		name, text, pattern string
		want                []dotenv.Var
	}{
		{"a key that matches", "DB_HOST=db\nDB_NAME=" + secret, "*_HOST", vars("DB_HOST", "db")},
		{"a reference is not expanded", "P=" + secret + "\nHOST=${P}", "HOST", vars("HOST", "${P}")},
		{"a password in a URL", "HOST=amqp://u:" + secret + "@a", "HOST", vars("HOST", "amqp://u:<hidden>@a")},
		{"lines that stray quotes took", "HOST=\"a\nB=" + secret + "\nC=5\"", "HOST", vars("HOST", "<hidden>")},
		{"a secret's name under a wide pattern", "DB_PASSWORD=" + secret, "DB_*", nil},
		{"a secret's name that the host gave", "MAPS_KEY=public", "MAPS_KEY", vars("MAPS_KEY", "public")},
		{"a withheld key", "Xk9mP2q=" + secret, "*", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFolder(t, values{".env": c.text, "empty.env": ""}).with(dotenv.Config{Shown: []string{c.pattern}})
			var check struct{ Shown []dotenv.Var }
			f.call("env_file_check", nil).Into(t, &check)
			assert.Equal(t, c.want, check.Shown)

			var diff struct{ Shown []dotenv.Change }
			f.call("env_file_diff", args{"a": "empty.env", "b": ".env"}).Into(t, &diff)
			require.Len(t, diff.Shown, len(c.want))
			for i, v := range c.want {
				assert.Equal(t, dotenv.Change{Key: v.Key, To: v.Value}, diff.Shown[i])
			}
		})
	}
}
