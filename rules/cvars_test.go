package rules_test

import (
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/rules"
)

// cvarValues reads "name=value,name=value".
func cvarValues(list string) map[string]string {
	values := map[string]string{}
	for pair := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return values
}

func TestDefaultCvars(t *testing.T) {
	cvars := rules.DefaultCvars()
	for _, test := range []struct{ title, mapName, values, want string }{
		{"one mod", "de_dust2", "zp_version=4.3,mp_timelimit=20", "Zombie"},
		{"a name in another case", "de_dust2", "WAR3: FROZEN THRONE=3.0", "Warcraft"},
		{"switched on", "de_dust2", "csdm_version=2.1.2,csdm_active=1", "Deathmatch"},
		{"switched off", "de_dust2", "csdm_version=2.1.2,itemmode_version=1,csdm_active=0", ""},
		{"switched off, as a float", "de_dust2", "csdm_version=2.1.2,csdm_active=0.000000", ""},
		{"a switch alone", "de_dust2", "csdm_active=1", ""},
		{"one off and one on", "de_dust2", "csdm_version=2.1.2,csdm_active=0,zp_version=4.3", "Zombie"},
		{"zero", "some_map", "surf_olympics=0", ""},
		{"a version below one", "de_dust2", "regg_version=0.4", "GunGame"},
		{"empty", "de_dust2", "zp_version=", ""},
		{"empty while running", "de_dust2", "jctf_version=", "Special"},
		{"protected", "de_dust2", "mb_log_tag=0", "Mix"},
		{"left-overs of several mods", "de_dust2", "zp_version=4.3,gg_version=2.13", ""},
		{"two mods of one mode", "de_dust2", "zp_version=5.0,bh_enabled=1,ze_version=1.6", "Zombie"},
		{"a mod that respawns through another", "de_dust2", "gg_version=2.13,csdm_version=2.1.2", "GunGame"},
		{"a mod manager", "de_dust2", "MultiModManager=1,zp_version=4.3,gg_version=2.13", "Special"},
		{"on a map that suits the mod", "traps_v2", "deathrun_version=3.0.3", "Deathrun"},
		{"on a map that does not", "de_dust2", "deathrun_version=3.0.3,usurf_version=5.2", ""},
		{"hints", "de_dust2", "deathmatch=1,mp_forcerespawn=1,sv_airaccelerate=100," +
			"fn_version=2,mp_bhop_version=1,AWPLimiter_version=1", ""},
	} {
		values := cvarValues(test.values)
		all := cvars.Match(rules.Server{Map: test.mapName}, values)
		for name := range values {
			if !cvars.Wants(name) {
				delete(values, name)
			}
		}
		got := cvars.Match(rules.Server{Map: test.mapName}, values)
		if got != all || got.Mode != test.want || got.Decided != (test.want != "") {
			t.Errorf("%s: got %+v, and %+v with unwanted cvars; want %q", test.title, got, all, test.want)
		}
	}
}

func TestCvarsSayWhy(t *testing.T) {
	for values, want := range map[string]string{
		"ZP_VERSION=4.3":              `cvar "zp_version"`,
		"zp_version=4.3,gg_version=2": `cvars "zp_version" (Zombie) and "gg_version" (GunGame) disagree`,
	} {
		if got := rules.DefaultCvars().Match(rules.Server{}, cvarValues(values)); got.Why != want {
			t.Errorf("got %q, want %q", got.Why, want)
		}
	}
}

func TestWantsDropsOtherCvars(t *testing.T) {
	cvars := rules.DefaultCvars()
	for _, name := range []string{"", "mp_timelimit", "zp_version2", strings.Repeat("x", 1000)} {
		if cvars.Wants(name) {
			t.Errorf("wants %.20q", name)
		}
	}
}

func TestParseCvarsRefuses(t *testing.T) {
	for rule, want := range map[string]string{
		`{"game_mode": "A", "cvar": ["a"]}`:                                `"/rules/0/cvar" is not a member`,
		`{"game_mode": "A", "cvars": "a"}`:                                 `"/rules/0/cvars" has the wrong type`,
		`{"cvars": ["a"]}`:                                                 `rule 1: the game mode ""`,
		`{"game_mode": "A"}`:                                               "at least one cvar",
		`{"game_mode": "A", "cvars": ["a"], "outranks": ["B C"]}`:          `the game mode "B C"`,
		`{"game_mode": "A", "cvars": ["a"], "off_on_maps": ["*"]}`:         "holds no word",
		`{"game_mode": "A", "cvars": ["` + strings.Repeat("a", 65) + `"]}`: "1 to 64 bytes",
	} {
		_, err := rules.ParseCvars([]byte(`{"rules": [` + rule + `]}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}

func FuzzParseCvars(f *testing.F) {
	f.Add([]byte(`{"rules": [{"game_mode": "A", "cvars": ["a"], "switches": ["s"], "off_on_maps": ["de"],
		"outranks": ["B"]},
		{"game_mode": "B", "cvars": ["b"], "any_value": true}]}`), "a=1,B=,s=1", "cs_x")
	f.Fuzz(func(t *testing.T, file []byte, values, mapName string) {
		cvars, err := rules.ParseCvars(file)
		if err != nil {
			return
		}
		got := cvars.Match(rules.Server{Map: mapName}, cvarValues(values))
		if got.Decided != nextclient.ValidMode(got.Mode) {
			t.Errorf("got %+v", got)
		}
	})
}

func BenchmarkWants(b *testing.B) {
	cvars := rules.DefaultCvars()
	b.ReportAllocs()
	for b.Loop() {
		cvars.Wants("mp_autoteambalance")
	}
}
