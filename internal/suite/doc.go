// Package suite tests the four packages together: their schemas, the generated
// tool reference, what they link, and all their tools running at once.
//
// After a change to a tool's definition, rewrite the golden files and
// docs/tools.md, and review the difference:
//
//	go test ./internal/suite -update
package suite
