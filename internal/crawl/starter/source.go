package starter

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime/debug"

	"github.com/rollcall-list/rollcall/internal/cli"
)

// repository is where this program was built. A release sets it with the linker's -X, so that a fork's names the fork.
var repository = "rollcall-list/rollcall"

// A workflowSource is where a list takes Rollcall's workflow from. Tag is the release at that commit, if any.
type workflowSource struct{ Repository, Ref, Tag string }

var (
	fromFlag   = regexp.MustCompile(`^(?:https://github\.com/)?([\w-]+/[\w.-]+?)(?:\.git)?(?:@(\w[\w./-]*))?$`)
	fullCommit = regexp.MustCompile(`^[0-9a-f]{40}$`)
	// releaseTag does not match a pseudo-version, whose commit is too short for GitHub.
	releaseTag = regexp.MustCompile(`^(v\d+\.\d+\.\d+(?:-[a-z]+\.?\d*)?)(?:\+dirty)?$`)
)

// chooseSource returns what --from names, and takes the rest from the build. It prefers the commit to the tag, because
// the workflow gets the list's token and secrets, and whoever holds the repository can move a tag.
func chooseSource(from string, build *debug.BuildInfo, warn func(error)) (workflowSource, error) {
	named := fromFlag.FindStringSubmatch(cmp.Or(from, repository))
	if named == nil {
		return workflowSource{}, cli.Usagef("--from must be OWNER/REPOSITORY or OWNER/REPOSITORY@COMMIT")
	}
	source := workflowSource{Repository: named[1], Ref: named[2]}
	if source.Ref == "" && build != nil {
		source.Ref = releaseTag.ReplaceAllString(releaseTag.FindString(build.Main.Version), "$1")
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				source.Ref, source.Tag = setting.Value, source.Ref
			}
		}
	}
	switch {
	case source.Ref == "":
		return source, cli.Usagef("this crawl does not know which commit it was built from, so nothing was written; "+
			"name the workflow's source with --from %s@COMMIT", source.Repository)
	case !fullCommit.MatchString(source.Ref):
		warn(fmt.Errorf("whoever holds %s can point %s at other code, which would get your token and secrets; "+
			"a full commit after the @ in list.yml prevents that", source.Repository, source.Ref))
	case from == "" && source.Tag == "":
		warn(fmt.Errorf("this crawl is no release, and the workflow runs only if %s has the commit %s; "+
			"for a fork, delete list.yml and run again with --from OWNER/REPOSITORY", source.Repository, source.Ref))
	}
	return source, nil
}
