package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"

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
	found, tooMany := l.env.resolveOutside(ctx, l.Name(), list, "on line %d")
	return outside(found, public), cmp.Or(err, tooMany)
}

// resolveOutside returns the addresses of an outside source. Anybody may have written its rows, so a host name that
// fails is only a warning.
func (e Env) resolveOutside(ctx context.Context, name string, list *seedList, where string) ([]netip.AddrPort, error) {
	harvest, err := list.resolve(ctx, e.Hosts, false, where)
	if harvest.Fault != nil {
		e.Warn(fmt.Errorf("source %s: %w", name, harvest.Fault))
	}
	return harvest.Addresses, err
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
	return response.Public, read(content{body, response.Unframed})
}
