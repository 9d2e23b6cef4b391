package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// This file is just enough of a GitHub Actions runner to run our workflows' own conditions and shell steps.

type job struct {
	If     string
	RunsOn string `yaml:"runs-on"`
	Env    map[string]string
	Steps  []step
}

type step struct {
	ID, Name, If, Uses, Run string
	Env                     map[string]string
	With                    map[string]any
}

// A workflowRun is one start of a workflow.
type workflowRun struct {
	*hubs
	ts      *testscript.TestScript
	context map[string]string // such as "vars.S3_TARGET"
	build   bool
	failed  bool
}

// run is the command "workflow FILE EVENT [build] [CONTEXT=VALUE]...". It prints the log, which names the runner
// and each action, and leaves summary.md, requests.log, each artifact under its name, and the job's directory as $RUN.
// Without "build" it skips that step, whose programs are in PATH.
func (hs *hubs) run(ts *testscript.TestScript, neg bool, args []string) {
	h := hs.of(ts)
	r := &workflowRun{hubs: hs, ts: ts, build: slices.Contains(args, "build"), context: map[string]string{
		"github.event_name":                      args[1],
		"github.token":                           token,
		"github.event.repository.visibility":     "public",
		"github.ref_name":                        "main",
		"github.event.repository.default_branch": "main",
	}}
	for _, arg := range args[2:] {
		name, value, _ := strings.Cut(arg, "=")
		r.context[name] = value
	}
	var workflow struct{ Jobs map[string]job }
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(filepath.Join(h.clone, ".github", "workflows", args[0]))), &workflow))
	ts.Check(os.WriteFile(ts.MkAbs("summary.md"), nil, 0o644))

	if len(workflow.Jobs) != 1 {
		ts.Fatalf("%s has %d jobs; each is billed in whole minutes, and this runner knows no order among them", args[0], len(workflow.Jobs))
	}
	for _, job := range workflow.Jobs {
		if r.holds(job.If) {
			r.runJob(h, job)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	ts.Check(os.WriteFile(ts.MkAbs("requests.log"), []byte(h.requests), 0o644))
	h.requests = ""
	if r.failed != neg {
		ts.Fatalf("the run failed: %v", r.failed)
	}
}

func (r *workflowRun) runJob(h *hub, job job) {
	fmt.Fprintln(r.ts.Stdout(), "runs on", r.expand(job.RunsOn))
	temp := r.t.TempDir()
	r.context["runner.temp"] = temp
	// The stand-in for GitHub goes by the count of requests, so nothing needs to wait for it.
	r.ts.Check(os.Symlink(testkit.Tool(r.t, "true"), filepath.Join(temp, "sleep")))
	env := testkit.AWSEnv()
	delete(env, "AWS_ACCESS_KEY_ID")
	delete(env, "AWS_SECRET_ACCESS_KEY")
	maps.Copy(env, map[string]string{
		"PATH": temp + ":" + r.ts.Getenv("PATH"), "HOME": temp, "RUNNER_TEMP": temp, "GIT_CONFIG_NOSYSTEM": "1",
		"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": repository, "GITHUB_API_URL": h.apiURL, "GITHUB_SERVER_URL": h.apiURL,
		"GITHUB_STEP_SUMMARY": r.ts.MkAbs("summary.md"),
	})
	for name, value := range job.Env {
		env[name] = r.expand(value)
	}
	for _, step := range job.Steps {
		outcome := "success"
		switch {
		case !r.holds(step.If), step.Name == "Build" && !r.build:
			outcome = "skipped"
		case strings.HasPrefix(step.Uses, "actions/checkout@"):
			r.ts.Setenv("RUN", h.remote.Checkout(h.gitURL, token))
		case strings.HasPrefix(step.Uses, "aws-actions/configure-aws-credentials@"):
			maps.Copy(env, testkit.AWSEnv())
			env["AWS_SESSION_TOKEN"] = "session"
		case strings.HasPrefix(step.Uses, "actions/upload-artifact@"):
			if data, err := os.ReadFile(r.expand(fmt.Sprint(step.With["path"]))); err == nil {
				r.ts.Check(os.WriteFile(r.ts.MkAbs(fmt.Sprint(step.With["name"])), data, 0o644))
			}
		case step.Run != "" && !r.runStep(step, env):
			outcome, r.failed = "failure", true
		}
		if step.Uses != "" && outcome != "skipped" {
			fmt.Fprintln(r.ts.Stdout(), "uses", step.Uses)
		}
		r.context["steps."+step.ID+".outcome"] = outcome
	}
}

func (r *workflowRun) runStep(step step, jobEnv map[string]string) (ok bool) {
	if strings.Contains(step.Run, "${{") {
		r.ts.Fatalf("step %q pastes an expression into its script; pass it through env", step.Name)
	}
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.ts.Getenv("RUN"), r.ts.Stdout(), r.ts.Stdout()
	env := maps.Clone(jobEnv)
	if step.Name == "Build" {
		// The source and the go command's caches are the test's own.
		cmd.Dir, cmd.Env = testkit.Root(r.t), os.Environ()
		delete(env, "HOME")
	}
	for name, value := range step.Env {
		env[name] = r.expand(value)
	}
	files := targettest.DirectoryAt(r.t, r.t.TempDir())
	for _, name := range []string{"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH"} {
		env[name] = filepath.Join(files.Path, name)
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	err := cmd.Run()

	for file, content := range files.Files() {
		for line := range strings.Lines(content) {
			switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); file {
			case "GITHUB_ENV":
				jobEnv[name] = value
			case "GITHUB_OUTPUT":
				r.context["steps."+step.ID+".outputs."+name] = value
			case "GITHUB_PATH":
				jobEnv["PATH"] = name + ":" + jobEnv["PATH"]
			}
		}
	}
	return err == nil
}

var (
	expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`^(\S+) ([=!])= (\S+)$`)
)

func (r *workflowRun) expand(s string) string {
	return expression.ReplaceAllStringFunc(s, func(match string) string { return r.value(expression.FindStringSubmatch(match)[1]) })
}

// holds evaluates an if, which implies success unless it asks about cancelling.
func (r *workflowRun) holds(condition string) bool {
	if r.failed && !strings.Contains(condition, "cancelled()") {
		return false
	}
	return condition == "" || r.value(expression.ReplaceAllString(condition, "$1")) == "true"
}

func (r *workflowRun) value(s string) string {
	if a, b, ok := strings.Cut(s, " || "); ok {
		if value := r.value(a); value != "" && value != "false" {
			return value
		}
		return r.value(b)
	}
	if a, b, ok := strings.Cut(s, " && "); ok {
		return strconv.FormatBool(r.value(a) == "true" && r.value(b) == "true")
	}
	switch parts := comparison.FindStringSubmatch(s); {
	case parts != nil:
		return strconv.FormatBool((r.value(parts[1]) == r.value(parts[3])) == (parts[2] == "="))
	case s == "!cancelled()":
		return "true"
	case strings.HasPrefix(s, "'"):
		return strings.Trim(s, "'")
	case strings.ContainsAny(s, " ()!"):
		r.ts.Fatalf("this runner does not know the expression %q", s)
	}
	return r.context[s]
}
