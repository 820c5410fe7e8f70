// Package dockerinspect answers "what is running, why did it stop, and is this
// Compose file right?". It starts, stops and deletes nothing, reads no file
// outside its root, and never puts a variable's value into a result. What a
// container itself prints is passed on as it is.
//
// It has three layers:
//
//   - Pure functions plan a command ([PlanPS], [PlanLogs], [PlanInspect]), read
//     its output ([ParsePS], [ParseLogs], [ParseInspect]), or lint the text of a
//     Compose file ([LintCompose]).
//   - An [Inspector] runs those commands through its [Executor], with docker or
//     podman. [Inspector.CheckCompose] gives the verdict of "docker compose
//     config" in process, and needs neither.
//   - [Inspector.Tools] offers the same to a model, as docker_ps, docker_logs,
//     docker_inspect and docker_compose_config.
//
// Every error matches a [toolbelt.Code] under [errors.Is].
package dockerinspect
