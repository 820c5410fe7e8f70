package dotenv_test

import (
	"encoding/base32"
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/dotenv"
)

// shownKeys returns the keys that a check of a file with this text names.
func shownKeys(t *testing.T, text string) (keys []string) {
	t.Helper()
	report, err := inMemory(t, values{".env": text}).CheckFile(t.Context(), dotenv.CheckRequest{})
	require.NoError(t, err)
	for _, info := range report.Keys {
		keys = append(keys, info.Key)
	}
	// Each key is either named or reported as withheld.
	all, err := inMemory(t, values{".env": text}).DiffFiles(t.Context(), ".env", ".env")
	require.NoError(t, err)
	require.Len(t, report.Withheld, all.Same-len(keys))
	return keys
}

// Each text has the real keys FIRST and LAST_KEY, and a piece of a value that
// reads as a key.
var leakCases = []struct{ name, text, piece string }{
	{"pasted base64", "FIRST=1\nc2VjcmV0IHRva2VuIDE=", "c2VjcmV0IHRva2VuIDE"},
	{"pasted base64 with two pads", "FIRST=1\nabcdef== \n", "abcdef"},
	{"pasted base32", "FIRST=1\nONSWGZLUEBSGCYLBMFQWCYLBMFQWCYI=", "ONSWGZLU"},
	{"a pasted password", "FIRST=1\nXk9mP2q=L7 $w", "Xk9mP2q"},
	{"a pasted token with dashes", "FIRST=1\nk9Qz-x7Lm2Pw-Vb4Xj=", "x7Lm2Pw"},
	{"a token glued to words", "FIRST=1\nproductiondatabaseauthorizationvalueq7Zp2Xv9Lm4Kd8Rw=x", "q7Zp2Xv9"},
	{"wrapped base64", "FIRST=" + strings.Repeat("QUJD", 19) + "\nREU=", "REU"},
	{"wrapped base64 under a bad key", "FIRST=1\na/b=" + strings.Repeat("QUJd", 19) + "\nREU=", "REU"},
	{"a value that lost its opening quote", "FIRST=QUJD\nQU+D\nREU=\"", "REU"},
	{"a PEM block with no end", "FIRST=-----BEGIN K-----\nQU+D\nREU=", "REU"},
	{"a value that lost its closing quote", "FIRST=1\nK=\"a\n\nopen_sesame=x y", "open_sesame"},
	{"padding after a lost quote", "FIRST=1\nK=\"a\nB_2=x\nREU=", "REU"},
	{"a value with text after its quote", "FIRST=1\nK='a\nOPEN_SESAME=x\nb' c", "OPEN_SESAME"},
	{"a value with its own quote inside", "FIRST=1\nK='it's\nsesame=x'", "sesame"},
	{"a value in backticks", "FIRST=`a\nsesame=x\n`", "sesame"},
	{"a continued line", "FIRST=a\\\nsesame=x", "sesame"},
}

func TestFileToolsWithholdPiecesOfValues(t *testing.T) {
	for _, c := range leakCases {
		t.Run(c.name, func(t *testing.T) {
			text := c.text + "\nLAST_KEY=\n"
			assert.Subset(t, shownKeys(t, text), []string{"FIRST", "LAST_KEY"})

			other := strings.Replace(text, "=x", "=y", 1) + "#"
			f := newFolder(t, values{".env": text, ".env.copy": text, ".env.other": other, ".env.plain": "P=1\n"})
			for _, call := range []toolCall{
				{"env_file_check", args{"example": ".env.plain"}},
				{"env_file_check", args{"path": ".env.plain", "example": ".env"}},
				{"env_file_switch", args{"profile": "other"}},
				{"env_file_switch", args{"profile": "plain", "run": true}},
				{"env_file_switch", args{"profile": "copy", "run": true}},
				{"env_file_diff", args{"a": ".env", "b": ".env.plain"}},
				{"env_file_diff", args{"a": ".env.other", "b": ".env"}},
				{"env_file_edit", args{"set": args{"key": "N", "value": 1}}},
				{"env_file_edit", args{"path": "new.env", "from": ".env"}},
				{"env_file_edit", args{"path": "new.env", "undo": true}},
			} {
				result := f.call(call.tool, call.args)
				require.NoError(t, result.Err)
				assert.NotContains(t, string(result.JSON), c.piece)
			}
		})
	}
}

func TestRealNamesAreShown(t *testing.T) {
	names := strings.Fields(`
		A x PATH DEBUG S3_BUCKET K8S_E2E_URL AUTH0_CLIENT_ID I18N B2B_API_V2 X509_SHA256 OAuth2ClientId apiKey apiPort
		db_host http_proxy TF_VAR_dbName ConnectionStrings__DefaultConnection Logging__LogLevel__Default
		npm_config_registry iOS_KEY NEXT_PUBLIC_SUPABASE_ANON_KEY PYTHONUNBUFFERED NEO4J_dbms_memory_heap_max__size
		AzureWebJobsStorage ED25519_KEY L1_L2_RPC Foo Auth0ClientId i18nLocale oauth2_client_id e2eBaseUrl
		AzureAdB2C__Instance awsS3BucketName jwtRS256Key fbAppId k8sApiUrl StripeWebhookSigningSecret
		Base64EncodedServiceAccountKey PYTHONDONTWRITEBYTECODE LOG4J2_LEVEL LOG4J2 X509V3_CA discovery.type app-name
		database.default.DBPrefix app.forceGlobalSecureRequests xpack.security.enabled log4j2.formatMsgNoLookups`)
	assert.Equal(t, []string{"EMPTY"}, shownKeys(t, "a lost comment\nEMPTY="))
	for _, value := range []string{"=", "=x", "=''"} {
		assert.Equal(t, names, shownKeys(t, strings.Join(names, value+"\n")+value))
	}
}

func TestOrdinaryLinesHideNoKeyBelowThem(t *testing.T) {
	for name, line := range map[string]string{
		"a long hex secret":           "A=" + strings.Repeat("9f3c", 16),
		"a long token":                "A=" + strings.Repeat("QuJd", 16),
		"a section":                   "[database]",
		"a dashed key":                "my-key=1",
		"text after a pair of quotes": `A="x" y`,
		"an apostrophe in quotes":     `A='it's'`,
		"JSON in double quotes":       `A="{"k":"v"}"`,
	} {
		t.Run(name, func(t *testing.T) {
			for _, key := range []string{"PASSWORD", "apiKey"} {
				assert.Subset(t, shownKeys(t, line+"\n"+key+"=\nhost=x\n"), []string{key, "host"})
			}
		})
	}
}

func TestWithheldKeyStillCountsAgainstTheExample(t *testing.T) {
	w := inMemory(t, values{".env": "", ".env.example": "abcdef=="})
	report, err := w.CheckFile(t.Context(), dotenv.CheckRequest{Example: ".env.example"})
	require.NoError(t, err)
	assert.Empty(t, report.Missing)
	assert.False(t, report.Valid)
}

func TestRandomTokensAreWithheld(t *testing.T) {
	random := rand.NewChaCha8([32]byte{6})
	for _, encode := range []func([]byte) string{
		base64.StdEncoding.EncodeToString, base64.URLEncoding.EncodeToString, base32.StdEncoding.EncodeToString,
	} {
		for size := 16; size <= 64; size++ {
			var text strings.Builder
			for range 20 {
				token := make([]byte, size)
				_, _ = random.Read(token)
				text.WriteString(encode(token) + "\n\n")
			}
			assert.Empty(t, shownKeys(t, text.String()))
		}
	}
}
