// Package wire reads keys and values from a tool's arguments. Unlike a map it keeps
// their order, and unlike a string it tells a missing value from an empty one. It is pure.
package wire

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// An Entry reads {key, value}, and keeps a number as it is spelled.
type Entry struct {
	Key, Value string
	HasValue   bool // a value was given, and it is not null
	Nested     bool // the value is a list or an object
}

var errEntry = fault.New(toolbelt.ErrInvalidArguments,
	`each entry is an object such as {"key": "PORT", "value": "80"}, with no other field`)

// UnmarshalJSONFrom is for package jsontool. Its errors quote nothing.
func (e *Entry) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	return readMembers(in, errEntry, func(name string) error {
		switch {
		case name == "value":
			return e.readValue(in)
		case name != "key" || isNested(in):
			return errEntry
		}
		var err error
		e.Key, err = readScalar(in)
		return err
	})
}

func (e *Entry) readValue(in *jsontext.Decoder) error {
	e.HasValue = in.PeekKind() != 'n'
	e.Nested = isNested(in)
	if e.Nested {
		return in.SkipValue()
	}
	var err error
	e.Value, err = readScalar(in)
	return err
}

// Entries reads an object of scalars, or a list of {key, value}, in order.
type Entries []Entry

var errValues = fault.New(toolbelt.ErrInvalidArguments,
	`values takes an object such as {"PORT": 80}, `+
		`or a list such as [{"key": "PORT", "value": 80}]`)

// UnmarshalJSONFrom is for package jsontool. Its errors quote nothing.
func (list *Entries) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '[' {
		return readMembers(in, errValues, func(key string) error {
			entry := Entry{Key: key}
			err := entry.readValue(in)
			*list = append(*list, entry)
			return err
		})
	}
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	for in.PeekKind() != ']' {
		var entry Entry
		if err := entry.UnmarshalJSONFrom(in); err != nil {
			return err
		}
		*list = append(*list, entry)
	}
	_, err := in.ReadToken()
	return err
}

func isNested(in *jsontext.Decoder) bool { return in.PeekKind() == '{' || in.PeekKind() == '[' }

// readScalar returns a string's text, nothing for null, and else the spelling.
func readScalar(in *jsontext.Decoder) (string, error) {
	token, err := in.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return "", err
	}
	return token.String(), nil
}

// readMembers reads an object, and has read take the value of each name. For
// anything but an object it returns notObject.
func readMembers(in *jsontext.Decoder, notObject error, read func(name string) error) error {
	open, err := in.ReadToken()
	if err != nil {
		return err
	}
	if open.Kind() != '{' {
		return notObject
	}
	for {
		name, err := in.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		if err := read(name.String()); err != nil {
			return err
		}
	}
}
