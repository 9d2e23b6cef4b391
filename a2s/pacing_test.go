package a2s

import (
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// paced returns when a pacer lets each address send, on a simulated clock.
func paced(t *testing.T, rate, hostRate int, addresses []netip.AddrPort) (sent map[netip.Addr][]time.Duration) {
	sent = map[netip.Addr][]time.Duration{}
	synctest.Test(t, func(*testing.T) {
		var mu sync.Mutex
		p, start := newPacer(&mu, rate, hostRate), time.Now()
		for _, address := range addresses {
			p.enqueue(&exchange{key: exchangeKey{server: address}})
		}
		for left := len(addresses); left > 0; {
			mu.Lock()
			p.sweep(time.Now())
			e, delay := p.next(time.Now())
			mu.Unlock()
			if e == nil {
				p.sleep(delay, nil)
				continue
			}
			ip := e.key.server.Addr()
			sent[ip], left = append(sent[ip], time.Since(start)), left-1
		}
	})
	return sent
}

func TestRatesHoldAndACrowdedHostHoldsUpNobody(t *testing.T) {
	crowded := fleet.IP(9, 9, 9).Addr()
	var addresses []netip.AddrPort
	for port := range uint16(1000) {
		addresses = append(addresses, netip.AddrPortFrom(crowded, port))
	}
	for i := range 1200 {
		addresses = append(addresses, fleet.IP(1, i/200, i%200))
	}
	sent := paced(t, 500, 100, addresses)

	var all []time.Duration
	for ip, times := range sent {
		if all = append(all, times...); ip != crowded && times[0] > 3100*time.Millisecond {
			t.Fatalf("%s had to wait for %v", ip, times[0])
		}
	}
	if most := fleet.BusiestSecond(all); most < 500 || most > 510 {
		t.Errorf("the busiest second has %d datagrams", most)
	}
	if most := fleet.BusiestSecond(sent[crowded]); most > 102 || slices.Max(sent[crowded]) > 10100*time.Millisecond {
		t.Errorf("the crowded host got %d in a second, and its last after %v", most, slices.Max(sent[crowded]))
	}
}

func TestAChallengeIsAnsweredBeforeNewServersAreAsked(t *testing.T) {
	p := newPacer(new(sync.Mutex), 0, 0)
	fresh, begun := &exchange{}, &exchange{sentAt: time.Now()}
	p.enqueue(fresh)
	p.enqueue(begun)
	if next, _ := p.next(time.Now()); next != begun {
		t.Error("the new server came first")
	}
}

func askAll(t *testing.T, client *Client, servers []*fleet.Server) {
	var group sync.WaitGroup
	for _, server := range servers {
		group.Go(func() {
			if _, _, err := client.Info(t.Context(), server.Address); err != nil {
				t.Errorf("%s: %v", server.Address, err)
			}
		})
	}
	group.Wait()
}

func TestWaitingForTheRateIsNoTimeout(t *testing.T) {
	t.Parallel()
	servers := make([]*fleet.Server, 15)
	for i := range servers {
		servers[i] = &fleet.Server{ChallengeInfo: true}
	}
	testkit.StartFleet(t, 1, servers...)
	client := newClient(t, Options{Timeout: time.Second, Attempts: 1, Rate: 20, HostRate: 10})
	askAll(t, client, servers)
}

func TestInfoIsNotRepeatedWithin250ms(t *testing.T) {
	t.Parallel()
	s := newStage(t, func(*stage, string, int) ([][]byte, bool) { return nil, true })
	client, start := newClient(t, Options{Timeout: time.Millisecond, Attempts: 3}), time.Now()
	for range 2 {
		_, _, _ = client.Info(t.Context(), s.address)
	}
	// Only a lower bound, which a busy machine cannot break.
	if took := time.Since(start); took < 5*250*time.Millisecond {
		t.Errorf("six requests took %v", took)
	}
}

func TestAnOverflowingSocketSilencesNobody(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts a socket's drops")
	}
	t.Parallel()
	var (
		client  = newClient(t, Options{Timeout: time.Second, Attempts: 1, ReadBuffer: 64 << 10})
		servers = make([]*fleet.Server, 150)
		asked   sync.WaitGroup
		stalled = make(chan struct{})
	)
	for i := range servers {
		asked.Add(1)
		first := sync.OnceFunc(asked.Done)
		servers[i] = &fleet.Server{Script: func([]byte) [][]byte {
			first()
			<-stalled
			return [][]byte{append((&fleet.Server{}).InfoReply(), make([]byte, 8000)...)}
		}}
	}
	testkit.StartFleet(t, 1, servers...)
	// All reply at once while the client cannot read, as when the machine is busy with something else.
	go func() {
		asked.Wait()
		_ = client.inboxRoom.Acquire(t.Context(), inboxBytes)
		defer client.inboxRoom.Release(inboxBytes)
		close(stalled)
		for !slices.ContainsFunc(client.lanes[laneMain], func(s *socket) bool { return droppedDatagrams(s.conn) > 0 }) {
			time.Sleep(time.Millisecond)
		}
	}()
	askAll(t, client, servers)
}
