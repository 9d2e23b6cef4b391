package crawl

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
)

// progress is a bar on a terminal, and elsewhere a line for each round of probing and each half minute of it.
type progress struct {
	console  cli.Console
	terminal bool
	rounds   int
	bar      *progressbar.ProgressBar
	shownAt  time.Time
}

func newProgress(console cli.Console) *progress {
	file, ok := console.Stderr.(*os.File)
	return &progress{console: console, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

func (p *progress) update(done, total int) {
	switch {
	case done == 0:
		p.begin(total)
	case p.terminal && (done == total || time.Since(p.shownAt) > 100*time.Millisecond):
		p.shownAt = time.Now()
		_ = p.bar.Set(done)
	case !p.terminal && time.Since(p.shownAt) > 30*time.Second:
		p.shownAt = time.Now()
		p.console.Notef("%d of %d done", done, total)
	}
}

func (p *progress) begin(total int) {
	task := "probing " + phrase.Count(total, "address")
	if p.rounds++; p.rounds > 1 {
		task = "asking " + phrase.Count(total, "server") + " again"
	}
	p.shownAt = time.Now()
	if !p.terminal {
		p.console.Notef("%s", task)
		return
	}
	p.bar = progressbar.NewOptions(total,
		progressbar.OptionSetWriter(p.console.Stderr),
		progressbar.OptionSetDescription(task),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)
}
