package fleet

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// An Inventor makes up servers and players. Equal seeds give equal ones.
type Inventor struct {
	*rand.Rand
	now    time.Time
	serial int
}

// NewInventor returns one whose players joined before now.
func NewInventor(seed uint64, now time.Time) *Inventor {
	return &Inventor{Rand: rand.New(rand.NewPCG(seed, 1)), now: now}
}

func (v *Inventor) pick(words string) string {
	choices := strings.Split(words, ",")
	return choices[v.IntN(len(choices))]
}

// Between returns a number from least to most.
func (v *Inventor) Between(least, most int) int { return least + v.IntN(most-least+1) }

func (v *Inventor) duration(least, most time.Duration) time.Duration {
	return least + time.Duration(v.Int64N(int64(most-least)))
}

// Roster returns n players who joined within the last two hours.
func (v *Inventor) Roster(n int) []Player {
	players := make([]Player, n)
	for i := range players {
		joined := v.now.Add(-v.duration(time.Minute, 121*time.Minute))
		players[i] = Player{Name: nickname(v.Rand), Score: v.IntN(40), Joined: joined}
	}
	return players
}

// A theme is what one mode's servers call themselves, and the maps that they run.
type theme struct{ titles, maps string }

var themes = []theme{
	{"Public,Classic 24/7,Паблик 18+,Dust2 Only", "de_dust2,de_inferno,de_nuke,de_train,cs_assault"},
	{"Public,Old School,Классика,Respawn-free Classic", "de_dust2,de_mirage,de_aztec,cs_italy"},
	{"Public [VIP],Nostalgia,Night Public", "de_dust2,de_dust2_2x2,de_tuscan"},
	{"CSDM FFA,Deathmatch,Пушки + Лазеры CSDM", "de_dust2,cs_assault,cs_mansion"},
	{"Zombie Plague,Зомби Апокалипсис,Zombie Escape", "zm_dust_night,zm_ice_attack,ze_jurassic"},
	{"GunGame,GunGame Teamplay", "gg_simpsons,gg_lego"},
	{"Deathrun,Deathrun + Bhop", "deathrun_temple,deathrun_forest"},
	{"JailBreak,Побег из тюрьмы", "jail_west,jail_czone"},
	{"Surf,Surf Ski", "surf_ski_2,surf_green"},
	{"KZ Climb,Bhop", "kz_longjumps2,bhop_easy"},
	{"Hide'n'Seek,HNS", "hns_floppytown,hns_bbcity"},
	{"AWP Only,Knife Arena,War3FT,Base Builder,Mix 5x5,Paintball,Aim Arena", "cs_office,fy_snow"},
}

// Server returns an honest server with a name of its own, and n players.
func (v *Inventor) Server(n int) *Server {
	v.serial++
	theme := themes[v.IntN(len(themes))]
	community := v.pick("North,Old,Iron,Night,Red,Lucky,Wild,Polar,Urban,Retro") + " " +
		v.pick("Harbour,Garage,Bunker,Arcade,Outpost,Station,Valley,Cellar")
	return &Server{
		Name:       fmt.Sprintf("%s | %s #%d", community, v.pick(theme.titles), v.serial),
		Map:        v.pick(theme.maps),
		MaxPlayers: max(n, []int{20, 24, 32, 32}[v.IntN(4)]),
		Players:    v.Roster(n),
		Rules:      stockRules,
	}
}

// stockRules has the size of a real server's, about 1,800 bytes, so that the reply is split.
var stockRules = func() [][2]string {
	rules := [][2]string{
		{"amxmodx_version", "1.9.0.5294"}, {"mp_timelimit", "30"}, {"sv_gravity", "800"}, {"deathmatch", "1"},
	}
	for i := range 91 {
		rules = append(rules, [2]string{fmt.Sprintf("sv_simulated_%02d", i), fmt.Sprint(i % 12)})
	}
	return rules
}()

// Population returns how many players a typical server has: none for three in five, and otherwise 1 to 30.
func (v *Inventor) Population() int {
	if v.IntN(5) < 3 {
		return 0
	}
	return v.Between(1, 30)
}
