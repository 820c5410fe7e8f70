package dotenv

import (
	"maps"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// schemas describes the types that read or write their own JSON.
var schemas = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[Note]():          {Type: "string"},
	reflect.TypeFor[orderedValues](): {Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "string"}},
	reflect.TypeFor[givenValues]():   {Type: "object", AdditionalProperties: &jsonschema.Schema{}},
	reflect.TypeFor[givenVar]():      keyAnd("value", &jsonschema.Schema{Type: "string"}),
}

// keyAnd describes an object with a key and one more field, both required.
func keyAnd(name string, field *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{"key": {Type: "string"}, name: field},
		PropertyOrder:        []string{"key", name},
		Required:             []string{"key", name},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}

// fileCheckSchemas describes a Check without its pattern. One is still decoded,
// so that an empty one passes and any other is refused with the reason.
func fileCheckSchemas() map[reflect.Type]*jsonschema.Schema {
	kind := &jsonschema.Schema{Type: "string"}
	for _, k := range checkKinds {
		if k != CheckPattern {
			kind.Enum = append(kind.Enum, string(k))
		}
	}
	all := maps.Clone(schemas)
	all[reflect.TypeFor[Check]()] = keyAnd("check", kind)
	return all
}

// orderedValues writes a Document's values as an object in file order, which a
// map would lose.
type orderedValues struct{ doc Document }

func (v *orderedValues) MarshalJSONTo(out *jsontext.Encoder) error {
	// An Encoder's error is a write's, and comes again with the last token.
	_ = out.WriteToken(jsontext.BeginObject)
	for key, value := range v.doc.All() {
		_ = out.WriteToken(jsontext.String(key))
		_ = out.WriteToken(jsontext.String(value))
	}
	return out.WriteToken(jsontext.EndObject)
}

// A givenVar reads {key, value}, and keeps a number as it is spelled.
type givenVar struct {
	Var
	hasValue bool // a value was given, and it is not null
	nested   bool // the value is a list or an object
}

var errVar = errInvalid(`each entry is an object such as {"key": "PORT", "value": "80"}, with no other field`)

func (g *givenVar) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	return readMembers(in, errVar, func(name string) error {
		switch {
		case name == "value":
			return g.readValue(in)
		case name != "key" || isNested(in):
			return errVar
		}
		var err error
		g.Key, err = readScalar(in)
		return err
	})
}

func (g *givenVar) readValue(in *jsontext.Decoder) error {
	g.hasValue = in.PeekKind() != 'n'
	g.nested = isNested(in)
	if g.nested {
		return in.SkipValue()
	}
	var err error
	g.Value, err = readScalar(in)
	return err
}

// givenValues reads an object of scalars, or a list of {key, value}, in order.
type givenValues struct {
	vars   []Var
	nested []int // the positions of the values that are lists or objects, ascending
}

var errValues = errInvalid(`values takes an object such as {"PORT": 80}, ` +
	`or a list such as [{"key": "PORT", "value": 80}]`)

func (g *givenValues) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '[' {
		return readMembers(in, errValues, func(key string) error {
			entry := givenVar{Var: Var{Key: key}}
			err := entry.readValue(in)
			g.add(entry)
			return err
		})
	}
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	for in.PeekKind() != ']' {
		var entry givenVar
		if err := entry.UnmarshalJSONFrom(in); err != nil {
			return err
		}
		g.add(entry)
	}
	_, err := in.ReadToken()
	return err
}

func (g *givenValues) add(entry givenVar) {
	if entry.nested {
		g.nested = append(g.nested, len(g.vars))
	}
	g.vars = append(g.vars, entry.Var)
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
