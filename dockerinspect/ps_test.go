package dockerinspect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/dockerinspect"
	"github.com/toolbelt/toolbelt/internal/tooltest"
)

type containers = []dockerinspect.Container

var psOutputs = []struct {
	name, stdout string
	want         containers
}{
	{"nothing", "", nil},
	{"an empty array", " []\n", nil},
	{
		"the planned fields, with CRLF",
		`{"ID":"a1","Names":"api","Image":"api:1","Status":"Up 1 second","Ports":"443/tcp",` +
			`"State":"running","Project":"shop","Service":"api"}` + "\r\n\r\n" + `{"ID":"b2"}`,
		containers{
			{
				ID: "a1", Name: "api", Image: "api:1", State: "running", Status: "Up 1 second", Ports: "443/tcp",
				ComposeProject: "shop", ComposeService: "api",
			},
			{ID: "b2"},
		},
	},
	{"a link's name comes first", `{"ID":"a","Names":"app/db,db,web/db"}`, containers{{ID: "a", Name: "db"}}},
	{"the API's names", `[{"Id":"a","Names":["/app/db","/db"]}]`, containers{{ID: "a", Name: "db"}}},
	{
		"a whole row of Docker's",
		`{"ID":"a","Command":"run ` + secret + `","Platform":null,` +
			`"Labels":"x.com.docker.compose.project=no,com.docker.compose.project=shop,` +
			`a=b,c,com.docker.compose.service=api"}`,
		containers{{ID: "a", ComposeProject: "shop", ComposeService: "api"}},
	},
	{
		"a whole row of Podman's",
		`[{"Id":"a","Names":["db"],"Labels":{"com.docker.compose.project":"shop"},"Ports":[
			{"host_ip":"","container_port":80,"host_port":8080,"range":1,"protocol":"tcp"},
			{"host_ip":"::1","container_port":53,"host_port":5353,"range":2,"protocol":"udp"}]},
		  {"Id":"b","Names":null,"Labels":null,"Ports":null}]`,
		containers{
			{ID: "a", Name: "db", ComposeProject: "shop", Ports: "0.0.0.0:8080->80/tcp, [::1]:5353-5354->53-54/udp"},
			{ID: "b"},
		},
	},
	{
		"the API's ports",
		`[{"Id":"a","Ports":[
			{"IP":"::","PrivatePort":80,"PublicPort":8080,"Type":"tcp"},
			{"PrivatePort":9001,"Type":"tcp"},
			{"PrivatePort":9000,"Type":"tcp"},
			{"PrivatePort":9002,"Type":"udp"}]}]`,
		containers{{ID: "a", Ports: "9000-9001/tcp, 9002/udp, [::]:8080->80/tcp"}},
	},
}

func TestParsePS(t *testing.T) {
	for _, tc := range psOutputs {
		t.Run(tc.name, func(t *testing.T) {
			got, err := dockerinspect.ParsePS([]byte(tc.stdout))
			require.NoError(t, err)
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestOutputThatIsNotAListOfContainersIsAnError(t *testing.T) {
	for _, stdout := range []string{
		"json\njson\n",
		"CONTAINER ID  IMAGE\n",
		`{"ID":"a"}` + "\n" + `{"ID":`,
		`[{"ID":"a"}`,
		`{"ID":"a"}]`,
		"{}",
		"null",
		"1",
		`"` + secret + `"`,
	} {
		_, err := dockerinspect.ParsePS([]byte(stdout))
		require.ErrorIs(t, err, dockerinspect.ErrUnexpectedOutput, stdout)
		requireNoSecret(t, err.Error())
	}
}

func TestTheNameFilterIsLiteral(t *testing.T) {
	executor := prints(`{"ID":"a","Names":"my.app"}{"ID":"b","Names":"my-app"}`)
	in := inspector(t, dockerinspect.Config{Executor: executor})
	result, err := in.PS(t.Context(), dockerinspect.PSRequest{All: true, Name: "y.a"})
	require.NoError(t, err)
	assert.Contains(t, result.Command, `docker ps --no-trunc --all --filter 'name=y\.a' --format`)
	assert.Equal(t, containers{{ID: "a", Name: "my.app"}}, result.Containers)
}

func TestAListSaysWhenStoppedContainersAreHidden(t *testing.T) {
	for _, stdout := range []string{"", `{"ID":"a"}`, repeat(2000, `{"ID":"#"}`)} {
		all := tools(t, prints(stdout))
		assert.Contains(t, tooltest.Call(t, all, "docker_ps", `{}`).Fields["message"], "hidden")
		assert.NotContains(t, tooltest.Call(t, all, "docker_ps", `{"all":true}`).Fields["message"], "hidden")
	}
}

func TestUsageIsReadAsDockerAndPodmanPrintIt(t *testing.T) {
	// The script gives one answer to both commands, so each row has the fields of both.
	executor := prints(`
		{"ID":"docker","State":"running","CPUPerc":"150.25%","MemUsage":"1.5MiB / 32MiB"}
		{"ID":"podman","State":"running","CPUPerc":"0.00%","MemUsage":"1.5MB / 2GB"}
		{"ID":"stopping","State":"running","CPUPerc":"--","MemUsage":"-- / --"}
		{"ID":"stopped","State":"exited"}`)
	in := inspector(t, dockerinspect.Config{Executor: executor})
	result, err := in.PS(t.Context(), dockerinspect.PSRequest{All: true, Usage: true})
	require.NoError(t, err)

	var usages []*dockerinspect.Usage
	for _, c := range result.Containers {
		usages = append(usages, c.Usage)
	}
	assert.Equal(t, []*dockerinspect.Usage{
		{CPUPercent: 150.25, Memory: 3 << 19, MemoryLimit: 32 << 20},
		{Memory: 1_500_000, MemoryLimit: 2_000_000_000},
		nil,
		nil,
	}, usages)
	assert.NotContains(t, executor.commands[1].Argv, "stopped")
}

func TestALongListKeepsItsTotal(t *testing.T) {
	r := tooltest.Call(t, tools(t, prints(repeat(2000, `{"ID":"#","Names":"web-#"}`))), "docker_ps", `{}`)
	assert.LessOrEqual(t, len(r.JSON), 40_000)
	assert.Greater(t, len(r.JSON), 39_000)
	assert.Equal(t, true, r.Fields["truncated"])
	assert.EqualValues(t, 2000, r.Fields["total"])
}

func TestACutListIsNotParsed(t *testing.T) {
	executor := prints(`{"ID":"a"}` + "\n")
	executor.out.StdoutCut = true
	assert.ErrorIs(t, tooltest.Call(t, tools(t, executor), "docker_ps", `{}`).Err, toolbelt.ErrTooLarge)
}

func FuzzPS(f *testing.F) {
	for _, tc := range psOutputs {
		f.Add(tc.stdout)
	}
	f.Fuzz(func(t *testing.T, stdout string) {
		list, err := dockerinspect.ParsePS([]byte(stdout))
		for _, c := range list {
			require.NotEmpty(t, c.ID)
		}
		require.Equal(t, err == nil, tooltest.Call(t, tools(t, prints(stdout)), "docker_ps", `{}`).Err == nil)
	})
}
