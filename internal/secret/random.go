package secret

import (
	"iter"
	"strings"
)

// The scores from which a word counts as random.
const (
	likelyRandom = 8
	surelyRandom = 24
	randomPart   = 64 // of a stretch within the word, as when a token is glued to a name
)

var (
	letters     = alphabetOf(upperBytes + lowerBytes)
	hexDigits   = alphabetOf(digitBytes + "abcdefABCDEF")
	vowels      = alphabetOf("aeiou")
	rareLetters = alphabetOf("jqxzJQXZ")
)

// LooksRandom reports whether text holds a word that a generator made and no person
// would, such as Xk9mP2q. It is for secrets that have neither a name nor a shape.
func LooksRandom(text string) bool {
	for word := range alphanumericRuns(text) {
		if isAbbreviation(word, len(word) < len(text)) {
			continue
		}
		whole, part := randomness(word)
		if whole >= surelyRandom || part >= randomPart {
			return true
		}
	}
	return false
}

// LeansRandom is a weaker sign than [LooksRandom], taken over all the words of text.
// It is for text that is suspect already.
func LeansRandom(text string) bool {
	total := 0
	for word := range alphanumericRuns(text) {
		whole, _ := randomness(word)
		total += whole
	}
	return total >= likelyRandom
}

func alphanumericRuns(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r > 0x7f || !alphanumeric[r] })
}

// isAbbreviation reports whether word is like LOG4J2 or the X509V3 of X509V3_CERT,
// which score as random text does: it is short, in one case, and either starts
// with a syllable or stands among other words.
func isAbbreviation(word string, amongWords bool) bool {
	const (
		longest     = 12
		shortestHex = 8
		syllable    = 3
	)
	mixedCase := capitals.occursIn(word) && smallLetters.occursIn(word)
	hex := len(word) >= shortestHex && hexDigits.spells(word)
	if len(word) > longest || mixedCase || hex {
		return false
	}
	start := word[:letters.runEnd(word, 0)]
	return amongWords || len(start) >= syllable && strings.ContainsAny(start, "aeiouAEIOU")
}

// randomness scores a word by what random text has and names lack: changes between
// capitals, small letters and digits, rare letters, and few vowels. A capital that
// starts a word, as in apiKey, is one change. Most names are below 0. It also
// returns the score of the word's most random part.
func randomness(word string) (whole, part int) {
	const (
		signScore  = 8
		vowelScore = -4
		byteScore  = -1
	)
	lowest := 0
	for i, b := range []byte(word) {
		whole += byteScore
		if vowels[b] {
			whole += vowelScore
		}
		if rareLetters[b] {
			whole += signScore
		}
		if changesKind(word, i) {
			whole += signScore
		}
		lowest = min(lowest, whole)
		part = max(part, whole-lowest)
	}
	return whole, part
}

// changesKind reports whether a number or a camel-case word starts or ends at offset i.
func changesKind(word string, i int) bool {
	if i == 0 {
		return false
	}
	besideSmall := smallLetters[word[i-1]] || i+1 < len(word) && smallLetters[word[i+1]]
	return digits[word[i-1]] != digits[word[i]] || capitals[word[i]] && besideSmall
}
