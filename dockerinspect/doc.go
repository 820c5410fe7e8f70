// Package dockerinspect answers "what is running, why is it broken, and is this
// Compose file right?". It starts, stops and deletes nothing, reads no file
// outside its root, and never puts a variable's value into a result. In what a
// container prints, its secrets are hidden.
//
// It has three layers:
//
//   - Pure functions plan a command ([PlanPS], [PlanLogs], [PlanInspect]), read
//     its output ([ParsePS], [ParseLogs], [ParseInspect]), or lint the text of a
//     Compose file ([LintCompose]).
//   - An [Inspector] runs those commands through its [Executor]: with docker or
//     podman, or on the engine's socket with [SocketExecutor].
//     [Inspector.DiagnoseStack] finds what is wrong with a whole project.
//     [Inspector.CheckCompose] gives the verdict of "docker compose config" in
//     process, and needs no engine.
//   - [Inspector.Tools] offers the same to a model, as docker_ps, docker_logs,
//     docker_inspect, docker_compose_config and docker_diagnose.
//
// Every error matches a [toolbelt.Code] under [errors.Is].
package dockerinspect
