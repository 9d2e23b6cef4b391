package pipeline

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestParseTags(t *testing.T) {
	for written, want := range map[string]*snapshot.Tags{
		"":                                      nil,
		"alltalk,unlisted-maps,gamemode:zombie": nil,
		"not unlisted,unlisted:0,mode:":         nil,
		"mode:zombie,country:ro":                {Mode: "Zombie", Country: "RO"},
		" vip , Mode : ZOMBIE MOD,COUNTRY: Ro,": {Mode: "Zombie", Country: "RO"},
		"vip mode:csdm country:xk":              {Mode: "Deathmatch", Country: "XK"},
		"mode:hide'n'seek":                      {Mode: "HideAndSeek"},
		"mode:kz/bhop,mode:surf":                {Mode: "Kreedz"},
		"mode:gun game":                         {Mode: "GunGame"},
		"mode:zombi,country:uk":                 {UnknownMode: "zombi", UnknownCountry: "uk"},
		"country:eu":                            {UnknownCountry: "eu"},
		"country:rou":                           {UnknownCountry: "rou"},
		"country:xx":                            {UnknownCountry: "xx"},
		"country:su":                            {UnknownCountry: "su"},
		"country:yu":                            {UnknownCountry: "yu"},
		"mode:surf, Unlisted ,vip":              {Unlisted: true},
	} {
		equal(t, written, parseTags(written), want)
	}
}

func FuzzParseTags(f *testing.F) {
	f.Add("vip mode:Zombie Mod, country : ro,unlisted")
	f.Fuzz(func(t *testing.T, written string) {
		tags := cmp.Or(parseTags(written), &snapshot.Tags{})
		_, known := nextclient.ShownModes()[tags.Mode]
		if tags.Mode != "" && !known || tags.Country != "" && !nextclient.ValidCountry(tags.Country) ||
			len(tags.UnknownMode+tags.UnknownCountry) > 2*maxTagValueBytes {
			t.Errorf("%q gives %+v", written, tags)
		}
	})
}

func TestAServersOwnWord(t *testing.T) {
	tagged := func(s *sim, tags string) *fleet.Server {
		return s.add(1, 5, func(_ int, v *fleet.Server) { v.Name, v.Map, v.Tags = "Surf Den", "surf_ski_2", tags })[0]
	}
	labels := func(s *sim, v *fleet.Server) string {
		return s.entry(v.Address).GameMode + " " + s.entry(v.Address).Country
	}
	scenarios(t, map[string]func(*sim){
		"beats the rules, but not the operator": func(s *sim) {
			own, overridden, typo := tagged(s, "mode:zombie,country:ro"), tagged(s, "mode:zombie,country:ro"), tagged(s, "mode:zombi")
			s.override(overridden, Override{GameMode: "Knife", Country: "MD"})
			s.crawl(0)
			equal(s.t, "labels", []string{labels(s, own), labels(s, overridden), labels(s, typo)}, []string{"Zombie RO", "Knife MD", "Surf "})
			own.Tags = ""
			s.crawl(time.Hour)
			equal(s.t, "without the tags", labels(s, own), "Surf ")
		},
		"unlisted publishes no name, beats a pin, and ends with the tag": func(s *sim) {
			v := tagged(s, "")
			s.add(3, 0)
			s.override(v, Override{Pin: true})
			s.crawl(0)
			first := s.entry(v.Address).FirstSeen
			v.Tags = "unlisted"
			for _, down := range []bool{false, true, false} {
				setDown(down, v)
				s.crawl(time.Hour)
				s.expect(snapshot.ReasonOptedOut, v)
				if file := string(s.reread()); strings.Contains(file, "Surf Den") || strings.Contains(file, "surf_ski_2") {
					s.t.Fatalf("its name or map is published: %+v", s.entry(v.Address))
				}
			}
			v.Tags = ""
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, v)
			equal(s.t, "first seen", s.entry(v.Address).FirstSeen, first)
		},
		"outlasts answers that have no room for it, but only for a day": func(s *sim) {
			v := tagged(s, "unlisted")
			s.add(1, 0)
			s.crawl(0)
			v.Form = fleet.FormLegacy
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOptedOut, v)
			s.crawl(day)
			s.expect(snapshot.ReasonOK, v)
		},
	})
}

func TestTopPlaces(t *testing.T) {
	simulate(t, func(s *sim) {
		busy, paid := s.add(1, 20)[0], s.add(6, 0, onHost("12.0.0.1"))
		for i, v := range paid {
			s.override(v, Override{Top: len(paid) - i})
		}
		paid[1].Join = fleet.JoinRedirect
		s.crawl(0)
		s.expect(snapshot.ReasonRedirect, paid[1])
		setDown(true, paid[4])
		s.crawl(time.Hour)
		s.expectOrder(paid[5], paid[3], paid[2], paid[0], busy, paid[4])
		equal(s.t, "the rule", s.last.Servers[0].Placement, snapshot.PlacementTop)
	})
}
