package timetrack

import (
	"time"

	"github.com/toolbelt/toolbelt/internal/isotime"
)

// A Period is a window of whole local days around the present. Weeks are ISO weeks,
// from Monday, and quarters are those of the calendar year.
type Period string

// The periods. The empty one is PeriodNone.
const (
	PeriodNone        Period = "none"
	PeriodToday       Period = "today"
	PeriodYesterday   Period = "yesterday"
	PeriodWeek        Period = "week"
	PeriodLastWeek    Period = "lastWeek"
	PeriodMonth       Period = "month"
	PeriodLastMonth   Period = "lastMonth"
	PeriodQuarter     Period = "quarter"
	PeriodLastQuarter Period = "lastQuarter"
	PeriodYear        Period = "year"
	PeriodLastYear    Period = "lastYear"
)

var periods = []Period{
	PeriodNone, PeriodToday, PeriodYesterday, PeriodWeek, PeriodLastWeek, PeriodMonth, PeriodLastMonth,
	PeriodQuarter, PeriodLastQuarter, PeriodYear, PeriodLastYear,
}

func (p Period) isSet() bool {
	return p != "" && p != PeriodNone
}

// bounds returns the window of a period that is set.
func (p Period) bounds(now time.Time) (from, to time.Time) {
	const day, week = isotime.Day, 7 * isotime.Day
	today := isotime.WallOf(now).Midnight()
	monday := today - isotime.Wall((now.Weekday()+6)%7)*day
	month := today - isotime.Wall(now.Day()-1)*day
	monthsGone := int(now.Month() - time.January)
	quarter := month.AddMonths(-(monthsGone % 3))
	year := month.AddMonths(-monthsGone)

	var first, next isotime.Wall
	switch p {
	case PeriodToday:
		first, next = today, today+day
	case PeriodYesterday:
		first, next = today-day, today
	case PeriodWeek:
		first, next = monday, monday+week
	case PeriodLastWeek:
		first, next = monday-week, monday
	case PeriodMonth:
		first, next = month, month.AddMonths(1)
	case PeriodLastMonth:
		first, next = month.AddMonths(-1), month
	case PeriodQuarter:
		first, next = quarter, quarter.AddMonths(3)
	case PeriodLastQuarter:
		first, next = quarter.AddMonths(-3), quarter
	case PeriodYear:
		first, next = year, year.AddMonths(12)
	case PeriodLastYear:
		first, next = year.AddMonths(-12), year
	}
	return first.StartOfDay(now.Location()), next.StartOfDay(now.Location())
}
