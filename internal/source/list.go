package source

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/rollcall-list/rollcall/internal/clientfetch"
	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/redact"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	maxListBytes = 16 << 20
)

type httpList struct {
	env Env
	url string
}

// List is another NextClient master, in either layout, or any seed file on the web.
func (e Env) List(url string) pipeline.Source { return httpList{e, url} }

func (l httpList) Name() string { return redact.URL(l.url) }

func (l httpList) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	var (
		list   *seedList
		public bool
	)
	err := l.env.within(ctx, defaults.ListTimeout, func(ctx context.Context) (err error) {
		// Some masters answer only the client's own request, and some hosts refuse a GET that has a body.
		for _, request := range []web.Request{clientfetch.Request(l.url, clientfetch.NewerQuery), {URL: l.url}} {
			var content string
			content, public, err = l.env.download(ctx, request)
			list = &seedList{addresses: newAddressSet(maxOutsideAddresses), bad: complaints{input: l.Name(), discreet: true}}
			if readErr := list.read(content); err == nil || errors.Is(readErr, errTooMany) {
				err = readErr
			}
			if !list.empty() {
				list.bad.report(l.env.Warn)
				return cmp.Or(err, list.resolve(ctx, l.env.Resolver))
			}
			if errors.Is(err, web.ErrTooLarge) {
				break
			}
		}
		return cmp.Or(err, errors.New("it gave no address"))
	})
	return outside(list.addresses.list, public), err
}

// download returns a text, or with an error the whole lines that did arrive, and whether it came from a public address.
func (e Env) download(ctx context.Context, request web.Request) (content string, public bool, err error) {
	request.MaxBytes, request.MaxRedirects, request.Retries, request.AllowPrivate = maxListBytes, web.UsualRedirects, retries, e.AllowPrivate
	response, err := web.Fetch(ctx, request)
	if response == nil {
		return "", true, err
	}
	if response.Status != http.StatusOK {
		return "", true, web.StatusError(response.Status)
	}
	content = string(input.Decode(response.Body))
	if err != nil && !isJSON(content) {
		// Half a line can be somebody else's address.
		content = content[:strings.LastIndexAny(content, "\r\n")+1]
	}
	return content, response.Public, err
}
