package dockerinspect

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient matches a schema's keywords to the fields of a shape.
var lenient = json.MatchCaseInsensitiveNames(true)

// oneOrMany reads a JSON array, or one value as an array of one.
type oneOrMany[T any] []T

func (s *oneOrMany[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '[' {
		return json.UnmarshalDecode(in, (*[]T)(s))
	}
	*s = make([]T, 1)
	return json.UnmarshalDecode(in, &(*s)[0])
}
