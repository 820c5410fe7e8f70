package engine

import (
	"strconv"
	"strings"

	units "github.com/docker/go-units"
)

// UsageFormat is the template for "stats --format".
const UsageFormat = `{"ID":{{json .ID}},"CPUPerc":{{json .CPUPerc}},"MemUsage":{{json .MemUsage}}}`

// Usage is what a running container takes of the host.
type Usage struct {
	CPUPercent          float64
	Memory, MemoryLimit int64
}

// ShortID returns the start of a container's id, as the CLI shows it.
func ShortID(id string) string { return id[:min(len(id), shortIDLength)] }

// ParseUsage reads the JSON of "stats" into a map by [ShortID]. It leaves out a
// container with no figures, as one that has just stopped.
func ParseUsage(data []byte) (map[string]Usage, error) {
	rows, err := decodeAll[struct{ ID, CPUPerc, MemUsage string }](data)
	if err != nil {
		return nil, err
	}
	usages := map[string]Usage{}
	for _, row := range rows {
		used, available, _ := strings.Cut(row.MemUsage, "/")
		percent, percentErr := strconv.ParseFloat(strings.TrimSuffix(row.CPUPerc, "%"), 64)
		memory, memoryErr := parseSize(used)
		limit, limitErr := parseSize(available)
		if percentErr == nil && memoryErr == nil && limitErr == nil && limit > 0 {
			usages[ShortID(row.ID)] = Usage{CPUPercent: percent, Memory: memory, MemoryLimit: limit}
		}
	}
	return usages, nil
}

// parseSize reads Docker's "1.5MiB" and Podman's "1.5MB".
func parseSize(size string) (int64, error) {
	size = strings.TrimSpace(size)
	if strings.HasSuffix(size, "iB") {
		return units.RAMInBytes(size)
	}
	return units.FromHumanSize(size)
}
