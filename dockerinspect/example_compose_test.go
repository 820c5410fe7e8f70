package dockerinspect_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/toolbelt/toolbelt/dockerinspect"
)

func ExampleInspector_CheckCompose() {
	docker, err := dockerinspect.New(dockerinspect.Config{Env: map[string]string{"PORT": "not-for-the-model"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := docker.CheckCompose(context.Background(), dockerinspect.ComposeRequest{Content: []byte(`
services:
  web:
    image: nginx
    ports: ["${PORT}:80"]
`)})
	fmt.Println(errors.Is(err, dockerinspect.ErrInvalidCompose))
	fmt.Println(result.Findings[0])
	// Output:
	// true
	// compose.yaml:5: "${PORT}:80" is not a valid port once its variables have their values; write [[IP:]HOST:]CONTAINER[/PROTOCOL], with ports up to 65535
}

func ExampleLintCompose() {
	for _, finding := range dockerinspect.LintCompose([]byte(`version: "3.8"
services:
  web:
    image: nginx
    enviroment: [MODE=dev]
`)) {
		fmt.Println(finding.Severity, finding)
	}
	// Output:
	// error 5: unknown key "enviroment" in services.web; did you mean "environment"?
	// warning 1: version is obsolete and ignored; remove it
}

func ExampleInspector_CheckCompose_overlay() {
	ctx := context.Background()
	docker, err := dockerinspect.New(dockerinspect.Config{Dir: "testdata/shop"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := docker.CheckCompose(ctx, dockerinspect.ComposeRequest{
		Files:  []string{"compose.yaml", "compose.prod.yaml"},
		Review: true,
	})
	for _, finding := range result.Findings {
		fmt.Println(finding.Severity, finding.Rule, finding.File, finding.Line)
	}
	fmt.Println(result.Services, err)
	// Output:
	// warning port compose.prod.yaml 3
	// warning image compose.yaml 3
	// [db web] <nil>
}
