package spoken

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/toolbelt/toolbelt/internal/isotime"
)

var errUnknownForm = errors.New("is not a time that can be read without a guess")

// Read reads what [isotime.Read] does, and in any letter case:
//
//	now    09:00    9:30 PM    noon    yesterday 14:00    monday at 9am    last fri
//	-20m   20 minutes ago      1h30m ago     half an hour ago     2 days ago 14:00
//
// Its errors read on from the quoted time.
func Read(s string) (Time, error) {
	stamp, err := isotime.Read(s)
	if err == nil {
		return fromStamp(stamp), nil
	}
	if !errors.Is(err, isotime.ErrUnknownForm) {
		return Time{}, err
	}
	s = isotime.Normalize(strings.ReplaceAll(s, ", ", " "))
	if t, ok := readAgo(s); ok {
		return t, nil
	}
	if t, ok := readDayAndClock(s); ok {
		return t, nil
	}
	return Time{}, errUnknownForm
}

// ReadBound is Read for an end of a window, which can also be a month: 2026-12.
func ReadBound(s string) (Time, error) {
	month, err := time.Parse("2006-1", strings.ReplaceAll(isotime.Normalize(s), "/", "-"))
	if err != nil {
		return Read(s)
	}
	return Time{kind: inMonth, date: isotime.WallOf(month)}, nil
}

func fromStamp(stamp isotime.Stamp) Time {
	date := stamp.Wall.Midnight()
	return Time{kind: onDate, date: date, hasClock: !stamp.DateOnly, clock: stamp.Wall - date, zone: stamp.Zone}
}

// readDayAndClock reads a day, a clock time, or both in either order.
func readDayAndClock(s string) (Time, bool) {
	words := slices.DeleteFunc(strings.Fields(s), func(word string) bool { return word == "AT" || word == "ON" })
	if len(words) == 0 {
		return Time{}, false
	}
	for split := range len(words) + 1 {
		head := strings.Join(words[:split], " ")
		tail := strings.Join(words[split:], " ")
		if t, ok := readParts(head, tail); ok {
			return t, true
		}
		if t, ok := readParts(tail, head); ok {
			return t, true
		}
	}
	return Time{}, false
}

func readParts(day, clock string) (Time, bool) {
	t, ok := readDay(day)
	if !ok || clock == "" {
		return t, ok
	}
	t.hasClock = true
	switch clock {
	case "NOON":
		clock = "12:00"
	case "MIDNIGHT": // beside a day, it could be either end of that
		return t, t.kind == clockAlone
	}
	t.clock, ok = isotime.Clock(clock)
	if ok {
		return t, true
	}
	withOffset, err := isotime.Read("1970-01-01 " + clock)
	t.clock, t.zone = withOffset.Wall, withOffset.Zone
	return t, err == nil && t.zone != nil && !withOffset.DateOnly && strings.Contains(clock, ":")
}

func readDay(s string) (Time, bool) {
	switch s {
	case "":
		return Time{kind: clockAlone}, true
	case "TODAY":
		return Time{kind: daysAgo}, true
	case "YESTERDAY":
		return Time{kind: daysAgo, days: 1}, true
	case "TOMORROW":
		return Time{kind: daysAgo, days: -1}, true
	}
	if t, ok := readWeekday(s); ok {
		return t, true
	}
	if t, ok := readAgo(s); ok && t.days > 0 && t.elapsed == 0 {
		return Time{kind: daysAgo, days: t.days}, true
	}
	stamp, err := isotime.Read(s)
	return fromStamp(stamp), err == nil && stamp.DateOnly && stamp.Zone == nil
}

func readWeekday(s string) (Time, bool) {
	const shortest = len("MON")
	t := Time{kind: onWeekday}
	name, last := strings.CutPrefix(s, "LAST ")
	if last {
		t.kind = onEarlierWeekday
	}
	for t.weekday = time.Sunday; t.weekday <= time.Saturday; t.weekday++ {
		if len(name) >= shortest && strings.HasPrefix(strings.ToUpper(t.weekday.String()), name) {
			return t, true
		}
	}
	return Time{}, false
}

const day = 24 * time.Hour

var (
	// lengthPart is one number with its unit, as in "1H" or "30 MINUTES".
	lengthPart = regexp.MustCompile(`^(\d{1,6}(?:\.\d{1,6})?) ?([A-Z]+) ?(?:AND )?`)

	units = map[string]time.Duration{
		"S": time.Second, "SEC": time.Second, "SECS": time.Second, "SECOND": time.Second, "SECONDS": time.Second,
		"M": time.Minute, "MIN": time.Minute, "MINS": time.Minute, "MINUTE": time.Minute, "MINUTES": time.Minute,
		"H": time.Hour, "HR": time.Hour, "HRS": time.Hour, "HOUR": time.Hour, "HOURS": time.Hour,
		"D": day, "DAY": day, "DAYS": day,
		"W": 7 * day, "WEEK": 7 * day, "WEEKS": 7 * day,
	}

	numberWords = map[string]int{
		"A": 1, "AN": 1, "ONE": 1, "TWO": 2, "THREE": 3, "FOUR": 4, "FIVE": 5, "SIX": 6, "SEVEN": 7, "EIGHT": 8,
		"NINE": 9, "TEN": 10, "ELEVEN": 11, "TWELVE": 12, "THIRTEEN": 13, "FOURTEEN": 14, "FIFTEEN": 15,
		"SIXTEEN": 16, "SEVENTEEN": 17, "EIGHTEEN": 18, "NINETEEN": 19,
		"TWENTY": 20, "THIRTY": 30, "FORTY": 40, "FIFTY": 50, "SIXTY": 60, "NINETY": 90,
	}

	halfHours = strings.NewReplacer("HALF AN HOUR", "30 MINUTES", "HOUR AND A HALF", "HOUR 30 MINUTES")
)

// readAgo reads "now", and a length with "ago" behind it or a minus ahead.
func readAgo(s string) (Time, bool) {
	const longest = 100 * 365 * day
	t := Time{kind: ago}
	if s == "NOW" {
		return t, true
	}
	rest, marked := strings.CutSuffix(s, " AGO")
	if !marked {
		rest, marked = strings.CutPrefix(s, "-")
	}
	rest = inDigits(halfHours.Replace(rest))
	if !marked || rest == "" {
		return Time{}, false
	}
	total := 0.0
	for rest != "" {
		part := lengthPart.FindStringSubmatch(rest)
		if part == nil {
			return Time{}, false
		}
		count, _ := strconv.ParseFloat(part[1], 64) // the pattern has checked it
		unit, known := units[part[2]]
		length := count * float64(unit)
		total += length
		switch {
		case !known || total > float64(longest):
			return Time{}, false
		case unit >= day && count == math.Trunc(count):
			t.days += int(count) * int(unit/day)
		default:
			t.elapsed += time.Duration(length).Round(time.Millisecond)
		}
		rest = rest[len(part[0]):]
	}
	return t, true
}

// inDigits returns "TWENTY-FIVE MINUTES" as "25 MINUTES".
func inDigits(s string) string {
	var words []string
	tens := 0 // the last word's number, if a digit can follow it
	for word := range strings.FieldsSeq(strings.ReplaceAll(s, "Y-", "Y ")) {
		number, isNumber := numberWords[word]
		switch {
		case isNumber && tens > 0 && number < 10:
			words[len(words)-1] = strconv.Itoa(tens + number)
		case isNumber:
			words = append(words, strconv.Itoa(number))
		default:
			words = append(words, word)
		}
		tens = 0
		if number >= 20 {
			tens = number
		}
	}
	return strings.Join(words, " ")
}
