package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// TargetForms names the three ways to write a target.
const TargetForms = "s3://BUCKET[/PREFIX], pages:REMOTE[#BRANCH] or a directory"

// PagesBranch is meant when a pages: target names no branch.
const PagesBranch = "gh-pages"

const (
	s3Scheme    = "s3://"
	pagesScheme = "pages:"
)

// A Target is one place to publish to. It may be written as its bare URL.
type Target struct {
	// URL is one of TargetForms.
	URL       string `yaml:"url" is:"target"`
	PublicURL string `yaml:"public_url"`
	// Timeout bounds all work on the target, and VerifyWait the wait for PublicURL to follow. Zero is the default.
	Timeout    time.Duration `yaml:"timeout" range:"0s 6h"`
	VerifyWait time.Duration `yaml:"verify_wait" range:"0s 6h"`

	Endpoint          string `yaml:"endpoint"`
	Region            string `yaml:"region"`
	PathStyle         *bool  `yaml:"path_style"`
	ConditionalWrites *bool  `yaml:"conditional_writes"`
	CacheControl      string `yaml:"cache_control"`
	Profile           string `yaml:"profile"`
	// AccessKeyEnv and SecretKeyEnv name environment variables, for targets with different keys.
	AccessKeyEnv string `yaml:"access_key_env"`
	SecretKeyEnv string `yaml:"secret_key_env"`
}

// A Place is a target's URL, taken apart. Exactly one of Dir, Bucket and Remote is set.
type Place struct {
	Dir            string
	Bucket, Prefix string // Prefix is empty or ends in a slash
	Remote, Branch string
}

var (
	bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{1,254}$`)
	branchName = regexp.MustCompile(`^\w[\w-]*([./]\w[\w-]*)*$`)
	envName    = regexp.MustCompile(`^([A-Za-z_]\w*)?$`)
	headerText = regexp.MustCompile(`^[ -~]{0,200}$`)
	// A single letter before the colon is a Windows drive.
	otherScheme = regexp.MustCompile(`^[A-Za-z][\w+.@-]+:`)
)

// UnmarshalText reads a target that is written as its bare URL.
func (t *Target) UnmarshalText(url []byte) error {
	t.URL = string(url)
	return nil
}

// String returns the URL without the token that a git remote's may hold.
func (t Target) String() string {
	place, err := t.Place()
	switch {
	case place.Remote != "":
		return pagesScheme + phrase.URL(place.Remote) + strings.TrimPrefix(t.URL, pagesScheme+place.Remote)
	case err == nil:
		return phrase.Redact(t.URL)
	}
	return phrase.URL(t.URL)
}

// Place takes the URL apart. A mistyped scheme is an error, so that it never becomes a directory's name.
func (t Target) Place() (Place, error) {
	if rest, ok := strings.CutPrefix(t.URL, s3Scheme); ok {
		return bucketPlace(rest)
	}
	if rest, ok := strings.CutPrefix(t.URL, pagesScheme); ok {
		return branchPlace(rest)
	}
	switch {
	case t.URL == "":
		return Place{}, errors.New("it needs a url: " + TargetForms)
	case otherScheme.MatchString(t.URL):
		return Place{}, fmt.Errorf("%q is not %s", phrase.URL(t.URL), TargetForms)
	case strings.HasPrefix(t.URL, "~"):
		return Place{}, fmt.Errorf("only a shell knows what the ~ in %q means; write the whole path", phrase.URL(t.URL))
	}
	return Place{Dir: t.URL}, nil
}

func bucketPlace(written string) (Place, error) {
	bucket, prefix, _ := strings.Cut(written, "/")
	if !bucketName.MatchString(bucket) {
		return Place{}, errors.New("s3:// must be followed by a bucket's name; " +
			"keys come from the environment, and a server's address goes into endpoint or AWS_ENDPOINT_URL")
	}
	if prefix = strings.Trim(prefix, "/"); prefix == "" {
		return Place{Bucket: bucket}, nil
	}
	if !fs.ValidPath(prefix) || prefix == "." {
		return Place{}, fmt.Errorf("the prefix %q has an empty, . or .. part, which no URL could reach", prefix)
	}
	return Place{Bucket: bucket, Prefix: prefix + "/"}, nil
}

func branchPlace(written string) (Place, error) {
	remote, branch, _ := strings.Cut(written, "#")
	branch = strings.TrimPrefix(cmp.Or(branch, PagesBranch), "refs/heads/")
	if remote == "" || strings.HasPrefix(remote, "-") {
		return Place{}, errors.New("pages: must be followed by a git remote's name, URL or path, as in pages:origin")
	}
	if !branchName.MatchString(branch) || branch == "HEAD" {
		return Place{}, errors.New("the # must be followed by a branch's name, as in pages:origin#gh-pages")
	}
	return Place{Remote: remote, Branch: branch}, nil
}

// SetPublicURL takes a flag's value, which must pass the same check as the key's.
func (t *Target) SetPublicURL(url string) error {
	var c checker
	if c.url("", url); c.first != nil {
		return errors.New(c.first.complaint)
	}
	t.PublicURL = url
	return nil
}

func (t *Target) check(c *checker, key string) {
	_, err := t.Place()
	c.parsed(key, err)
	c.url(key+".public_url", t.PublicURL)
	c.url(key+".endpoint", t.Endpoint)
	c.need(headerText.MatchString(t.CacheControl), key+".cache_control",
		`must be one line of at most 200 ASCII characters, such as "public, max-age=60"`)
	c.need((t.AccessKeyEnv == "") == (t.SecretKeyEnv == ""), key,
		"needs both access_key_env and secret_key_env, or neither")
	c.need(envName.MatchString(t.AccessKeyEnv) && envName.MatchString(t.SecretKeyEnv), key,
		"needs the names of environment variables in access_key_env and secret_key_env, not the keys")
}

func (t *Target) anchor(dir string) {
	switch place, _ := t.Place(); {
	case place.Dir != "":
		t.URL = anchor(dir, t.URL)
	// Only ./ and ../ mark a relative path, because anything else could be a remote's name.
	case strings.HasPrefix(place.Remote, "./"), strings.HasPrefix(place.Remote, "../"):
		if path, err := filepath.Abs(filepath.Join(dir, place.Remote)); err == nil && dir != "." {
			t.URL = pagesScheme + path + "#" + place.Branch
		}
	}
}
