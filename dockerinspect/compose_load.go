package dockerinspect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/interpolation"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/tree"
	"github.com/compose-spec/compose-go/v2/types"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/fault"
)

var errCrash = errors.New("a value that is empty or of the wrong type makes Compose crash on this project")

// judge adds compose-go's verdict to the findings. It fails only where the disk does.
func (cp *copies) judge() error {
	project, err := cp.load(unmasked)
	switch {
	case cp.diskErr != nil:
		return fault.New(toolbelt.ErrFailed, "a project of several files needs a temporary folder; check TMPDIR: %w", cp.diskErr)
	case err != nil:
		cp.report(err)
		return nil
	}
	if cp.services = slices.Sorted(maps.Keys(project.AllServices())); len(cp.services) == 0 {
		cp.noService(cp.main[0])
	}
	for _, name := range project.ServiceNames() {
		service := project.Services[name]
		cp.checkEnvFiles(name, service.ContainerSpec)
		for _, hook := range service.PreStart {
			cp.checkEnvFiles(name, hook.ContainerSpec)
		}
	}
	return nil
}

// load does what "docker compose config" does, but for reading env files.
func (cp *copies) load(m mask) (project *types.Project, err error) {
	defer func() {
		if recover() != nil {
			project, err = nil, errCrash
		}
	}()
	cp.mask, cp.written = m, map[*file]string{}
	details := types.ConfigDetails{WorkingDir: cp.dir, Environment: types.Mapping{}}
	for _, f := range cp.main {
		details.ConfigFiles = append(details.ConfigFiles, types.ConfigFile{Filename: cp.issue(f, ticket{file: f}), Content: cp.text(f)})
	}
	model, err := loader.LoadModelWithContext(cp.ctx, details, cp.configure)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(cp.ctx.Err(), dropDependencies(model, cp.profiles())); err != nil {
		return nil, err
	}
	project, err = loader.ModelToProject(model, loader.ToOptions(&details, []func(*loader.Options){cp.configure}), details)
	if err != nil {
		return nil, err
	}
	return project, project.CheckContainerNameUnicity()
}

func (cp *copies) configure(o *loader.Options) {
	o.SetProjectName("project", true) // the real one is checked with the variables
	o.Profiles = cp.profiles()
	o.MaxNodeVisits = 2 * maxNodes // a copy can have a few more than its file
	o.ResourceLoaders = []loader.ResourceLoader{cp}
	o.SkipResolveEnvironment, o.SkipResolveLabels = true, true
	o.Interpolate.Substitute = cp.substitute

	// Each of compose-go's passes tries all its patterns on every node. Defaults
	// change no verdict, and absolute paths only that on a mount in the long
	// syntax, an empty context or a blank file.
	o.SkipDefaultValues = true
	o.ResolvePaths = cp.keys["type"] || cp.keys["additional_contexts"] || cp.keys["file"]

	// It also tries every cast on every string, so keep those that can apply.
	casts := map[tree.Path]interpolation.Cast{}
	for path, cast := range o.Interpolate.TypeCastMapping {
		absent := func(key string) bool { return !cp.keys[key] && key != tree.PathMatchAll && key != tree.PathMatchList }
		if !slices.ContainsFunc(path.Parts(), absent) {
			casts[path] = cast
		}
	}
	o.Interpolate.TypeCastMapping = casts
}

// dropDependencies checks the dependencies among enabled services for a cycle,
// and removes them: compose-go's own check takes exponential time.
func dropDependencies(model map[string]any, profiles []string) error {
	services, _ := model["services"].(map[string]any)
	enabled := map[string]map[string]any{} // each one's depends_on
	for name, value := range services {
		service := value.(map[string]any) // the schema has been applied
		var cfg types.ServiceConfig
		declared, _ := service["profiles"].([]any)
		for _, profile := range declared {
			cfg.Profiles = append(cfg.Profiles, fmt.Sprint(profile))
		}
		if cfg.HasProfile(profiles) {
			enabled[name], _ = service["depends_on"].(map[string]any)
		}
	}
	needs := map[string][]string{}
	for name, dependsOn := range enabled {
		for _, other := range slices.Sorted(maps.Keys(dependsOn)) {
			edge, _ := dependsOn[other].(map[string]any)
			_, isDate := edge["restart"].(time.Time) // the one fault that the schema lets through
			if _, ok := enabled[other]; ok && !isDate {
				needs[name] = append(needs[name], other)
				delete(dependsOn, other)
			}
		}
	}
	if found := cycles(slices.Sorted(maps.Keys(needs)), needs); found != nil {
		return fmt.Errorf("service %q is in a dependency cycle: %s", found[0][0], strings.Join(found[0], " -> "))
	}
	return nil
}

// checkEnvFiles reads the env and label files of an enabled service, as Compose does.
func (cp *copies) checkEnvFiles(service string, spec types.ContainerSpec) {
	vars := spec.Environment.ToMapping()
	for _, f := range spec.EnvFiles {
		use, ok := cp.use(service, f.Path)
		use.optional, use.raw = !bool(f.Required), f.Format == "raw"
		switch {
		case !ok:
		case !use.raw && f.Format != "" && f.Format != dotenv.DotEnv:
			if _, _, err := cp.stat(use.place); err == nil || !use.optional {
				cp.errorf(use.at, RuleValue, "the format of an env_file must be \"raw\", or left out")
			}
		default:
			cp.readEnv(use, vars, cp.vars.lookup)
		}
	}
	labels := map[string]string{}
	for _, path := range spec.LabelFiles {
		if use, ok := cp.use(service, path); ok {
			use.labels = true
			cp.readEnv(use, labels, (*scope)(nil).lookup)
		}
	}
}

// use returns where a service names the file behind a ticket.
func (cp *copies) use(service, path string) (envFile, bool) {
	uses := cp.redeem(path).uses
	if uses == nil { // merging has made a path of a mapping
		cp.errorf(position{file: cp.main[0]}, RuleValue, "env_file and label_file of service %q must be a path or a list", service)
		return envFile{}, false
	}
	return uses[max(slices.IndexFunc(uses, func(use envFile) bool { return use.service == service }), 0)], true
}
