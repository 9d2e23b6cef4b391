package judge

import (
	"fmt"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// The time for each server should not grow with their number.
func BenchmarkSharedRoster(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			now := time.Now()
			roster := &observation.Roster{At: now, Size: 30}
			for i := range roster.Size {
				roster.Seats = append(roster.Seats, observation.Seat{Name: uint32(i + 1), Connected: time.Hour - time.Duration(i)*97_003*time.Millisecond})
			}
			info := observation.Info{Answer: snapshot.Answer{Name: "Den", Players: roster.Size, MaxPlayers: 32}}
			seen := &observation.Server{Looks: []observation.Look{{At: now, Info: info, Roster: roster}}}
			subjects := make([]Subject, n)
			for i := range subjects {
				subjects[i] = Subject{Address: fleet.IP(1, i>>8, i), Seen: seen}
			}
			thresholds := &Thresholds{FarmPorts: 64, CrowdedPorts: 6, Namesakes: 5, MaxSlots: 64, MirrorLag: 45 * time.Second}
			for b.Loop() {
				if Judge(subjects, thresholds, now).Rulings[n-1].Fake == nil {
					b.Fatal("the copies were not found")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/server")
		})
	}
}

func TestDefaultNames(t *testing.T) {
	for want, names := range map[bool][]string{
		true: {
			"", "Half-Life", "Counter-Strike 1.6 Server", "Новый Сервер от MyArena.ru", "GameHost.example CS 1.6", "New server by Acme Games",
			"Example.org Counter-Strike 1.6", "Server #3 @ FastHosting", "Powered by example.net",
		},
		false: {"Best Server", "New Server [FREE VIP]", "Meat 18+ powered by example.net", "boost.example", "Zombie CS 1.6"},
	} {
		for _, name := range names {
			if got := defaultName(FoldName(name)); got != want {
				t.Errorf("defaultName(%q) = %t", name, got)
			}
		}
	}
}
