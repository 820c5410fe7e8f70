package secret

import "strings"

// A provider is a family of tokens that start alike.
type provider struct {
	prefixes []string
	body     *alphabet
	shortest int // of the body

	// common marks a prefix that also occurs in names and prose. It must start a
	// word, and the body must not read as words.
	common bool
}

var (
	upperAndDigits = alphabetOf(upperBytes + digitBytes)
	dottedBase64   = alphabetOf(alnumBytes + "-_.")
	pathBytes      = alphabetOf(alnumBytes + "/")
	webhookBytes   = alphabetOf(alnumBytes + "/-_")
	bearerBytes    = alphabetOf(alnumBytes + "-._~+/=|")
)

var providers = []provider{
	// GitHub and GitLab
	{prefixes: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, body: alphanumeric, shortest: 20},
	{prefixes: []string{"github_pat_", "glpat-", "gldt-", "glrt-", "glptt-"}, body: base64URL, shortest: 20},
	// Slack
	{prefixes: []string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-1-"}, body: base64URL, shortest: 16},
	{prefixes: []string{"hooks.slack.com/services/"}, body: pathBytes, shortest: 40},
	// Discord
	{prefixes: []string{"discord.com/api/webhooks/", "discordapp.com/api/webhooks/"}, body: webhookBytes, shortest: 60},
	// Stripe
	{prefixes: []string{"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"}, body: alphanumeric, shortest: 16},
	// Anthropic, OpenAI, Groq, xAI and Hugging Face
	{prefixes: []string{"sk-ant-", "sk-proj-"}, body: base64URL, shortest: 20},
	{prefixes: []string{"sk-", "gsk_", "xai-"}, body: base64URL, shortest: 20, common: true},
	{prefixes: []string{"hf_"}, body: alphanumeric, shortest: 30, common: true},
	// Amazon, Google and DigitalOcean
	{prefixes: []string{"AKIA", "ASIA"}, body: upperAndDigits, shortest: 16, common: true},
	{prefixes: []string{"AIza"}, body: base64URL, shortest: 30, common: true},
	{prefixes: []string{"ya29.", "GOCSPX-", "dop_v1_"}, body: base64URL, shortest: 24},
	// npm, PyPI and Docker Hub
	{prefixes: []string{"npm_"}, body: alphanumeric, shortest: 32},
	{prefixes: []string{"pypi-AgE", "dckr_pat_"}, body: base64URL, shortest: 24},
	// SendGrid and Vault
	{prefixes: []string{"SG.", "hvs."}, body: dottedBase64, shortest: 24, common: true},
	// Shopify, Supabase, Linear, Sentry, Tailscale and age
	{prefixes: []string{"shpat_", "shpss_", "sbp_", "lin_api_", "sntrys_"}, body: alphanumeric, shortest: 30},
	{prefixes: []string{"tskey-auth-", "tskey-api-", "AGE-SECRET-KEY-1"}, body: base64URL, shortest: 24},
}

func providerPrefixes() []string {
	var prefixes []string
	for _, provider := range providers {
		prefixes = append(prefixes, provider.prefixes...)
	}
	return prefixes
}

// A prefixed is one prefix of a provider.
type prefixed struct {
	prefix string
	*provider
}

// prefixesAt holds the providers' prefixes by their first byte.
var prefixesAt = func() (index [256][]prefixed) {
	for i := range providers {
		for _, prefix := range providers[i].prefixes {
			index[prefix[0]] = append(index[prefix[0]], prefixed{prefix, &providers[i]})
		}
	}
	return index
}()

func (s *scanner) providerToken(offset int) int {
	const longestJudged = 256 // so that a long run of prefixes is not read again for each
	for _, candidate := range prefixesAt[s.text[offset]] {
		start, found := s.after(offset, candidate.prefix)
		if !found || candidate.common && !s.startsToken(offset) {
			continue
		}
		judged := s.text[start:min(start+longestJudged, len(s.text))]
		if candidate.issued(judged[:candidate.body.runEnd(judged, 0)]) {
			end := candidate.body.runEnd(s.text, start)
			s.add(ProviderToken, offset, end)
			return end
		}
	}
	return offset
}

// startsToken is startsWord, except inside a long run of base64, where any short
// prefix turns up after a "+" or "/" sooner or later.
func (s *scanner) startsToken(offset int) bool {
	const base64Run = 48
	inBase64 := offset >= base64Run && s.text[offset-1] != '=' && base64Bytes.spells(s.text[offset-base64Run:offset])
	return !inBase64 && startsWord(s.text, offset)
}

// issued reports whether body can be a real token's, and is not a placeholder or a name.
func (p *provider) issued(body string) bool {
	const shortestRandomRun = 16
	lower := strings.ToLower(body)
	if len(body) < p.shortest || strings.HasPrefix(lower, "your") || strings.HasSuffix(lower, "xxxxxxxx") {
		return false
	}
	if !p.common {
		return true
	}
	run := alphanumeric.longestRun(body)
	if len(run) < shortestRandomRun {
		return digits.occursIn(body) && capitals.occursIn(body) && smallLetters.occursIn(body)
	}
	return digits.occursIn(run) || p.body != dottedBase64 && capitals.occursIn(run)
}

// jwtStart is `{"` and a letter in base64.
const jwtStart = "eyJ"

func (s *scanner) jwt(offset int) int {
	const shortestPart = 8
	_, found := s.after(offset, jwtStart)
	if !found {
		return offset
	}
	end := dottedBase64.runEnd(s.text, offset)
	token := strings.TrimRight(s.text[offset:end], ".")
	header, rest, _ := strings.Cut(token, ".")
	if len(header) >= shortestPart && len(rest) >= shortestPart {
		s.add(JWT, offset, offset+len(token))
	}
	return end
}

// authorization finds the credentials after "Bearer" or "Basic". Both words occur
// in prose, so outside a header what follows must not read as a word.
func (s *scanner) authorization(offset int) int {
	const (
		shortestInProse = 12
		headerReach     = len(`Authorization": ["`) + 4
	)
	schemeEnd, found := s.after(offset, "Bearer ", "bearer ", "BEARER ", "Bearer%20", "Basic ")
	if !found {
		return offset
	}
	start := blanks.runEnd(s.text, schemeEnd)
	end := bearerBytes.runEnd(s.text, start)
	token := strings.TrimRight(s.text[start:end], ".")

	before := strings.ToLower(s.text[max(offset-headerReach, 0):offset])
	inHeader := strings.Contains(before, "authorization") && strings.ContainsAny(before, ":=")
	isBearer := !strings.HasPrefix(s.text[offset:], "Basic")
	mixedCase := len(token) > 1 && capitals.occursIn(token[1:]) && smallLetters.occursIn(token)
	random := len(token) >= shortestInProse && (digits.occursIn(token) || mixedCase)
	if isBearer && random || inHeader && token != "" && !isState(token) {
		s.add(Bearer, start, start+len(token))
	}
	return end
}
