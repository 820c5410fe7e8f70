package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/internal/secret"
)

func TestNamesDoNotLookRandom(t *testing.T) {
	names := strings.FieldsSeq(`
		LOG4J2 LOG4J2_LEVEL LOG4J2CONFIG log4j2.formatMsgNoLookups Log4j2Level SLF4J2_PROVIDER NEO4J5_URI
		X509V3_CERT B2B2C_MODE S3V4_SIGNING K8S_E2E_URL H264X2_PRESET AJAX_XHR X2X_URL OAuth2ClientId jwtRS256Key
		your-encryption-key-32-chars-min PYTHONDONTWRITEBYTECODE`)
	for name := range names {
		assert.False(t, secret.LooksRandom(name), name)
	}
}

func TestGeneratedWordsLookRandom(t *testing.T) {
	for kind, text := range map[string]string{
		"a short password":          "Xk9mP2q",
		"a password in one case":    "k9x2q7z",
		"hex":                       "9f3c1a7e5b2d8046",
		"a UUID":                    "3f2b9c1a-4d5e-4a6b-8c7d-1e2f3a4b5c6d",
		"a token among words":       "DB_q7Zp2Xv9Lm4Kd8Rw_URL",
		"a token glued to the name": "productiondatabaseauthorizationvalueq7Zp2Xv9Lm4Kd8Rw",
	} {
		assert.True(t, secret.LooksRandom(text), kind)
	}
}

func TestLeansRandomAddsUpShortWords(t *testing.T) {
	const token = "aB3_xY_k9Q"
	assert.False(t, secret.LooksRandom(token))
	assert.True(t, secret.LeansRandom(token))
	assert.False(t, secret.LeansRandom("StripeWebhookSigningSecret"))
}
