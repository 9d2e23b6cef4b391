package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestAProblemIsAWarningUntilItHasLastedADay(t *testing.T) {
	const file = `{"version":1,"generated_at":%q,"servers":[],
		"problems":[{"code":"source-fails","since":%q,"message":"100%% dead\n::error::forged"}]}`
	now := time.Now()
	for lasted, isRed := range map[time.Duration]bool{0: false, day - time.Second: false, day: true} {
		var log strings.Builder
		j := &publishJob{runPage: runPage{io.Discard, &log}, cfg: config.Default()}
		j.cfg.Out, j.places = t.TempDir(), []*place{{published: true}, {published: true}}
		content := fmt.Appendf(nil, file, now.Format(time.RFC3339), now.Add(-lasted).Format(time.RFC3339))
		testkit.WriteFile(t, filepath.Join(j.cfg.Out, "snapshot.json"), content)

		err := j.judge(t.Context(), nil)
		if isRed && (strings.Count(fmt.Sprint(err), "source-fails since") != 1 || log.Len() > 0) {
			t.Errorf("after %v, want one error; got %v and %q", lasted, err, &log)
		}
		warned := strings.HasPrefix(log.String(), "::warning::source-fails since") &&
			strings.HasSuffix(log.String(), ": 100%25 dead\uFFFD::error::forged\n")
		if !isRed && (err != nil || !warned || strings.Count(log.String(), "\n") != 1) {
			t.Errorf("after %v, want one warning; got %v and %q", lasted, err, &log)
		}
	}
}
