package source

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// maxValueBytes limits an address or a reason in a record, and a member's name in JSON.
const maxValueBytes = 1 << 10

// A field is what a table's column or a JSON member holds. Of the fields before portField, the first one that has a
// value gives the address.
type field int

const (
	otherField field = iota
	addressField
	keyField // the name of the JSON member that holds the object
	ipField
	hostField
	serverField
	portField
	maskField
	reasonField
)

var fieldNames = map[string]field{
	"address": addressField, "addr": addressField, "адрес": addressField,
	"ip": ipField, "ipv4": ipField, "ipaddr": ipField, "ipaddress": ipField, "cidr": ipField, "ipадрес": ipField,
	"host": hostField, "server": serverField, "сервер": serverField, "port": portField, "порт": portField,
	"mask": maskField, "netmask": maskField, "subnetmask": maskField, "маска": maskField,
	"reason": reasonField, "причина": reasonField,
}

// A record is the fields of one row or JSON object. The values of other fields may be private, and are never kept.
type record struct {
	values [reasonField + 1]string
	// strayPort is set if another field holds a usual port, and repeated if an address field comes twice.
	strayPort, repeated bool
}

func (r *record) set(f field, value string) {
	switch {
	case f == otherField:
		r.strayPort = r.strayPort || len(value) <= len(" 27016.0") && isOtherPort(value)
	case r.values[f] == "":
		// JSON keeps a record for each open object, so a long value is cut to just above the limit.
		r.values[f] = strings.Clone(strings.TrimFunc(phrase.Cut(value, maxValueBytes+utf8.UTFMax), isBlank))
	case f < serverField && strings.TrimSpace(value) != "":
		r.repeated = true
	}
}

// recordOf returns a record that has only an address.
func recordOf(written string) (r record) {
	r.set(addressField, written)
	return r
}

func (r record) address() string { return cmp.Or(r.values[:portField]...) }

func (r record) parse(kind listKind) parsed {
	written := r.address()
	if len(written) > maxValueBytes {
		return parsed{fault: fmt.Errorf("its address is longer than %d bytes", maxValueBytes)}
	}
	if mask := strings.TrimPrefix(r.values[maskField], "/"); mask != "" && kind == blockKind {
		written += "/" + mask
	}
	p := parseLine(written, kind)
	p.reason = reasonIn(r.values[reasonField])
	if port := reasonIn(r.values[portField]); port != "" {
		p.setPort(port)
	} else if r.strayPort {
		p.ambiguousPort(kind, portOrText)
	}
	if r.repeated {
		p.fail(errUnused)
	}
	return p
}
