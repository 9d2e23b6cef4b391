package snapshot

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A few bytes of JSON, such as {} or "", can take far more memory once they are read. These limits keep a file that is
// made to be costly within 512 MiB, together with the file itself and its texts.
const (
	maxHeadBytes   = 2 << 20
	maxServerBytes = 256 << 10
	maxServers     = 400_000
	maxUnanswered  = 300_000
	memoryBudget   = 280 << 20
	// headCost is the most memory that one byte outside the servers can take.
	headCost = 100
)

// readServers keeps count of the memory that the servers take, and refuses them as soon as that passes the budget.
func (size fileSize) readServers(dec *jsontext.Decoder, servers *[]Server) error {
	if dec.PeekKind() != '[' {
		return errors.ErrUnsupported
	}
	tooCostly := damage(fmt.Sprintf("its servers would take over %d MiB of memory", memoryBudget>>20))
	room := min(size.servers, maxServers)
	cost := headCost*size.headBytes + room*int(unsafe.Sizeof(Server{}))
	if cost > memoryBudget {
		return tooCostly
	}
	*servers = make([]Server, 0, room)

	var (
		s          Server
		unanswered int
	)
	_, err := dec.ReadToken()
	for n := 1; err == nil && dec.PeekKind() != ']'; n++ {
		s = Server{}
		if err := json.UnmarshalDecode(dec, &s); err != nil {
			return err
		}
		if !s.Address.Addr().Is4() || s.Reason == "" {
			return damage(fmt.Sprintf("server %d needs an IPv4 address and a reason", n))
		}
		s.restoreAnswer()
		if cost += s.memoryBeyondItself(); cost > memoryBudget {
			return tooCostly
		}
		if !s.Answered() && !s.Listed {
			if unanswered++; unanswered > maxUnanswered {
				continue
			}
		}
		if len(*servers) == room {
			return tooCostly
		}
		*servers = append(*servers, s)
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return err
}

// memoryBeyondItself counts what a server points to, apart from its texts.
func (s *Server) memoryBeyondItself() int {
	total := memoryOf(s.Earlier) + memoryOf(s.Signals) + memoryOf(s.Sources)
	if s.Busy != nil {
		total += int(unsafe.Sizeof(*s.Busy))
	}
	if s.CopyOf != nil {
		total += int(unsafe.Sizeof(*s.CopyOf))
	}
	if s.Tags != nil {
		total += int(unsafe.Sizeof(*s.Tags))
	}
	if s.Answer != nil {
		total += int(unsafe.Sizeof(*s.Answer)) + memoryOf(s.Answer.Cvars)
	}
	if s.Fake != nil {
		total += int(unsafe.Sizeof(*s.Fake)) + memoryOf(s.Fake.Grounds)
	}
	return total
}

// memoryOf includes the smaller arrays that the list has left behind while it grew.
func memoryOf[T any](list []T) int {
	var element T
	return max(2*cap(list)-1, 0) * int(unsafe.Sizeof(element))
}
