package book

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// The limits on what is written, in bytes but for the number of tags. Longer stored text still loads.
const (
	MaxName = 1000
	maxNote = 8000
	maxTag  = 100
	maxTags = 50
)

// Clean returns e with its text as it is stored: names trimmed, and no blank or repeated
// tag. The error names the first limit that it breaks.
func Clean(e Entry) (Entry, error) {
	e.Task = strings.TrimSpace(e.Task)
	e.Project = strings.TrimSpace(e.Project)
	tags, tagsErr := CleanTags(e.Tags)
	e.Tags = tags
	return e, cmp.Or(
		checkText("task", e.Task, MaxName),
		checkText("project", e.Project, MaxName),
		checkText("note", e.Note, maxNote),
		tagsErr,
	)
}

// CleanTags is [Clean] for tags alone. It returns a new slice.
func CleanTags(tags []string) ([]string, error) {
	var clean []string
	for _, tag := range tags {
		tag = strings.TrimSpace(tag)
		if tag == "" || slices.Contains(clean, tag) {
			continue
		}
		if len(clean) == maxTags {
			return nil, fault.New(toolbelt.ErrTooLarge, "there are more tags than the limit of %d; send fewer", maxTags)
		}
		if err := checkText("a tag", tag, maxTag); err != nil {
			return nil, err
		}
		clean = append(clean, tag)
	}
	return clean, nil
}

func checkText(name, s string, limit int) error {
	switch {
	case len(s) > limit:
		return fault.New(toolbelt.ErrTooLarge,
			"%s takes %d bytes, over the limit of %d; shorten it", name, len(s), limit)
	case !utf8.ValidString(s): // JSON could not give the same bytes back
		return fault.New(toolbelt.ErrInvalidArguments, "%s is not valid UTF-8; convert it first", name)
	}
	return nil
}
