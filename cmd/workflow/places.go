package main

import (
	"os"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
)

// ownRemote is the checkout's name for the repository that the workflow runs in.
const ownRemote = "origin"

// A place is a target, and how far this run has got with it.
type place struct {
	config.Target
	// branch is set if the target is a branch of this repository. Pages serves that at pagesURL, unless pagesOff.
	branch, pagesURL string
	pagesOff         bool

	published, verified bool
}

// choosePlaces returns the configured targets that outlast the runner, or else Pages.
func choosePlaces(configured []config.Target, console cli.Console) (places []*place) {
	for _, t := range configured {
		switch parts, _ := t.Place(); {
		case parts.Dir != "":
			console.Notef("skipping the target %s, because a directory on the runner does not last", t)
		case parts.Remote == ownRemote:
			places = append(places, &place{Target: t, branch: parts.Branch})
		default:
			places = append(places, &place{Target: t})
		}
	}
	if len(places) == 0 {
		return []*place{{Target: config.Target{URL: "pages:" + ownRemote}, branch: config.PagesBranch}}
	}
	return places
}

// setAWSVariables gives the repository's variables and secrets the SDK's names. Had list.yml used those names, an
// unset secret would blank the keys of a role.
func setAWSVariables() {
	values := map[string]string{"AWS_ENDPOINT_URL": variable("S3_ENDPOINT"), "AWS_REGION": variable("S3_REGION")}
	if variable("AWS_SESSION_TOKEN") == "" {
		values["AWS_ACCESS_KEY_ID"], values["AWS_SECRET_ACCESS_KEY"] = variable("S3_KEY_ID"), variable("S3_SECRET")
	}
	for name, value := range values {
		if value != "" {
			_ = os.Setenv(name, value)
		}
	}
}
