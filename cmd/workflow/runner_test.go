package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v4"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// This file is just enough of a GitHub Actions runner to run a caller and the workflow that it calls.

type workflowFile struct {
	On struct {
		Call struct {
			Inputs  map[string]struct{ Default string }
			Secrets map[string]struct{ Required bool }
		} `yaml:"workflow_call"`
	}
	Jobs map[string]job
}

type job struct {
	If     string
	RunsOn string `yaml:"runs-on"`
	Steps  []step

	// These are for a job that calls a workflow. Secrets is a map, or the word "inherit".
	Uses    string
	With    map[string]string
	Secrets any
}

type step struct {
	ID, Name, If, Uses, Run string
	Dir                     string `yaml:"working-directory"`
	Env, With               map[string]string
}

// A workflowRun is one start of a workflow.
type workflowRun struct {
	*hub
	ts      *testscript.TestScript
	context expressionContext
	// source is the repository that holds the called workflow.
	source    string
	workspace string
	env       map[string]string
	failed    bool
	// toCache is the directory that actions/cache saves at the job's end.
	toCache string
}

// run is the command "workflow FILE EVENT [CONTEXT=VALUE]...". It prints the log, which names the runner and each step.
// It leaves summary.md, requests.log, cache-key.txt, each artifact under its name, and the job's directory as $RUN.
func (hs *hubs) run(ts *testscript.TestScript, neg bool, args []string) {
	r := &workflowRun{hub: hs.of(ts), ts: ts, context: expressionContext{
		"github.event_name":                      args[1],
		"github.token":                           token,
		"github.repository":                      repository,
		"github.ref_name":                        "main",
		"github.event.repository.visibility":     "public",
		"github.event.repository.default_branch": "main",
	}}
	if args[1] == "pull_request" {
		r.context["github.ref_name"] = "1/merge"
		r.context["github.event.pull_request.base.sha"] = targettest.Git(r.t, r.clone, "rev-parse", "HEAD^")
	}
	for _, arg := range args[2:] {
		name, value, _ := strings.Cut(arg, "=")
		r.context[name] = value
	}
	fmt.Fprintln(ts.Stdout(), "started by", args[1])
	ts.Check(os.WriteFile(ts.MkAbs("summary.md"), nil, 0o644))
	for _, caller := range r.read(filepath.Join(r.clone, ".github", "workflows", args[0])).Jobs {
		for _, job := range r.call(caller).Jobs {
			if r.holds(job.If) {
				r.runJob(job)
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	ts.Check(os.WriteFile(ts.MkAbs("requests.log"), []byte(r.requests), 0o644))
	r.requests = ""
	if r.failed != neg {
		ts.Fatalf("the run failed: %v", r.failed)
	}
}

func (r *workflowRun) read(path string) (file workflowFile) {
	r.ts.Check(yaml.Unmarshal([]byte(r.ts.ReadFile(path)), &file))
	return file
}

// call returns the workflow that a job calls, and leaves in the context only the inputs and secrets that it is passed.
func (r *workflowRun) call(caller job) workflowFile {
	const path = ".github/workflows/list.yml"
	switch {
	case caller.Uses == "./"+path:
		r.source, r.context["job.workflow_repository"] = r.clone, repository
	case strings.HasPrefix(caller.Uses, upstream+"/"+path+"@"):
		r.source, r.context["job.workflow_repository"] = r.upstream, upstream
	default:
		r.ts.Fatalf("there is no workflow %q", caller.Uses)
	}
	_, ref, _ := strings.Cut(caller.Uses, "@")
	r.context["job.workflow_sha"] = targettest.Git(r.t, r.source, "rev-parse", "--verify", cmp.Or(ref, "HEAD")+"^{commit}")
	called, passed := r.read(filepath.Join(r.source, path)), expressionContext{}
	for name, input := range called.On.Call.Inputs {
		passed["inputs."+name] = input.Default
	}
	for name := range called.On.Call.Secrets {
		if passed["secrets."+name] = ""; caller.Secrets == "inherit" {
			passed["secrets."+name] = r.context["secrets."+name]
		}
	}
	pass := func(name, value string) {
		if _, declared := passed[name]; !declared {
			r.ts.Fatalf("%s does not declare %s", path, name)
		}
		passed[name] = r.context.expand(value)
	}
	for name, value := range caller.With {
		pass("inputs."+name, value)
	}
	secrets, _ := caller.Secrets.(map[string]any)
	for name, value := range secrets {
		pass("secrets."+name, value.(string))
	}
	maps.Copy(r.context, passed)
	return called
}

// holds evaluates an if, which implies success unless it asks about cancelling.
func (r *workflowRun) holds(condition string) bool {
	if r.failed && !strings.Contains(condition, "cancelled()") {
		return false
	}
	return condition == "" || r.context.value(expression.ReplaceAllString(condition, "$1")) == "true"
}

func (r *workflowRun) runJob(job job) {
	fmt.Fprintln(r.ts.Stdout(), "runs on", r.context.expand(job.RunsOn))
	temp := r.t.TempDir()
	r.context["runner.temp"] = temp
	r.env = testkit.AWSEnv()
	delete(r.env, "AWS_ACCESS_KEY_ID")
	delete(r.env, "AWS_SECRET_ACCESS_KEY")
	maps.Copy(r.env, map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": temp, "GIT_CONFIG_NOSYSTEM": "1", "AWS_MAX_ATTEMPTS": "1",
		"RUNNER_TEMP": temp, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64",
		"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": repository, "GITHUB_STEP_SUMMARY": r.ts.MkAbs("summary.md"),
		"GITHUB_API_URL": r.apiURL, "GITHUB_SERVER_URL": r.apiURL, "GITHUB_EVENT_NAME": r.context["github.event_name"],
	})
	for _, step := range job.Steps {
		if !r.holds(step.If) {
			continue
		}
		fmt.Fprintln(r.ts.Stdout(), "step:", strings.TrimSpace(step.Name+" "+step.Uses))
		if step.Uses != "" {
			r.runAction(step)
		} else if !r.runShell(step) {
			r.failed = true
		}
	}
	if _, err := os.Stat(r.toCache); r.toCache != "" && !r.failed && err != nil {
		fmt.Fprintln(r.ts.Stdout(), "::warning::Path Validation Error")
	}
}

func (r *workflowRun) runAction(step step) {
	with := func(name string) string { return r.context.expand(step.With[name]) }
	switch action, _, _ := strings.Cut(step.Uses, "@"); action {
	case "actions/checkout":
		if with("path") == "" {
			r.workspace = r.remote.Checkout(r.gitURL, token)
			r.ts.Setenv("RUN", r.workspace)
		} else if with("repository") == r.context["job.workflow_repository"] {
			dir := filepath.Join(r.workspace, with("path"))
			targettest.Git(r.t, r.workspace, "clone", "--quiet", "--shared", "--no-checkout", "--template=", r.source, dir)
			// Writing the source takes most of a run's time, and only a run that builds reads it.
			if r.cache == nil {
				targettest.Git(r.t, dir, "sparse-checkout", "set", ".github")
			}
			targettest.Git(r.t, dir, "checkout", "--quiet", with("ref"))
		}
	case "actions/cache/restore":
		r.ts.Check(os.WriteFile(r.ts.MkAbs("cache-key.txt"), []byte(with("key")), 0o644))
		if saved := r.cached(with("key")); saved != "" {
			r.ts.Check(os.Symlink(saved, with("path")))
			r.context["steps."+step.ID+".outputs.cache-hit"] = "true"
		}
	case "actions/cache":
		r.toCache = with("path")
	case "actions/cache/save":
		r.cache[with("key")] = with("path")
	case "actions/setup-go":
		r.ts.ReadFile(filepath.Join(r.workspace, with("go-version-file")))
	case "aws-actions/configure-aws-credentials":
		maps.Copy(r.env, testkit.AWSEnv())
		r.env["AWS_SESSION_TOKEN"] = "session"
	case "actions/upload-artifact":
		if data, err := os.ReadFile(with("path")); err == nil {
			r.ts.Check(os.WriteFile(r.ts.MkAbs(with("name")), data, 0o644))
		}
	}
}

func (r *workflowRun) runShell(step step) (ok bool) {
	if strings.Contains(step.Run, "${{") {
		r.ts.Fatalf("step %q pastes an expression into its script; pass it through env", step.Name)
	}
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(r.workspace, step.Dir), r.ts.Stdout(), r.ts.Stdout()
	env := maps.Clone(r.env)
	for name, value := range step.Env {
		env[name] = r.context.expand(value)
	}
	if step.Name == "Build" {
		// The go command keeps the test's own caches and settings, or it would compile every library anew.
		cmd.Env = os.Environ()
		delete(env, "HOME")
		delete(env, "CGO_ENABLED")
	}
	files := targettest.DirectoryAt(r.t, r.t.TempDir())
	for _, name := range []string{"GITHUB_OUTPUT", "GITHUB_PATH"} {
		env[name] = filepath.Join(files.Path, name)
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	err := cmd.Run()

	for line := range strings.Lines(files.Files()["GITHUB_OUTPUT"]) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		r.context["steps."+step.ID+".outputs."+name] = value
	}
	for line := range strings.Lines(files.Files()["GITHUB_PATH"]) {
		r.env["PATH"] = strings.TrimSpace(line) + ":" + r.env["PATH"]
	}
	return err == nil
}
