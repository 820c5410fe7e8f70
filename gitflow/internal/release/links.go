package release

import (
	"net/url"
	"regexp"
	"strings"
)

// Links holds where a repository's commits and issues are on the web. The zero
// value links nothing.
type Links struct {
	commit, issue string // each is followed by an id or a number
}

var (
	// scpAddress is git's short form of an SSH address: user@host:path.
	scpAddress = regexp.MustCompile(`^(?:[^/]*@)?([^/:@]+\.[^/:@]+):([^/].*|/[^/].*)$`)

	// hostName leaves out all that could end a Markdown link.
	hostName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*(?::\d+)?$`)
)

// webHosts names the site behind the hosts that serve only SSH.
var webHosts = map[string]string{
	"ssh.github.com":       "github.com",
	"altssh.gitlab.com":    "gitlab.com",
	"altssh.bitbucket.org": "bitbucket.org",
	"ssh.dev.azure.com":    "dev.azure.com",
}

// LinksTo returns the links of the repository at a remote's URL, without its
// credentials. It reports false for a URL with no site behind it, such as a path.
func LinksTo(remoteURL string) (Links, bool) {
	if match := scpAddress.FindStringSubmatch(remoteURL); match != nil {
		remoteURL = "ssh://" + match[1] + "/" + strings.TrimPrefix(match[2], "/")
	}
	remote, err := url.Parse(remoteURL)
	// With a slash in a password, part of the password reads as host and path.
	if err != nil || strings.Contains(remote.Path+remote.RawQuery+remote.Fragment, "@") {
		return Links{}, false
	}
	scheme, host := remote.Scheme, strings.ToLower(remote.Host)
	switch scheme {
	case "http", "https":
	case "ssh", "git", "git+ssh", "ssh+git":
		scheme, host = "https", strings.ToLower(remote.Hostname())
	default:
		return Links{}, false
	}
	if site, known := webHosts[host]; known {
		host = site
	}
	project := strings.TrimSuffix(strings.Trim(remote.Path, "/"), ".git")
	if !hostName.MatchString(host) || project == "" {
		return Links{}, false
	}
	folders := strings.Split(project, "/")
	for i, folder := range folders {
		folders[i] = strings.ReplaceAll(url.QueryEscape(folder), "+", "%20")
	}
	return linksOn(scheme+"://"+host+"/", host, strings.Join(folders, "/")), true
}

func linksOn(site, host, project string) Links {
	// Azure DevOps writes ORG/PROJECT/_git/REPO as v3/ORG/PROJECT/REPO for SSH.
	if parts := strings.Split(project, "/"); host == "dev.azure.com" && len(parts) == 4 && parts[0] == "v3" {
		project = parts[1] + "/" + parts[2] + "/_git/" + parts[3]
	}
	home := site + project
	switch azureProject, _, isAzure := strings.Cut(home, "/_git/"); {
	case isAzure:
		return Links{commit: home + "/commit/", issue: azureProject + "/_workitems/edit/"}
	case strings.Contains(host, "gitlab"):
		return Links{commit: home + "/-/commit/", issue: home + "/-/issues/"}
	case host == "bitbucket.org":
		return Links{commit: home + "/commits/", issue: home + "/issues/"}
	}
	return Links{commit: home + "/commit/", issue: home + "/issues/"}
}
