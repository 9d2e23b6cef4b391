package target

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

var (
	// accessSetting matches the settings that say how to reach a remote.
	accessSetting = regexp.MustCompile(
		`^((http|credential|url|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)$)`)
	// unwantedVariable matches what would point git back at the user's repository, or make it print its headers.
	unwantedVariable = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|SHALLOW_FILE|` +
		`\w*OBJECT_DIRECTOR\w+|DEFAULT_HASH|TRACE\w*|CURL_VERBOSE)=`)
)

// A scratch is a temporary repository, so that the user's own gains no objects, refs or locks. It copies the user's
// settings for reaching a remote, such as the header in which actions/checkout leaves its token.
type scratch struct {
	temp    *outdir.TempDir // holds the repository
	workDir string          // where relative paths start
	url     string
	env     []string
	secrets []string
}

func newScratch(ctx context.Context, remote string) (*scratch, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("a pages: target needs the git program; install it")
	}
	s := &scratch{url: remote, env: os.Environ()}
	if err := s.copyAccess(ctx, remote); err != nil {
		return nil, err
	}
	var err error
	if s.temp, err = outdir.NewTempDir(os.TempDir(), "rollcall-git-"); err != nil {
		return nil, err
	}
	if _, err := s.git(ctx, nil, "init", "--quiet", "--bare", "--template="); err != nil {
		s.temp.Remove()
		return nil, err
	}
	return s, nil
}

// copyAccess takes the remote's URL and the access settings from the working directory's repository, if any.
func (s *scratch) copyAccess(ctx context.Context, remote string) error {
	listing, err := s.run(ctx, nil, "config", "--list", "--show-scope", "--null")
	if err != nil {
		return fmt.Errorf("cannot read git's configuration, which needs git 2.31 or later: %w", err)
	}
	// The environment keeps the settings off the disk and out of the list of processes.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	set := func(key, value string) {
		s.env = append(s.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value), fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1))
		count++
	}
	set("gc.auto", "0")
	set("maintenance.auto", "false")
	var fetchURL, pushURL string
	for fields := strings.Split(string(listing), "\x00"); len(fields) > 1; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		switch scope := fields[0]; {
		case key == "remote."+remote+".url":
			fetchURL = cmp.Or(fetchURL, value)
		case key == "remote."+remote+".pushurl":
			pushURL = cmp.Or(pushURL, value)
		case (scope == "local" || scope == "worktree") && accessSetting.MatchString(key):
			set(key, value)
		}
		if strings.HasSuffix(key, ".extraheader") {
			s.hideHeader(value)
		}
	}
	// Fetch from the push URL too, because --force-with-lease compares with the branch there.
	if named := cmp.Or(pushURL, fetchURL); named != "" {
		s.url = named
		if top, err := s.run(ctx, nil, "rev-parse", "--show-toplevel"); err == nil {
			s.workDir = strings.TrimSpace(string(top))
		}
	} else if _, err := os.Stat(remote); err != nil && !strings.ContainsAny(remote, `:/\`) {
		return fmt.Errorf("there is no git remote or directory called %s here; "+
			"run publish in the clone that has it, or give the remote's URL", phrase.URL(remote))
	}
	s.hideURL()
	s.env = append(slices.DeleteFunc(s.env, unwantedVariable.MatchString), "GIT_TERMINAL_PROMPT=0")
	return nil
}

// hideURL notes the credentials in the remote's address. Git repeats the address in forms that are no URL, such as a
// bare path, and a remote may echo a token by itself.
func (s *scratch) hideURL() {
	if u, err := url.Parse(s.url); err == nil && u.User != nil && u.Scheme != "ssh" {
		password, _ := u.User.Password()
		basicAuth := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		s.secrets = append(s.secrets, basicAuth, cmp.Or(password, u.User.Username()))
	}
	_, query, _ := strings.Cut(s.url, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		value := parameter[strings.IndexByte(parameter, '=')+1:]
		decoded, _ := url.QueryUnescape(value)
		s.secrets = append(s.secrets, value, decoded)
	}
}

// hideHeader notes the credential in a header such as "AUTHORIZATION: basic dTpw", in case a remote echoes it.
func (s *scratch) hideHeader(header string) {
	credential := header[strings.LastIndexAny(header, ": ")+1:]
	s.secrets = append(s.secrets, credential)
	if decoded, err := base64.StdEncoding.DecodeString(credential); err == nil {
		_, password, _ := strings.Cut(string(decoded), ":")
		s.secrets = append(s.secrets, password)
	}
}

// git runs a command on the scratch repository.
func (s *scratch) git(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	return s.run(ctx, stdin, append([]string{"--git-dir", filepath.Join(s.temp.Path, "git")}, args...)...)
}

func (s *scratch) run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	stdout, stderr := cappedBuffer{limit: snapshot.MaxBytes + 1}, cappedBuffer{limit: 64 << 10}
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = s.workDir, s.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	// A helper such as ssh can outlive git and keep its pipes open.
	cmd.WaitDelay = 500 * time.Millisecond
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("git says: %s", s.scrub(cmp.Or(stderr.data.String(), err.Error()))))
	}
	return stdout.data.Bytes(), nil
}

// scrub turns git's error output, which quotes the remote, into one printable line without secrets.
func (s *scratch) scrub(message string) string {
	message = phrase.Redact(message)
	// The longest goes first, because replacing a short secret inside a long one would leave the rest of that in view.
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(s.secrets), longestFirst) {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return phrase.Printable(phrase.Cut(strings.Join(strings.Fields(message), " "), 600))
}

// A cappedBuffer drops what is written past its limit.
type cappedBuffer struct {
	data  bytes.Buffer
	limit int
}

func (c *cappedBuffer) Write(p []byte) (int, error) {
	c.data.Write(p[:min(len(p), c.limit-c.data.Len())])
	return len(p), nil
}
