// Package patch turns the whole-file patches that git prints into the hunks that a
// model reads. It is pure.
//
// A hunk alone does not show that a line is the middle of a private key, or of a
// value that runs over several lines. So git is asked for every line of a file
// ([WholeFile]), secrets are hidden in each version of it, and only then are the
// hunks and their headings cut from what is left.
package patch
