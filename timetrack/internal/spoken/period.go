package spoken

import (
	"time"

	"github.com/toolbelt/toolbelt/internal/isotime"
)

// Period returns the window of whole local days that has this name, one of timetrack.Period's.
func Period(name string, now time.Time) (from, to time.Time) {
	const day, week = isotime.Day, 7 * isotime.Day
	today := isotime.WallOf(now).Midnight()
	monday := today - isotime.Wall((now.Weekday()+6)%7)*day
	month := today - isotime.Wall(now.Day()-1)*day
	monthsGone := int(now.Month() - time.January)
	quarter := month.AddMonths(-(monthsGone % 3))
	year := month.AddMonths(-monthsGone)

	var first, next isotime.Wall
	switch name {
	case "today":
		first, next = today, today+day
	case "yesterday":
		first, next = today-day, today
	case "week":
		first, next = monday, monday+week
	case "lastWeek":
		first, next = monday-week, monday
	case "month":
		first, next = month, month.AddMonths(1)
	case "lastMonth":
		first, next = month.AddMonths(-1), month
	case "quarter":
		first, next = quarter, quarter.AddMonths(3)
	case "lastQuarter":
		first, next = quarter.AddMonths(-3), quarter
	case "year":
		first, next = year, year.AddMonths(12)
	case "lastYear":
		first, next = year.AddMonths(-12), year
	}
	return first.StartOfDay(now.Location()), next.StartOfDay(now.Location())
}
