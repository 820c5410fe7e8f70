// Package toolbelt is the contract shared by four packages of tools for AI
// agents. Import the ones that the agent needs:
//
//   - [github.com/toolbelt/toolbelt/gitflow]: from a task through conflicts
//     to a release, without rewriting a protected branch or losing a file.
//   - [github.com/toolbelt/toolbelt/dockerinspect]: what is running, why it
//     stopped, and whether a Compose file is right, without changing anything.
//   - [github.com/toolbelt/toolbelt/timetrack]: a timer, a ledger and
//     invoices.
//   - [github.com/toolbelt/toolbelt/dotenv]: .env text and files, without
//     showing a file's secrets.
//
// Each has pure parse and plan functions, a New function whose value carries
// plans out through an Executor, and a Tools method that gives a [Tool] for each
// job. There is no function for all the tools, so a program links only the
// dependencies of the packages that it imports.
//
// A host stays in control through each Config's Approve, which is asked about every
// [Change], and chooses and renames tools with [Tool.TextOnly] and [Prefix].
//
// No package prints, logs, exits or changes a global.
package toolbelt
