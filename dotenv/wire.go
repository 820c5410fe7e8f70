package dotenv

import (
	"maps"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

// schemas describes the types that read or write their own JSON.
var schemas = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[Note]():          {Type: "string"},
	reflect.TypeFor[orderedValues](): {Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "string"}},
	reflect.TypeFor[givenValues]():   {Type: "object", AdditionalProperties: &jsonschema.Schema{}},
}

// fileCheckSchemas describes a Check without its pattern. One is still decoded,
// so that an empty one passes and any other is refused with the reason.
func fileCheckSchemas() map[reflect.Type]*jsonschema.Schema {
	kind := &jsonschema.Schema{Type: "string", Description: "What the value must be."}
	for _, k := range checkKinds {
		if k != CheckPattern {
			kind.Enum = append(kind.Enum, string(k))
		}
	}
	all := maps.Clone(schemas)
	all[reflect.TypeFor[Check]()] = &jsonschema.Schema{
		Type: "object", Required: []string{"key", "check"}, PropertyOrder: []string{"key", "check"},
		Properties:           map[string]*jsonschema.Schema{"key": {Type: "string", Description: "The key to test."}, "check": kind},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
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

// givenValues reads an object of scalars, or a list of {key, value}. It keeps
// their order, and each number as it is spelled.
type givenValues struct {
	vars   []Var
	nested []int // the positions of the values that are lists or objects
}

var errValues = fault.New(toolbelt.ErrInvalidArguments, `values takes an object such as {"PORT": 80}, or a list such as [{"key": "PORT", "value": 80}]`)

func (g *givenValues) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '[' {
		return readMembers(in, func(key string) error {
			g.vars = append(g.vars, Var{Key: key})
			return g.readValue(in)
		})
	}
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != ']' {
		g.vars = append(g.vars, Var{})
		err = readMembers(in, func(name string) error { return g.readField(in, name) })
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}

// readField reads one member of a {key, value}.
func (g *givenValues) readField(in *jsontext.Decoder, name string) (err error) {
	switch kind := in.PeekKind(); {
	case name == "value":
		return g.readValue(in)
	case name != "key" || kind == '{' || kind == '[':
		return errValues
	}
	g.vars[len(g.vars)-1].Key, err = readScalar(in)
	return err
}

// readValue reads the value of the last Var.
func (g *givenValues) readValue(in *jsontext.Decoder) (err error) {
	last := len(g.vars) - 1
	if kind := in.PeekKind(); kind == '{' || kind == '[' {
		g.nested = append(g.nested, last)
		return in.SkipValue()
	}
	g.vars[last].Value, err = readScalar(in)
	return err
}

// readScalar returns a string's text, nothing for null, and else the spelling.
func readScalar(in *jsontext.Decoder) (string, error) {
	token, err := in.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return "", err
	}
	return token.String(), nil
}

// readMembers reads an object, and has read take the value of each name.
func readMembers(in *jsontext.Decoder, read func(name string) error) error {
	token, err := in.ReadToken()
	if err == nil && token.Kind() != '{' {
		return errValues
	}
	for err == nil {
		if token, err = in.ReadToken(); err != nil || token.Kind() == '}' {
			break
		}
		err = read(token.String())
	}
	return err
}
