package engine

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ListFormat is the template for "ps --format". It names its fields: "json"
// prints that word on CLI 20.10, and "{{json .}}" makes the engine compute sizes.
// The else branch is for Podman, under any name, where .Label may be missing and
// .State may be the status.
const ListFormat = `{"ID":{{json .ID}},"Names":{{json .Names}},"Image":{{json .Image}},` +
	`"Status":{{json .Status}},"Ports":{{json .Ports}},` +
	`{{if eq (printf "%T" .Labels) "string"}}"State":{{json .State}},` +
	`"Project":{{json (.Label "` + ProjectLabel + `")}},"Service":{{json (.Label "` + ServiceLabel + `")}}` +
	`{{else}}"State":{{json .ListContainer.State}},"Labels":{{json .Labels}}{{end}}}`

// A Row is one container of the list.
type Row struct {
	ID, Name, Image  string
	State, Status    string
	Ports            string
	Project, Service string
}

// ParseList reads the JSON of "ps": one object a line or one array, with the
// fields of [ListFormat] or whole rows.
func ParseList(data []byte) ([]Row, error) {
	listed, err := decodeAll[listedRow](data)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(listed))
	for i, row := range listed {
		if row.ID == "" {
			return nil, ErrFormat
		}
		rows[i] = Row{
			ID:      row.ID,
			Name:    ownName(row.Names),
			Image:   row.Image,
			State:   row.State,
			Status:  row.Status,
			Ports:   string(row.Ports),
			Project: cmp.Or(row.Project, row.Labels[ProjectLabel]),
			Service: cmp.Or(row.Service, row.Labels[ServiceLabel]),
		}
	}
	return rows, nil
}

type listedRow struct {
	ID, Image, State, Status, Project, Service string
	Names                                      oneOrMany[string]
	Ports                                      portsText
	Labels                                     labels
}

// ownName passes over a name such as "app/db", which is another container's link to this one.
func ownName(names []string) string {
	var name string
	for name = range strings.SplitSeq(strings.Join(names, ","), ",") {
		name = strings.TrimPrefix(name, "/")
		if name != "" && !strings.Contains(name, "/") {
			break
		}
	}
	return name
}

// labels reads an object, or Docker's "a=1,b=2".
type labels map[string]string

func (l *labels) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '"' {
		return json.UnmarshalDecode(decoder, (*map[string]string)(l))
	}
	var pairs string
	if err := json.UnmarshalDecode(decoder, &pairs); err != nil {
		return err
	}
	*l = labels{}
	for pair := range strings.SplitSeq(pairs, ",") {
		key, value, _ := strings.Cut(pair, "=")
		(*l)[key] = cmp.Or((*l)[key], value)
	}
	return nil
}
