package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

const maxListBytes = 16 << 20

type httpList struct {
	env Env
	url string
}

// List is another NextClient master, in either layout, or any seed file on the web.
func (e Env) List(url string) pipeline.Source { return httpList{e, url} }

func (l httpList) Name() string { return phrase.Source(l.url) }

func (l httpList) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	var (
		list   *seedList
		public bool
	)
	err := l.env.within(ctx, listTimeout, func(ctx context.Context) (err error) {
		// Some masters answer only the client's own request, and some hosts refuse a GET that has a body.
		for _, request := range []web.Request{web.ClientRequest(l.url, web.NewerQuery), {URL: l.url}} {
			list = newSeedList(maxOutsideAddresses)
			public, err = l.env.download(ctx, request, func(body content) (err error) {
				body.open = true
				list, err = readSeedList(l.url, body, maxListBytes, maxOutsideAddresses)
				return err
			})
			if !list.empty() || list.table != nil || errors.Is(err, input.ErrTooLarge) {
				return err
			}
		}
		return cmp.Or(err, errors.New("it gave no address"))
	})
	list.warn(l.Name()+", line ", l.env.Warn)
	// Anybody may have written a row, so one that is junk or whose host name fails is only a warning.
	found, tooMany := list.resolve(ctx, l.env.Hosts, false, "on line %d")
	if found.Fault != nil {
		l.env.Warn(fmt.Errorf("source %s: %w", l.Name(), found.Fault))
	}
	return outside(found.Addresses, public), cmp.Or(err, tooMany)
}

// download passes a body to read as it arrives, and reports whether it came from a public address.
func (e Env) download(ctx context.Context, request web.Request, read func(content) error) (public bool, err error) {
	request.MaxRedirects, request.Retries, request.AllowPrivate = web.UsualRedirects, retries, e.AllowPrivate
	response, body, err := web.Open(ctx, request)
	if err != nil {
		return true, err
	}
	defer body.Close()
	if response.Status != http.StatusOK {
		return true, web.StatusError(response.Status)
	}
	return response.Public, read(content{Reader: body, unframed: response.Unframed})
}
