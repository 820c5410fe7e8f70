package secret

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A meaning is what one word says about the value of a name that holds it.
type meaning uint8

const (
	neutral      meaning = iota
	secretWord           // the value is a secret
	secretAtEnd          // it is one if the name ends here: REDIS_AUTH, but not AUTH_PROVIDER
	describes            // the value is a fact about a secret named before: PASSWORD_FILE, TOKEN_TTL
	qualifiesKey         // a "key" that follows is no secret: PUBLIC_KEY, SORT_KEY
)

var meanings = func() map[string]meaning {
	words := map[meaning]string{
		secretWord: `password passwords passwd pass pwd pw passphrase passcode secret secrets token key
			apikey apikeys credential credentials creds salt pepper psk skey mnemonic`,
		secretAtEnd: `auth authorization cookie jwt pat pin keys`,
		describes: `file filename path dir directory folder name names prefix suffix header type format
			length len size min max limit count ttl timeout lifetime age expiry expires expiration expire
			duration interval seconds minutes hours days enabled disabled required method mode policy
			algorithm alg rounds url uri endpoint host port user username issuer audience provider driver
			error exception scheme table broker hasher regex pattern bits strategy attempts validity
			strength complexity budget`,
		qualifiesKey: `public publishable sort partition primary foreign cache routing idempotency`,
	}
	meanings := map[string]meaning{}
	for meaning, list := range words {
		for word := range strings.FieldsSeq(list) {
			meanings[word] = meaning
		}
	}
	return meanings
}()

// gluedEndings make a secret of a word that ends in one, as PGPASSWORD does. "key"
// and "pass" are not among them, for the sake of MONKEY and BYPASS.
var gluedEndings = []string{
	"password", "passwd", "secret", "token", "apikey", "secretkey", "accesskey", "privatekey", "masterkey", "authkey",
	"appkey", "privkey", "encryptionkey", "signingkey", "sessionkey", "licensekey", "passphrase",
	"bindpw", "rootpw", "adminpw", "dbpass", "rootpass", "adminpass", "userpass", "smtppass", "mailpass",
}

// IsName reports whether a key's name says that its value is a secret. Words count
// whole, so KEYBOARD and BYPASS do not, and nor does a fact about a secret, such
// as PASSWORD_FILE or TOKEN_TTL.
func IsName(key string) bool {
	if key == "PWD" { // the working directory
		return false
	}
	isSecret := false
	previous := neutral
	for word := range wordsOf(key) {
		word = strings.ToLower(word)
		current := meaningOf(word)
		switch current {
		case secretWord:
			isSecret = isSecret || word != "key" || previous != qualifiesKey
		case describes:
			isSecret = false
		}
		previous = current
	}
	return isSecret || previous == secretAtEnd
}

func meaningOf(word string) meaning {
	known := meanings[word]
	if known != neutral {
		return known
	}
	for _, ending := range gluedEndings {
		if strings.HasSuffix(word, ending) {
			return secretWord
		}
	}
	return neutral
}

// wordsOf yields the runs of letters in a name, split again where camel case starts a word.
func wordsOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(name); {
			end := capitals.runEnd(name, start)
			switch {
			case end-start <= 1:
				end = smallLetters.runEnd(name, end)
			case end < len(name) && smallLetters[name[end]]:
				end-- // the last capital of APIKey starts the next word
			}
			if end > start && !yield(name[start:end]) {
				return
			}
			start = max(end, start+1)
		}
	}
}

// templateParts mark a file that is meant to be shared.
var templateParts = []string{"example", "sample", "template", "dist", "defaults"}

// codeExtensions mark a file such as env.go or .env.d.ts, which is about variables
// and does not hold them.
var codeExtensions = []string{
	".go", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".py", ".rb", ".php", ".rs", ".java", ".kt", ".c", ".h",
	".md", ".html",
}

// otherEnvFiles are the names that Flask, Wrangler and those who avoid hidden files give to a .env.
var otherEnvFiles = []string{
	".flaskenv", ".dev.vars", "env.local", "env.dev", "env.development", "env.staging", "env.prod", "env.production",
}

// IsTemplate reports whether the file at name is a template, such as .env.example,
// or CodeIgniter's env.
func IsTemplate(name string) bool {
	base := baseName(name)
	parts := strings.FieldsFunc(base, isNameSeparator)
	return base == "env" || slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains(templateParts, part)
	})
}

// IsEnvFile reports whether the file at name holds variables: .env, .env.local,
// .env-prod, prod.env, .mcp.env.example, env.example and the like. Templates count.
func IsEnvFile(name string) bool {
	base := strings.TrimSuffix(baseName(name), "~") // an editor's copy
	if slices.Contains(codeExtensions, path.Ext(base)) {
		return false
	}
	if strings.HasSuffix(base, ".env") || strings.Contains(base, ".env.") || slices.Contains(otherEnvFiles, base) {
		return true
	}
	if strings.HasPrefix(base, ".env-") || strings.HasPrefix(base, ".env_") {
		return true
	}
	parts := strings.FieldsFunc(base, isNameSeparator)
	return len(parts) > 0 && parts[0] == "env" && IsTemplate(base)
}

// baseName is in small letters, since many disks ignore case.
func baseName(name string) string { return strings.ToLower(filepath.Base(name)) }

func isNameSeparator(r rune) bool { return r == '.' || r == '-' || r == '_' }
