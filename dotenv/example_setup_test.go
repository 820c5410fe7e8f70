package dotenv_test

import (
	"context"
	"fmt"
	"log"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dotenv"
)

const shopTemplate = "# The shop\nPORT=8080\nAPP_KEY=\nDB_PASSWORD=postgres\nMAIL_PASSWORD=changeme\n"

func ExampleWorkspace_EditFile_setUp() {
	ctx := context.Background()
	dir, remove := projectDir(map[string]string{".env.example": shopTemplate})
	defer remove()

	w, err := dotenv.New(dotenv.Config{Dir: dir})
	if err != nil {
		log.Print(err)
		return
	}
	result, err := w.EditFile(ctx, ".env", dotenv.EditRequest{
		From: ".env.example",
		Generate: []dotenv.Secret{
			{Key: "APP_KEY", Format: dotenv.FormatBase64, Prefix: "base64:"},
			{Key: "DB_PASSWORD"},
		},
	})
	fmt.Println(result.Generated, result.Unfilled, err)
	// Output: [APP_KEY DB_PASSWORD] [MAIL_PASSWORD] <nil>
}

func ExampleWorkspace_DiffFiles() {
	ctx := context.Background()
	dir, remove := projectDir(map[string]string{
		".env.staging":    "PORT=80\nDB_HOST=stage\nTOKEN=one\n",
		".env.production": "PORT=80\nDB_HOST=live\nTOKEN=two\n",
	})
	defer remove()

	w, err := dotenv.New(dotenv.Config{Dir: dir, Shown: []string{"PORT", "*_HOST"}})
	if err != nil {
		log.Print(err)
		return
	}
	diff, err := w.DiffFiles(ctx, ".env.staging", ".env.production")
	fmt.Println(diff.Changed, diff.Shown, err)
	// Output: [DB_HOST TOKEN] [{DB_HOST stage live}] <nil>
}

func ExampleWorkspace_UndoFile() {
	ctx := context.Background()
	dir, remove := projectDir(map[string]string{".env": "TOKEN=secret\n"})
	defer remove()

	w, err := dotenv.New(dotenv.Config{
		Dir: dir,
		Approve: func(_ context.Context, change toolbelt.Change) error {
			fmt.Println(change.Summary) // ask a person; an error declines
			return nil
		},
	})
	if err != nil {
		log.Print(err)
		return
	}
	_, editErr := w.EditFile(ctx, ".env", dotenv.EditRequest{Unset: []string{"TOKEN"}})
	_, undoErr := w.UndoFile(ctx, ".env")
	fmt.Println(editErr, undoErr)
	// Output:
	// Edit .env: remove TOKEN.
	// Undo the last change of .env: restore TOKEN.
	// <nil> <nil>
}
