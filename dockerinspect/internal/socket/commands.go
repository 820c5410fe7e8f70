package socket

import (
	"context"
	"flag"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/toolbelt/toolbelt/internal/command"
)

func newFlags() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// containerName keeps a name from reaching another path of the API.
var containerName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)

// parseContainers reads the options, and returns the one or more containers after them.
func parseContainers(flags *flag.FlagSet, args []string) ([]string, error) {
	if flags.Parse(args) != nil || flags.NArg() == 0 {
		return nil, errUnplanned
	}
	for _, container := range flags.Args() {
		if !containerName.MatchString(container) {
			return nil, errUnplanned
		}
	}
	return flags.Args(), nil
}

// list prints the API's rows whatever the format, since the parser reads whole rows too.
func (s *session) list(ctx context.Context, args []string) error {
	filters := map[string][]string{}
	flags := newFlags()
	flags.Bool("no-trunc", false, "")
	flags.String("format", "", "")
	all := flags.Bool("all", false, "")
	flags.Func("filter", "", func(filter string) error {
		name, value, _ := strings.Cut(filter, "=")
		filters[name] = append(filters[name], value)
		return nil
	})
	if flags.Parse(args) != nil || flags.NArg() > 0 {
		return errUnplanned
	}
	encoded, err := json.Marshal(filters)
	if err != nil {
		return errUnplanned
	}
	query := url.Values{"filters": {string(encoded)}}
	if *all {
		query.Set("all", "1")
	}
	return s.get(ctx, "/containers/json", query, func(body io.Reader) error {
		_, err := io.Copy(s.stdout, body)
		return err
	})
}

// inspect prints one object after another, where the CLI prints an array.
func (s *session) inspect(ctx context.Context, args []string) error {
	containers, err := parseContainers(newFlags(), args)
	if err != nil {
		return err
	}
	return s.forEach(containers, func(container string) ([]byte, error) {
		return s.getAll(ctx, "/containers/"+container+"/json", nil)
	})
}

// getAll returns an answer's body. Of one past the limit it returns enough to show that.
func (s *session) getAll(ctx context.Context, path string, query url.Values) ([]byte, error) {
	var all []byte
	err := s.get(ctx, path, query, func(body io.Reader) (err error) {
		all, err = io.ReadAll(io.LimitReader(body, command.MaxOutput+1))
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
