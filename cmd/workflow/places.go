package main

import (
	"os"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/publish"
)

// ownRemote is the checkout's name for the repository that the workflow runs in.
const ownRemote = "origin"

// A place is a target, and how far this run has got with it.
type place struct {
	config.Target
	// branch is set if the target is a branch of this repository, and pagesOff if Pages does not serve that branch.
	branch   string
	pagesOff bool

	published, verified bool
}

// choosePlaces returns where to publish, and prepares the environment for the AWS SDK.
func choosePlaces(configured []config.Target, console cli.Console) (places []*place, err error) {
	targets, err := chooseTargets(configured, console)
	for _, t := range targets {
		p := &place{Target: t}
		if parts, _ := t.Place(); parts.Remote == ownRemote {
			p.branch = parts.Branch
		}
		places = append(places, p)
	}
	setAWSVariables()
	return places, err
}

// chooseTargets returns the bucket that the repository's variables name, or else the configured targets, or else Pages.
// A target that is also configured keeps its settings.
func chooseTargets(configured []config.Target, console cli.Console) ([]config.Target, error) {
	const pages = "pages:" + ownRemote
	if bucket := variable("S3_TARGET"); bucket != "" {
		// Anything else would be taken for a directory on the runner, and the run would seem to succeed.
		if !strings.HasPrefix(bucket, "s3://") {
			return nil, cli.Usagef("the variable S3_TARGET must be written as s3://BUCKET or s3://BUCKET/PREFIX")
		}
		urls, publicURLs := []string{bucket}, []string{variable("S3_PUBLIC_URL")}
		if isSet("PAGES_MIRROR") {
			urls, publicURLs = append(urls, pages), append(publicURLs, "")
		}
		return publish.Choose(urls, publicURLs, configured)
	}
	if isSet("USE_TARGETS") {
		remote := slices.DeleteFunc(slices.Clone(configured), func(t config.Target) bool {
			parts, _ := t.Place()
			if parts.Dir != "" {
				console.Notef("skipping the target %s, because a directory on the runner does not last", t)
			}
			return parts.Dir != ""
		})
		if len(remote) > 0 {
			return remote, nil
		}
	}
	return publish.Choose([]string{pages}, nil, configured)
}

// setAWSVariables gives the repository's variables and secrets the SDK's names. Had list.yml used those names, an
// unset secret would blank the keys of a role.
func setAWSVariables() {
	values := map[string]string{"AWS_ENDPOINT_URL": variable("S3_ENDPOINT"), "AWS_REGION": variable("S3_REGION")}
	if variable("AWS_SESSION_TOKEN") == "" {
		values["AWS_ACCESS_KEY_ID"], values["AWS_SECRET_ACCESS_KEY"] = variable("S3_KEY_ID"), variable("S3_SECRET")
	}
	// A hosted runner is no EC2 machine, so missing keys should fail at once.
	if variable("RUNNER_ENVIRONMENT") != "self-hosted" {
		values["AWS_EC2_METADATA_DISABLED"] = "true"
	}
	for name, value := range values {
		if value != "" {
			_ = os.Setenv(name, value)
		}
	}
}
