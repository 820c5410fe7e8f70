package socket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	units "github.com/docker/go-units"
	"github.com/go-json-experiment/json"
)

// stats prints the CLI's figures for CPU and memory, which it works out from the API's counters.
func (s *session) stats(ctx context.Context, args []string) error {
	flags := newFlags()
	once := flags.Bool("no-stream", false, "")
	flags.String("format", "", "")
	containers, err := parseContainers(flags, args)
	if err != nil || !*once {
		return errUnplanned
	}
	return s.forEach(containers, func(container string) ([]byte, error) {
		body, err := s.getAll(ctx, "/containers/"+container+"/stats", url.Values{"stream": {"0"}})
		if err != nil {
			return nil, err
		}
		var c counters
		if json.Unmarshal(body, &c) != nil {
			return nil, errors.New("cannot read the engine's statistics")
		}
		return json.Marshal(map[string]string{
			"ID":       container,
			"CPUPerc":  fmt.Sprintf("%.2f%%", c.cpuPercent()),
			"MemUsage": units.BytesSize(c.memoryInUse()) + " / " + units.BytesSize(c.Memory.Limit),
		})
	})
}

type counters struct {
	CPU         cpuCounters `json:"cpu_stats"`
	PreviousCPU cpuCounters `json:"precpu_stats"`
	Memory      struct {
		Usage float64            `json:"usage"`
		Limit float64            `json:"limit"`
		Stats map[string]float64 `json:"stats"`
	} `json:"memory_stats"`
}

type cpuCounters struct {
	Container struct {
		Total  float64   `json:"total_usage"`
		PerCPU []float64 `json:"percpu_usage"`
	} `json:"cpu_usage"`
	Host float64 `json:"system_cpu_usage"`
	CPUs int     `json:"online_cpus"`
}

func (c *counters) cpuPercent() float64 {
	used := c.CPU.Container.Total - c.PreviousCPU.Container.Total
	elapsed := c.CPU.Host - c.PreviousCPU.Host
	if used <= 0 || elapsed <= 0 {
		return 0
	}
	cpus := cmp.Or(c.CPU.CPUs, len(c.CPU.Container.PerCPU))
	return used / elapsed * float64(cpus) * 100
}

// memoryInUse leaves out the file cache that the kernel can take back. Its name
// differs between the two versions of cgroups.
func (c *counters) memoryInUse() float64 {
	cache := cmp.Or(c.Memory.Stats["total_inactive_file"], c.Memory.Stats["inactive_file"])
	if cache < c.Memory.Usage {
		return c.Memory.Usage - cache
	}
	return c.Memory.Usage
}
