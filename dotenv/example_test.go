package dotenv_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/toolbelt/toolbelt/dotenv"
)

func ExampleParse() {
	doc := dotenv.Parse("export PORT=8080 # web\nTOKEN=\"lost its quote\nNAME='My App'\n")
	for key, value := range doc.All() {
		fmt.Println(key, "is", value)
	}
	fmt.Println(doc.Invalid())
	// Output:
	// PORT is 8080
	// NAME is My App
	// [line 2: the opening quote is not closed; end the value with the same quote]
}

func ExampleDiff() {
	diff := dotenv.Diff(dotenv.Parse("PORT=80\nDEBUG=1\n"), dotenv.Parse("PORT=443\nTLS=on\n"))
	fmt.Println(diff.Added, diff.Removed, diff.Changed)
	// Output: [TLS] [DEBUG] [{PORT 80 443}]
}

func ExampleSerialize() {
	out := dotenv.Serialize([]dotenv.Var{
		{Key: "PORT", Value: "8080"},
		{Key: "PASSWORD", Value: "pa$$ word"},
		{Key: "OWNER", Value: "it's mine"},
	}, dotenv.SerializeOptions{})
	fmt.Print(out.Text)
	// Output:
	// PORT=8080
	// PASSWORD='pa$$ word'
	// OWNER="it's mine"
}

func ExampleDocument_Validate() {
	v, err := dotenv.Parse("PORT=http\n").Validate(dotenv.Schema{
		Required: []string{"HOST", "PORT"},
		Checks:   []dotenv.Check{{Key: "PORT", Kind: dotenv.CheckPort}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Valid, v.Missing, v.Errors)
	// Output: false [HOST] [line 1: PORT: the value is not a port from 1 to 65535]
}

func ExampleDocument_Edit() {
	doc, _, err := dotenv.Parse("# Web\nexport PORT=80 # public\nDEBUG=1\n").Edit(dotenv.EditRequest{
		Set:   []dotenv.Var{{Key: "PORT", Value: "443"}, {Key: "NAME", Value: "My App"}},
		Unset: []string{"DEBUG"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(doc)
	// Output:
	// # Web
	// export PORT=443 # public
	// NAME='My App'
}

func ExampleDocument_Lint() {
	for _, finding := range dotenv.Parse("PASSWORD=ab#cd\nHASH=$2b$10$Abc\n").Lint() {
		fmt.Println(finding.Line, finding.Key, finding.Rule, finding.Readers)
	}
	// Output:
	// 1 PASSWORD comment [node]
	// 2 HASH expansion [godotenv compose sh]
}

func ExampleWorkspace_Tools() {
	w, err := dotenv.New(dotenv.Config{}) // with Dir, the file tools too
	if err != nil {
		log.Fatal(err)
	}
	parse := w.Tools()[0]
	result := parse.Call(context.Background(), []byte(`{"text": "PORT=8080"}`))
	fmt.Println(parse.Name, string(result.JSON))
	// Output: env_parse {"ok":true,"message":"read 1 key","values":{"PORT":"8080"},"count":1,"invalid":[],"warnings":[]}
}

// projectDir returns a temporary directory with these files.
func projectDir(files map[string]string) (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "dotenv")
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			log.Fatal(err)
		}
	}
	return dir, func() { _ = os.RemoveAll(dir) }
}

// project returns a Workspace on a temporary directory with these files.
func project(files map[string]string) (w *dotenv.Workspace, remove func()) {
	dir, remove := projectDir(files)
	w, err := dotenv.New(dotenv.Config{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	return w, remove
}

func ExampleWorkspace_CheckFile() {
	w, remove := project(map[string]string{".env": "TOKEN=secret\n", ".env.example": "TOKEN=\nPORT=\n"})
	defer remove()

	report, err := w.CheckFile(context.Background(), dotenv.CheckRequest{Example: ".env.example"})
	fmt.Printf("%+v, missing %v, %v\n", report.Keys, report.Missing, err)
	// Output: [{Key:TOKEN Line:1 Empty:false}], missing [PORT], <nil>
}

func ExampleWorkspace_EditFile() {
	w, remove := project(map[string]string{".env": "TOKEN=secret\nPORT=80\n"})
	defer remove()

	report, err := w.EditFile(context.Background(), ".env", dotenv.EditRequest{
		Set: []dotenv.Var{{Key: "PORT", Value: "443"}},
	})
	fmt.Println(report.Updated, err)
	// Output: [PORT] <nil>
}

func ExampleWorkspace_SwitchProfile() {
	w, remove := project(map[string]string{".env": "TOKEN=mine\n", ".env.prod": "TOKEN=theirs\n"})
	defer remove()

	req := dotenv.SwitchRequest{Profile: "prod", Run: true}
	_, err := w.SwitchProfile(context.Background(), req)
	fmt.Println(errors.Is(err, dotenv.ErrUnsavedChanges))

	req.SaveAs = "dev"
	report, err := w.SwitchProfile(context.Background(), req)
	fmt.Println(report.Switched, report.Changed, err)
	// Output:
	// true
	// true [TOKEN] <nil>
}
