package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/rollcall-list/rollcall/internal/defaults"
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

func (l httpList) Name() string { return phrase.URL(l.url) }

func (l httpList) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	var (
		list   *seedList
		public bool
	)
	err := l.env.within(ctx, defaults.ListTimeout, func(ctx context.Context) (err error) {
		// Some masters answer only the client's own request, and some hosts refuse a GET that has a body.
		for _, request := range []web.Request{web.ClientRequest(l.url, web.NewerQuery), {URL: l.url}} {
			list = newSeedList(maxOutsideAddresses, complaints{input: l.Name(), discreet: true})
			public, err = l.env.download(ctx, request, func(body io.Reader) error { return list.read(body, maxListBytes) })
			if !list.empty() {
				list.bad.warnOfAll(l.env.Warn)
				return cmp.Or(err, list.resolve(ctx, l.env.Resolver))
			}
			if errors.Is(err, input.ErrTooLarge) {
				break
			}
		}
		return cmp.Or(err, errors.New("it gave no address"))
	})
	return outside(list.addresses, public), err
}

// download passes a body to read as it arrives, and reports whether it came from a public address.
func (e Env) download(ctx context.Context, request web.Request, read func(io.Reader) error) (public bool, err error) {
	request.MaxRedirects, request.Retries, request.AllowPrivate = web.UsualRedirects, retries, e.AllowPrivate
	response, body, err := web.Open(ctx, request)
	if err != nil {
		return true, err
	}
	defer body.Close()
	if response.Status != http.StatusOK {
		return true, web.StatusError(response.Status)
	}
	return response.Public, read(body)
}
