package billing

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/internal/text"
)

// A Rate is the price of an hour, in millionths of the currency.
type Rate int64

var decimal = regexp.MustCompile(`^(\d{1,12})(?:\.(\d{1,6}))?$`)

// parseRate reads a decimal such as 95 or 87.50. It takes no comma, which marks decimals in
// one country and thousands in the next.
func parseRate(s string) (Rate, error) {
	match := decimal.FindStringSubmatch(strings.TrimSpace(s))
	if match == nil {
		return 0, fmt.Errorf("the rate %s is not a plain decimal; write it like 95 or 87.50, "+
			"with no currency, sign or comma", text.Quote(s))
	}
	millionths := (match[2] + "000000")[:6]
	rate, err := strconv.ParseInt(match[1]+millionths, 10, 64)
	return Rate(rate), err
}

// Rates holds a rate for each project, for patterns such as "acme/*", and under the empty
// name for all others.
type Rates map[string]Rate

// Add reads a rate for the project, which must not have another.
func (r Rates) Add(project, given string) error {
	project = strings.TrimSpace(project)
	rate, err := parseRate(given)
	if err != nil {
		return err
	}
	if earlier, taken := r[project]; taken && earlier != rate {
		return fmt.Errorf("the project %s has two rates; give one", text.Quote(project))
	}
	r[project] = rate
	return nil
}

// Of returns the rate whose name fits the project most closely, if any does.
func (r Rates) Of(project string) (Rate, bool) {
	if len(r) == 0 {
		return 0, false
	}
	if rate, ok := r[project]; ok {
		return rate, true
	}
	for parent := project; parent != ""; parent = parent[:max(strings.LastIndex(parent, "/"), 0)] {
		if rate, ok := r[parent+"/*"]; ok {
			return rate, true
		}
	}
	rate, ok := r[""]
	return rate, ok
}

// Money is an exact sum of milliseconds times rates. The zero Money is nothing. It must not
// be copied once it is used.
type Money struct {
	sum, time, rate big.Int // the last two spare an allocation in Add
}

// perCent is how much of Money's sum makes a cent.
const perCent = 3_600_000 * 10_000

// Add adds so many milliseconds at a rate.
func (m *Money) Add(ms int64, rate Rate) {
	if rate == 0 {
		return
	}
	m.time.SetInt64(ms)
	m.rate.SetInt64(int64(rate))
	m.sum.Add(&m.sum, m.time.Mul(&m.time, &m.rate))
}

// cents rounds half a cent up.
func (m *Money) cents() *big.Int {
	cents := new(big.Int).Add(&m.sum, big.NewInt(perCent/2))
	return cents.Quo(cents, big.NewInt(perCent))
}

// String returns the sum with two decimals.
func (m *Money) String() string {
	return formatCents(m.cents())
}

// Carry adds part to m, and returns by how much that raised m's two decimals. Parts that
// are priced this way add up to the whole: three thirds of 100 are 33.33, 33.34 and 33.33.
func (m *Money) Carry(part *Money) string {
	before := m.cents()
	m.sum.Add(&m.sum, &part.sum)
	return formatCents(before.Sub(m.cents(), before))
}

func formatCents(cents *big.Int) string {
	digits := cents.String()
	digits = strings.Repeat("0", max(len("000")-len(digits), 0)) + digits
	return digits[:len(digits)-2] + "." + digits[len(digits)-2:]
}
