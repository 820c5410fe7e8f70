package jsontool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt/internal/rename"
	"github.com/toolbelt/toolbelt/internal/text"
)

const (
	defaultBudget  = 40_000
	minBudget      = 256 // room for the envelope alone
	truncatedField = "truncated"
)

// Budget returns the budget that a Config's MaxResultBytes asks for.
func Budget(maxResultBytes int) (int, error) {
	if maxResultBytes != 0 && maxResultBytes < minBudget {
		return 0, invalid("Config.MaxResultBytes is %d; give at least %d, or 0 for the default", maxResultBytes, minBudget)
	}
	return cmp.Or(maxResultBytes, defaultBudget), nil
}

// CutList lets reply lose the end of one list to the budget. The payload's bool
// field "truncated" is then set, and the message says how many of the noun are
// shown, followed by advice on how to get the rest.
//
// Call it again for another list. The list of the last call is cut first.
func CutList[Out, Item any](reply Reply[Out], noun, advice string, list func(*Out) *[]Item) Reply[Out] {
	whole := reply
	total := len(*list(&reply.Payload))
	if total == 0 {
		return reply
	}
	reply.items = whole.items + total
	reply.keep = func(n int) Reply[Out] {
		cut := whole
		if n < whole.items {
			cut = whole.keep(n)
		}
		shown := max(n-whole.items, 0)
		kept := list(&cut.Payload)
		*kept = (*kept)[:min(shown, len(*kept))]
		markTruncated(&cut.Payload)

		cut.Message = text.Clip(cut.message(), maxMessage/2)
		cut.Message += fmt.Sprintf("; %d of %d %s fit the result size limit", shown, total, noun)
		if advice != "" {
			cut.Message += ": " + advice
		}
		return cut
	}
	return reply
}

// Fit returns build(total), or where that is over the budget, build(n) for the
// largest n that fits. It is for a result whose other fields depend on how many
// items it shows. For n < total, build marks the payload as truncated and says
// how to get the rest. It is called several times, and must not change what it
// returned before.
func Fit[Out any](total int, build func(n int) Reply[Out]) Reply[Out] {
	reply := build(total)
	reply.items = total
	reply.keep = build
	return reply
}

// markTruncated sets the field of *payload whose JSON name is "truncated".
func markTruncated[Out any](payload *Out) {
	value := reflect.ValueOf(payload).Elem()
	for _, field := range reflect.VisibleFields(value.Type()) {
		if jsonName(field) == truncatedField {
			value.FieldByIndex(field.Index).SetBool(true)
		}
	}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// A limit bounds a result as the model will get it, with longer tool names if the
// host has renamed the tools.
type limit struct {
	bytes    int
	renamers []*rename.Renamer
}

func (l limit) allows(result []byte) bool {
	for _, renamer := range l.renamers {
		result = renamer.Result(result)
	}
	return len(result) <= l.bytes
}

// shrink keeps as many items as fit, by bisection. Where the rest is too large
// even with none, whole fields go.
func (r Reply[Out]) shrink(limit limit) ([]byte, error) {
	if r.items == 0 {
		return r.dropFields(limit)
	}
	var best []byte
	fits := -1
	over := min(r.items, limit.bytes) // an item takes a byte at least
	for over-fits > 1 {
		n := (fits + over) / 2
		data, err := r.withItems(n).encode(limit)
		if err != nil {
			over = n
			continue
		}
		fits = n
		best = data
	}
	if best == nil {
		return r.withItems(0).dropFields(limit)
	}
	return best, nil
}

// withItems returns the reply with n of its items. The budget never changes the outcome.
func (r Reply[Out]) withItems(n int) Reply[Out] {
	cut := r.keep(n)
	cut.Err = r.Err
	cut.Caveat = r.Caveat
	return cut
}

// remains is a payload that has lost fields. See [envelope] for the tag.
type remains struct {
	Truncated bool                      `json:"truncated"`
	Fields    map[string]jsontext.Value `json:",embed,inline"`
}

// dropFields leaves out the payload's largest fields until the rest fits, and
// then shortens the message.
func (r Reply[Out]) dropFields(budget limit) ([]byte, error) {
	const shortestMessage = 8
	fields, err := fieldsOf(&r.Payload)
	if err != nil {
		return nil, err
	}
	delete(fields, truncatedField)
	largestFirst := slices.SortedFunc(maps.Keys(fields), func(a, b string) int {
		return cmp.Or(len(fields[b])-len(fields[a]), cmp.Compare(a, b))
	})

	message := text.Clip(r.status().Message, budget.bytes/3)
	cut := Reply[remains]{
		Payload: remains{Truncated: true, Fields: fields},
		Message: message,
		Err:     r.Err,
		Caveat:  r.Caveat,
	}
	for dropped := 0; ; dropped++ {
		data, err := cut.encode(budget)
		switch {
		case !errors.Is(err, errOverBudget):
			return data, err
		case dropped < len(largestFirst):
			delete(fields, largestFirst[dropped])
			names := text.Join(largestFirst[:dropped+1])
			cut.Message = message + " (left out to fit the result size limit: " + names + ")"
		case len(cut.Message) > shortestMessage:
			cut.Message = text.Clip(cut.Message, len(cut.Message)/2)
		default: // only a host's own, very long code comes here
			return cut.encode(limit{bytes: math.MaxInt})
		}
	}
}

func fieldsOf[Out any](payload *Out) (map[string]jsontext.Value, error) {
	whole, err := json.Marshal(payload, encoding)
	if err != nil {
		return nil, err
	}
	var fields map[string]jsontext.Value
	err = json.Unmarshal(whole, &fields)
	return fields, err
}
