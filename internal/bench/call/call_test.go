package call_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/bench"
	"github.com/toolbelt/toolbelt/internal/jsontool"
)

type item struct {
	ID   string   `json:"id"`
	Line int      `json:"line"`
	Tags []string `json:"tags"`
}

type document struct {
	Text  string `json:"text"`
	Force bool   `json:"force"`
	Items []item `json:"items"`
}

// BenchmarkVersusEncodingJSON times a tool that does no work of its own, beside
// encoding/json decoding the same arguments and encoding the same result.
func BenchmarkVersusEncodingJSON(b *testing.B) {
	tool := jsontool.New(jsontool.Spec[document]{Name: "echo", Budget: 1 << 20},
		func(_ context.Context, in document) jsontool.Reply[document] {
			return jsontool.Reply[document]{Payload: in, Message: "Echoed the arguments."}
		})
	for _, n := range []int{1, 30, 300} {
		var doc document
		for i := range n {
			doc.Text += fmt.Sprintf("SERVICE_%d_URL=\"https://api.example.com/v%d\" # where it listens\n", i, i)
			doc.Items = append(doc.Items, item{fmt.Sprint("t", i), i, []string{"api", "review"}})
		}
		args, err := json.Marshal(doc)
		require.NoError(b, err)
		b.Run(fmt.Sprint(n, "-items"), func(b *testing.B) {
			bench.Compare(b, func() {
				if result := tool.Call(b.Context(), args); result.Err != nil {
					b.Fatal(result.Err)
				}
			}, bench.Peer{Name: "encoding-json", Run: func() {
				out := struct {
					OK      bool   `json:"ok"`
					Message string `json:"message"`
					document
				}{OK: true, Message: "Echoed the arguments."}
				if err := json.Unmarshal(args, &out.document); err != nil {
					b.Fatal(err)
				}
				if _, err := json.Marshal(out); err != nil {
					b.Fatal(err)
				}
			}})
		})
	}
}
