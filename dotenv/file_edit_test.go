package dotenv_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
)

const example = "# The shop\nPORT=8080\n\n# Signs sessions\n# Keep it long\nJWT_SECRET=your-secret # hex\nMAIL=\n"

func TestFrom(t *testing.T) {
	for _, c := range []struct {
		name, template, before, want string
		added                        []string
	}{
		{
			name:     "a blank file becomes a copy",
			template: example,
			before:   "\n",
			want:     example,
			added:    []string{"PORT", "JWT_SECRET", "MAIL"},
		},
		{
			name:     "lacking keys come with their comments, in the file's line ends",
			template: example,
			before:   "PORT=1\r\nOWN=2",
			want: "PORT=1\r\nOWN=2\r\n" +
				"\r\n# Signs sessions\r\n# Keep it long\r\nJWT_SECRET=your-secret # hex\r\nMAIL=\r\n",
			added: []string{"JWT_SECRET", "MAIL"},
		},
		{name: "an empty value is not lacking", template: "A=1", before: "A=\n", want: "A=\n"},
		{name: "nor is one that lost its quote", template: "A=1", before: "A=\"x\n", want: "A=\"x\n"},
		{
			name:     "the duplicate that wins is copied, as it is spelled",
			template: "A=1\nexport A=\"${B}\n\"",
			before:   "B=1\n",
			want:     "B=1\nexport A=\"${B}\n\"\n",
			added:    []string{"A"},
		},
		{
			name:     "a value in backticks is copied whole",
			template: "A=`x\ny`\n",
			before:   "B=1\n",
			want:     "B=1\nA=`x\ny`\n",
			added:    []string{"A"},
		},
		{
			name:     "a key goes above the line that refers to it",
			template: "HOST=db\nURL=${HOST}",
			before:   "URL=${HOST}/x\n",
			want:     "HOST=db\nURL=${HOST}/x\n",
			added:    []string{"HOST"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := values{".env": c.before, ".env.example": c.template}
			result, err := inMemory(t, files).EditFile(t.Context(), "", dotenv.EditRequest{From: ".env.example"})
			require.NoError(t, err)
			assert.Equal(t, c.want, files[".env"])
			assert.Equal(t, c.added, result.Added)
		})
	}
}

func TestPartsApplyInOrderAsOneWrite(t *testing.T) {
	writes := 0
	f := newFolder(t, values{".env.example": example + "OLD=1\nURL=\n"}).hook(func(string) error {
		writes++
		return nil
	})
	result, err := f.EditFile(t.Context(), "", dotenv.EditRequest{
		From:     ".env.example",
		Generate: []dotenv.Secret{{Key: "JWT_SECRET"}, {Key: "DB_PASSWORD"}, {Key: "PORT"}},
		Set:      vars("PORT", "80", "URL", "db://u:${DB_PASSWORD}@db"),
		Unset:    []string{"OLD"},
	})
	require.NoError(t, err)
	assert.Equal(t, 1, writes)
	assert.Regexp(t, `^# The shop
PORT=80

# Signs sessions
# Keep it long
JWT_SECRET=[0-9a-f]{64} # hex
MAIL=
DB_PASSWORD=[0-9a-f]{64}
URL="db://u:\$\{DB_PASSWORD\}@db"
$`, f.files()[".env"])
	assert.Equal(t, []string{"PORT", "JWT_SECRET", "MAIL", "URL"}, result.Added)
	assert.Equal(t, []string{"JWT_SECRET", "DB_PASSWORD"}, result.Generated)
	assert.Equal(t, []string{"PORT", "URL"}, result.Updated)
	assert.Equal(t, []string{"OLD"}, result.Removed)
	assert.Equal(t, []string{"MAIL"}, result.Unfilled)
}

func TestGeneratedFormats(t *testing.T) {
	for _, c := range []struct {
		secret dotenv.Secret
		want   string
	}{
		{dotenv.Secret{}, `[0-9a-f]{64}`},
		{dotenv.Secret{Bytes: 16}, `[0-9a-f]{32}`},
		{dotenv.Secret{Format: dotenv.FormatBase64, Prefix: "base64:"}, `base64:[A-Za-z0-9+/]{43}=`},
		{dotenv.Secret{Format: dotenv.FormatBase64URL}, `[A-Za-z0-9_-]{43}`},
		{dotenv.Secret{Format: dotenv.FormatAlphanumeric, Bytes: 1000}, `[A-Za-z0-9]{1000}`},
		{dotenv.Secret{Format: dotenv.FormatUUID}, `\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-[0-9a-f]{12}`},
		{dotenv.Secret{Prefix: "${A} "}, `'\$\{A\} [0-9a-f]{64}'`},
	} {
		files := values{}
		first, second := c.secret, c.secret
		first.Key = "A"
		second.Key = "B"
		_, err := inMemory(t, files).EditFile(t.Context(), "", dotenv.EditRequest{
			Generate: []dotenv.Secret{first, second},
		})
		require.NoError(t, err)
		assert.Regexp(t, "^A="+c.want+"\nB="+c.want+"\n$", files[".env"])
		written := valuesOf(dotenv.Parse(files[".env"]))
		assert.NotEqual(t, written["A"], written["B"])
	}
}

func TestGenerateReplacesARealValueOnlyWithRotate(t *testing.T) {
	pemStart, _, _ := strings.Cut(pemBlock, "\n")
	for _, c := range []struct {
		name  string
		files values
		real  bool
	}{
		{"a missing key", values{".env": "B=1"}, false},
		{"an empty value", values{".env": "A='' # c"}, false},
		{"a placeholder", values{".env": "A=CHANGE_ME"}, false},
		{"a template's value", values{".env": "A=postgres", "env.sample": "A='postgres'"}, false},
		{"a weak password", values{".env": "A=postgres"}, true},
		{"another profile's value", values{".env": "A=postgres", ".env.prod": "A=postgres"}, true},
		{"a template's value for another key", values{".env": "A=postgres", ".env.example": "B=postgres"}, true},
		{"a template that is a link to the file", values{".env": "A=postgres", ".env.example": "-> .env"}, true},
		{"a value that only others read", values{".env": "A=#" + secret}, true},
		{"a value that lost its quote", values{".env": "A='" + secret}, true},
		{"a PEM block that starts as the template's", values{".env": "A=" + pemBlock, "env": "A=" + pemStart}, true},
		{"lines in backticks", values{".env": "A=`{\n" + secret + "}`", "env": "A=`{\n}`"}, true},
		{"a reference", values{".env": "B=1\nA=${B}"}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, c.files)
			result := f.call("env_file_edit", args{"generate": args{"key": "A"}})
			if c.real {
				assert.Equal(t, []any{"A"}, result.Fields["kept"])
				assert.NotContains(t, result.Fields, "unfilled")
				assert.Equal(t, c.files, f.files())
				result = f.call("env_file_edit", args{"generate": args{"key": "A"}, "rotate": true})
			}
			assert.Equal(t, []any{"A"}, result.Fields["generated"])
			assert.Regexp(t, `^[0-9a-f]{64}$`, valuesOf(dotenv.Parse(f.files()[".env"]))["A"])
		})
	}
}

func setArgs(path, key, value string) args {
	return args{"path": path, "set": args{"key": key, "value": value}}
}

func TestARefusedEditChangesNothing(t *testing.T) {
	const token = "ghp_" + "q7Zp2Xv9Lm4Kd8Rwq7Zp2Xv9Lm4Kd8Rw0123"
	generateA := args{"key": "A"}
	files := values{
		".env":         "DB_PASSWORD=" + secret + "\n",
		".env.example": "A=\n",
		"link.env":     "-> .env.example",
		"dangling.env": "-> .env.dist",
	}
	f := newFolder(t, files)
	for want, requests := range map[toolbelt.Code]map[string]args{
		dotenv.ErrInvalidKey: {
			"to set":      {"path": "new.env", "set": []args{setA, {"key": "a b", "value": 1}}},
			"to generate": {"generate": args{"key": "A=" + secret}},
		},
		toolbelt.ErrInvalidArguments: {
			"too few bytes":       {"set": setA, "generate": args{"key": "B", "bytes": 15}},
			"too many bytes":      {"generate": args{"key": "A", "bytes": 1 << 30}},
			"an unknown format":   {"generate": args{"key": "A", "format": "words"}},
			"one key twice":       {"generate": []args{generateA, generateA}},
			"rotate alone":        {"rotate": true},
			"undo with a change":  {"undo": true, "set": setA},
			"a value from a show": setArgs(".env", "URL", "db://u:<hidden>@db"),
		},
		toolbelt.ErrNotFound: {
			"unset in a mistyped file": {"path": ".env.prdo", "unset": "A"},
			"nothing for a new file":   {"path": ".env.prdo"},
			"a missing folder":         setArgs("no/.env", "A", "1"),
			"a missing template":       {"from": ".env.sample", "set": setA},
		},
		dotenv.ErrWouldLeak: {
			"generating into a template":     {"path": ".env.example", "generate": generateA},
			"generating into a new template": {"path": "env.dist", "generate": generateA},
			"copying real values":            {"path": ".env.example", "from": ".env"},
			"a provider's token":             setArgs(".env.example", "A", token),
			"a password in a URL":            setArgs(".env.example", "A", "db://u:"+secret+"@db"),
			"a random secret":                setArgs(".env.example", "API_KEY", "9f3c1a7e5b2d8046"),
			"the real file's secret":         setArgs(".env.example", "DB_PASSWORD", secret),
			"a link into a template":         setArgs("link.env", "A", "1"),
			"a link to a template to be":     setArgs("dangling.env", "A", "1"),
		},
	} {
		for name, request := range requests {
			assert.ErrorIs(t, f.call("env_file_edit", request).Err, want, name)
		}
	}
	assert.Equal(t, files, f.files())
}

func TestATemplateTakesPlainValuesAndPlaceholders(t *testing.T) {
	want := values{"DEMO_URL": "db://u:demo-4418@db"} // it was there, and stops no edit
	f := newFolder(t, values{".env": "PORT=80", ".env.example": "DEMO_URL=" + want["DEMO_URL"]})
	plain := values{
		"PORT":    "80",
		"API_KEY": "your-api-key",
		"TOKEN":   "",
		"DB_URL":  "postgres://user:password@localhost/shop",
		"MQ_URL":  "amqp://u:${TOKEN}@mq",
	}
	for key, value := range plain {
		assert.NoError(t, f.call("env_file_edit", setArgs(".env.example", key, value)).Err, key)
	}
	maps.Copy(want, plain)
	assert.Equal(t, want, valuesOf(dotenv.Parse(f.files()[".env.example"])))
}

func TestDottedKeysAreEdited(t *testing.T) {
	f := newFolder(t, values{".env": "search.mode = single\napp-name=shop\n"})
	result := f.call("env_file_edit", args{"set": args{"key": "search.mode", "value": "cluster"}, "unset": "app-name"})
	require.NoError(t, result.Err)
	assert.Equal(t, "search.mode = cluster\n", f.files()[".env"])
}

func TestAnEditListsTheSecretsThatAreStillTheTemplates(t *testing.T) {
	f := newFolder(t, values{".env.example": "PORT=80\nA_KEY=demo\nB_KEY=demo\nC_KEY=changeme\nD_KEY=null\n"})
	result := f.call("env_file_edit", args{"from": ".env.example"})
	assert.Equal(t, []any{"A_KEY", "B_KEY"}, result.Fields["sameAsExample"])
	assert.Equal(t, []any{"C_KEY"}, result.Fields["unfilled"])

	result = f.call("env_file_edit", args{"generate": args{"key": "A_KEY"}})
	assert.Equal(t, []any{"B_KEY"}, result.Fields["sameAsExample"])
}

func TestAnEditWarnsOfTheKeysThatReliedOnAValue(t *testing.T) {
	rotate := args{"generate": args{"key": "PW"}, "rotate": true}
	unset := args{"unset": "PW"}
	for _, c := range []struct {
		name, url string
		request   args
		want      string
	}{
		{"a copy of a rotated password", "db://u:" + secret + "!@db", rotate, "line 2: URL: its password is the old"},
		{"an escaped copy", "db://u:" + secret + "%21@db", rotate, "${PW}"},
		{"another password", "db://u:" + secret + "@db", rotate, ""},
		{"a reference to a rotated password", "db://u:${PW}@db", rotate, ""},
		{"a reference to a removed key", "db://u:${PW}@db", unset, "line 1: URL: it refers to a removed key"},
		{"one with a default", "db://u:${PW:-x}@db", unset, ""},
		{"one that was undefined before", "db://u:${OTHER}@db", unset, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFolder(t, values{".env": "PW=" + secret + "!\nURL=" + c.url})
			result := f.call("env_file_edit", c.request)
			require.NoError(t, result.Err)
			if c.want == "" {
				assert.Empty(t, result.Fields["warnings"])
			} else {
				assert.Contains(t, string(result.JSON), c.want)
			}
		})
	}
}

func TestATemplateBesideTheFileIsPointedOut(t *testing.T) {
	f := newFolder(t, values{"web/.env": "A=1", "web/.env.example": "A="})
	for tool, argument := range map[string]string{"env_file_edit": "from", "env_file_check": "example"} {
		err := f.call(tool, args{"path": "web/.env", argument: ".env.example"}).Err
		require.ErrorIs(t, err, toolbelt.ErrNotFound)
		assert.ErrorContains(t, err, `give "web/.env.example"`)
	}
}
