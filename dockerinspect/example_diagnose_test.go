package dockerinspect_test

import (
	"context"
	"fmt"
	"log"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
)

// brokenShop answers as an engine would whose database has failed, so that the
// examples need no Docker. Leave Config.Executor nil to ask the real one.
type brokenShop struct{}

func (brokenShop) Run(_ context.Context, c toolbelt.Command) (toolbelt.Output, error) {
	answers := map[string]string{
		"ps": `{"ID": "a1", "Names": "shop-api-1", "Project": "shop"}
			{"ID": "d1", "Names": "shop-db-1", "Project": "shop"}`,
		"container": `[
			{"Id": "a1", "Name": "/shop-api-1", "State": {"Status": "created"}, "Config": {"Labels": {
				"com.docker.compose.project": "shop",
				"com.docker.compose.service": "api",
				"com.docker.compose.depends_on": "db:service_healthy:false"}}},
			{"Id": "d1", "Name": "/shop-db-1", "State": {"Status": "exited", "ExitCode": 1}, "Config": {"Labels": {
				"com.docker.compose.project": "shop",
				"com.docker.compose.service": "db"}}}]`,
		"logs": "2026-03-01T10:00:00Z FATAL: the data directory has wrong ownership\n",
	}
	return toolbelt.Output{Stdout: []byte(answers[c.Argv[1]])}, nil
}

func ExampleInspector_DiagnoseStack() {
	ctx := context.Background()
	docker, err := dockerinspect.New(dockerinspect.Config{Executor: brokenShop{}})
	if err != nil {
		log.Fatal(err)
	}
	stack, err := docker.DiagnoseStack(ctx, "shop")
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range stack.Problems {
		fmt.Println(problem.Service, problem.Cause, problem.BlockedBy, problem.Log)
	}
	// Output:
	// db exited [] [FATAL: the data directory has wrong ownership]
	// api waiting [db] []
}
