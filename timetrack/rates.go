package timetrack

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/text"
	"github.com/toolbelt/toolbelt/timetrack/internal/billing"
	"github.com/toolbelt/toolbelt/timetrack/internal/book"
	"github.com/toolbelt/toolbelt/timetrack/internal/filter"
	"github.com/toolbelt/toolbelt/timetrack/internal/importer"
)

// Money is a decimal such as "87.50", in no currency. A rate can have up to six decimals,
// and an amount has two.
type Money string

// A Rate is the price of an hour on a project.
type Rate struct {
	// Project is a name, or a pattern such as "acme/*". Empty means all others. The
	// closest fit counts.
	Project string `json:"project,omitzero"`

	Rate Money `json:"rate"`
}

func parseRates(list []Rate) (billing.Rates, error) {
	rates := billing.Rates{}
	for _, given := range list {
		if given == (Rate{}) {
			continue
		}
		project := strings.TrimSpace(given.Project)
		rate, err := billing.ParseRate(string(given.Rate))
		if err != nil {
			return nil, invalid("%w", err)
		}
		if earlier, taken := rates[project]; taken && earlier != rate {
			return nil, invalid("the project %s has two rates; give one", text.Quote(project))
		}
		rates[project] = rate
	}
	return rates, nil
}

// ratesWith returns the configured rates with the call's over them. It warns of one that fits
// no project, as a mistyped name would leave the work at the default rate.
func (l *Ledger) ratesWith(list []Rate, state *State) (billing.Rates, error) {
	given, err := parseRates(list)
	if err != nil || len(given) == 0 {
		return l.rates, err
	}
	projects := l.book().Projects()
	var unused []string
	for _, pattern := range slices.Sorted(maps.Keys(given)) {
		fits := func(project string) bool { return filter.MatchProject(pattern, project) }
		if pattern != "" && !slices.ContainsFunc(projects, fits) {
			unused = append(unused, text.Quote(pattern))
		}
	}
	if len(unused) > 0 {
		state.warnf("no project of the ledger fits the rate for %s; check the spelling", book.Some(unused, mostNamed))
	}
	rates := billing.Rates{}
	maps.Copy(rates, l.rates)
	maps.Copy(rates, given)
	return rates, nil
}

// mostNamed bounds the names that one warning lists.
const mostNamed = 10

// warnOfSums adds the warnings about a selection whose time is being added up.
func (l *Ledger) warnOfSums(now time.Time, s selection, state *State) {
	state.Warnings = append(state.Warnings, l.check(now).Summed(s.entries, s.terms.From, s.terms.To)...)
	if len(s.terms.Rates) > 0 {
		s.warnOfAmount(state)
	}
}

// warnOfAmount names the time that an amount leaves out, and the time that perhaps it should.
func (s selection) warnOfAmount(state *State) {
	unrated := map[string]Millis{}
	var open, nonBillable []*book.Entry
	for _, e := range s.entries {
		start, end := s.terms.Clip(e)
		rate, hasRate := s.terms.Rates.Of(e.Project)
		switch {
		case end <= start:
		case !hasRate:
			unrated[e.Project] += Millis(end - start)
		case e.Open():
			open = append(open, e)
		case rate > 0 && slices.Contains(e.Tags, importer.NonBillable):
			nonBillable = append(nonBillable, e)
		}
	}
	var names []string
	for _, project := range slices.Sorted(maps.Keys(unrated)) {
		names = append(names, text.Quote(project)+" ("+unrated[project].String()+")")
	}
	if len(names) > 0 {
		state.warnf("time with no rate adds nothing to the amount: %s", book.Some(names, mostNamed))
	}
	if len(open) > 0 {
		state.warnf("the amount includes %s, which is still running", book.IDs(open))
	}
	if len(nonBillable) > 0 {
		state.warnf("the amount includes %s, tagged %s; withoutTag leaves such entries out",
			book.IDs(nonBillable), importer.NonBillable)
	}
}
