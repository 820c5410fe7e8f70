package dockerinspect

import (
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsontool"
	"github.com/toolbelt/toolbelt/internal/text"
)

func (in *Inspector) composeTools() []toolbelt.Tool {
	budget := in.cfg.MaxResultBytes
	return []toolbelt.Tool{
		jsontool.New(jsontool.Spec[composePayload]{
			Name: "docker_compose_config",
			Description: "Checks a Compose file as `docker compose config` does, and lists its services, errors and warnings, each with its file and line. " +
				"Use it after editing a Compose file, or on a draft before saving it; it needs no Docker. " +
				"It starts nothing, reads nothing outside the project, and never shows a variable's value.",
			ReadOnly: true, Budget: budget, Blank: jsontool.Always(composePayload{Invocation: notRun}),
		}, in.composeTool),
	}
}

type composeArguments struct {
	Path          string `json:"path" jsonschema:"The file, relative to the project. Empty means compose.yaml or another usual name, with its override file."`
	Content       string `json:"content" jsonschema:"YAML to check as if it were saved at path. Empty reads path."`
	ExternalCheck bool   `json:"externalCheck" jsonschema:"Also ask the installed docker compose. Default false."`
}

type composePayload struct {
	Invocation
	External  bool     `json:"external"`
	Services  []string `json:"services"`
	Errors    []string `json:"errors"`
	Warnings  []string `json:"warnings"`
	Truncated bool     `json:"truncated"`
}

func (in *Inspector) composeTool(ctx context.Context, args composeArguments) jsontool.Reply[composePayload] {
	result, err := in.CheckCompose(ctx, ComposeRequest{Path: args.Path, Content: []byte(args.Content), External: args.ExternalCheck})
	all := composePayload{Invocation: result.Invocation, External: result.External, Services: result.Services, Truncated: result.Truncated}
	for _, finding := range result.Findings {
		if finding.Severity == SeverityError {
			all.Errors = append(all.Errors, finding.String())
		} else {
			all.Warnings = append(all.Warnings, finding.String())
		}
	}
	services, warnings := text.Count(len(all.Services), "service", "services"), text.Count(len(all.Warnings), "warning", "warnings")
	message := fmt.Sprintf("the Compose project is valid, with %s and %s", services, warnings)
	if err != nil {
		message = err.Error()
	}
	return jsontool.Reply[composePayload]{
		Payload: all, Message: message, Err: err, Items: len(result.Findings) + len(all.Services),
		Keep: func(n int) jsontool.Reply[composePayload] {
			cut := all
			cut.Truncated = true
			for _, list := range []*[]string{&cut.Errors, &cut.Services, &cut.Warnings} {
				*list = (*list)[:min(n, len(*list))]
				n -= len(*list)
			}
			return jsontool.Reply[composePayload]{Payload: cut, Message: message + "; the lists are cut to fit the result size limit, so fix these and check again"}
		},
	}
}
