// Package examples shows how to hand toolbelt's tools to an agent SDK. Each file
// stands alone and is meant to be copied. Its tests hold the tour:
//
//	go -C examples test -v -run Tour
package examples
