package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// givesBoth checks that each file gives 203.0.113.1:27015 and 203.0.113.2:27016, and no warning.
func givesBoth(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		content = strings.NewReplacer("$A", "203.0.113.1", "$B", "203.0.113.2", "$X", "203.0.113.66").Replace(content)
		if got, warnings, err := readSeeds(t, content); got != "203.0.113.1:27015 203.0.113.2:27016" || warnings != nil || err != nil {
			t.Errorf("%s gave %q, %q, %v", name, got, warnings, err)
		}
	}
}

func TestJSON(t *testing.T) {
	givesBoth(t, map[string]string{
		"Steam's reply":         `{"response":{"servers":[{"addr":"$A:27015","version":"1.1.2.7","name":"$X:27015"},{"name":"` + "\xd0" + `","addr":"$B:27016"}]}}`,
		"indented":              "{\r\n \"servers\": [\r\n  {\r\n   \"name\": \"at $X:27015\",\r\n   \"Address\": \"$A\"\r\n  },\r\n  \"$B:27016\"\r\n ]\r\n}",
		"a value on each line":  "{\"addr\":\"$A\"}\n{\"addr\":\"$B:27016\"}\n",
		"values side by side":   `{"addr":"$A"}, ["$B:27016"] # ours`,
		"a line after it":       "[\"$A\"]\n$B:27016",
		"ports apart":           `[{"port":null,"address":"$A"},{"port":"27016","address":"$B"}]`,
		"ip or host":            `[{"ip":"$A","port":27015.0},{"host":"$B","port":27016}]`,
		"ip beside an address":  `{"host":"api.example.org","servers":[{"ip":"$X","addr":"$A","owner":{"ip":"$X"}},"$B:27016"]}`,
		"rows":                  `[["Dust","$A",27015],["Site.example","$B",27016]]`,
		"groups":                `{"europe":["$A"],"asia":{"new":["$B:27016"]},"builds":["1.1.2.7","beta"],"versions":["1.0.0.1"]}`,
		"a server's own arrays": `[{"players":["$X:27015"],"maps":["de_dust2.bsp"],"addr":"$A"},{"addr":"$B:27016","notes":["see $X:27015"]}]`,
		"keyed":                 `{"a":{"address":"$A","admins":["nick.name"]},"b":{"address":"$B:27016"}}`,
	})
	got, _, _ := readSeeds(t, `{"europe":["cs.example.org"]}`)
	equal(t, "a host name in a group", got, "203.0.113.9:27015")

	_, warnings, _ := readSeeds(t, "{\"servers\":[\n\"203.0.113.1\",\n\"Best 203.0.113.2:27015\",\n{\"addr\":\n\"203.0.113\"\n},\n{}],\n\"more\":[\"203.0.113.300\"]}")
	for i, warning := range warnings {
		warnings[i], _, _ = strings.Cut(warning, " ")
	}
	equal(t, "the lines that are named", warnings, []string{"seeds.txt:3:", "seeds.txt:5:", "seeds.txt:7:", "seeds.txt:8:"})

	for want, content := range map[string]string{
		"malformed or cut short on line 2": "[\"203.0.113.1\",\n]",
		"deeper than 32":                   strings.Repeat(`{"a":`, maxJSONDepth+1),
		"more than 256 KiB":                `{"a":"` + strings.Repeat("x", 2*maxJSONToken) + `"}`,
		"name of more than 1024":           `{"` + strings.Repeat("x", maxValueBytes+1) + `":1}`,
	} {
		_, _, err := readSeeds(t, content)
		failsWith(t, err, want)
	}
}

func TestAnotherRollcallsSnapshot(t *testing.T) {
	t.Parallel()
	other, now := netip.MustParseAddrPort("203.0.113.66:27015"), time.Now()
	s := snapshot.Snapshot{
		Version: snapshot.Version, Ancestors: []time.Time{now}, Sources: []snapshot.Source{{Name: "master.example.org:27010"}},
		Lists: map[string]int{"address": 1}, Files: []snapshot.File{{Name: "servers.txt"}},
	}
	// Its size is above the limit of other lists.
	for i := range 100 {
		s.Servers = append(s.Servers, snapshot.Server{
			Address:  netip.AddrPortFrom(netip.MustParseAddr("203.0.113.1"), uint16(27000+i)),
			Answer:   &snapshot.Answer{Name: other.String()},
			Evidence: strings.Repeat("x", maxListBytes/99),
			Sources:  []string{"seeds.txt", "master.example.org:27010", "203.0.113.67:27010", "https://example.org/list"},
			Fake:     &snapshot.Verdict{Grounds: []snapshot.SignalCode{"same-roster"}, Original: other},
			Memory:   snapshot.Memory{Sightings: []snapshot.Sighting{{Other: other.String()}}},
		})
	}
	file, err := json.Marshal(s)
	failsWith(t, err, "")
	env, warnings := newEnv()
	harvest, err := env.List(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 0 {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = w.Write(file)
	})).Fetch(t.Context())
	failsWith(t, err, "")
	equal(t, "addresses at a URL", len(harvest.Addresses), 100)

	first, _, _ := bytes.Cut(file, []byte(`,{"address":"203.0.113.1:27001"`))
	got, warned, err := readSeeds(t, string(first)+"]}")
	equal(t, "a file, and all warnings", fmt.Sprint(got, *warnings, warned, err), "203.0.113.1:27000[] [] <nil>")
}

func TestTables(t *testing.T) {
	givesBoth(t, map[string]string{
		"other columns are text":  "name,version,address\n$X:27015,1.0.0.1,$A\n\"a, $X\",,$B:27016",
		"a cell over two lines":   "name,ip,port\n\"a\n$X:27015\n# b\",$A,\nb,$B,\"27,016\"",
		"stray quotes":            "name,ip,port\n\"Best,$A,27015\n5\" disk,$B,27016",
		"an empty first cell":     "name\tip\tport\n\t$A\t27015\n\t$B\t2.7016E+04",
		"both ip and address":     "ip,address\n$A,$A\n$B,$B:27016",
		"only a port heading":     "Сервер;Порт\n$A;27015\n$B;27016 # ours",
		"a line added below":      "name,address\na,$A\n$B:27016 ours",
		"a comma without quotes":  "name,address\na,$A\nb, c,$B:27016",
		"two tables":              "ip,port\n$A,27015\n\nport;ip\n27016;$B",
		"one column":              "Address\n$A, $B,27016",
		"an unknown port heading": "ip,puerto\n$A,2025\n$B,27016",
		"bars":                    "| Name | IP:Port |\n| a | $A |\n| b | $B:27016 |",
		"a comment in a list":     "$A\n; connect $X:27015; password x\n;$X;old\n$B:27016",
		"a comment among labels":  "$A;a\n;$X;old\n$B:27016;b",
		"a comment in a table":    "name;ip\na;$A\n; connect $X:27015; password x\n;old;$X\n;$B:27016",
		"an empty first column":   ";$A;27015\n;$B;27016",
		"and a heading above it":  ";ip;port\n;$A;27015\n;$B;27016",
		"a row without its name":  "a;$A\n;$B:27016",
	})
	for _, comments := range []string{"; connect 203.0.113.5:27015; password x", "; 203.0.113.5; old", ";203.0.113.5"} {
		_, _, err := readSeeds(t, comments)
		failsWith(t, err, "it has no address")
	}
	_, warnings, _ := readSeeds(t, "puerto,ip\n27016,203.0.113.1")
	equal(t, "a port that is not used", warnings, []string{"seeds.txt:2: " + errUnusedPort("27016").Error()})
	for _, row := range []string{"b,203.0.113.2,n/a", "b,203.0.113.2,27015-27020", "203.0.113.66:27015,,27015", "b,203.0.113,27015"} {
		got, warnings, err := readSeeds(t, "name,ip,port\n\"a\na\",203.0.113.1,27015\n"+row)
		if got != "203.0.113.1:27015" || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "seeds.txt:4: ") || err == nil {
			t.Errorf("%q gave %q, %q, %v", row, got, warnings, err)
		}
	}
}

const steamBlockList = `"serverblacklist"
{
	"server"
	{
		"name"		"{203.0.113.66:27015} \"best\" \"
		"date"		"1747308377"
		"addr"		"203.0.113.1:0"
	}
	// "addr" "203.0.113.67:0"
	"server" { "addr" "203.0.113.2:27016" }
}
`

func TestKeyValues(t *testing.T) {
	const favourite = "\t\t\"%d\"\n\t\t{\n\t\t\t\"name\"\t\t\"$X:27015\"\n\t\t\t\"address\"\t\t\"%s\"\n\t\t\t\"LastPlayed\"\t\t\"0\"\n\t\t}\n"
	start := "\"Filters\"\n{\n\t\"favorites\"\n\t{\n" + fmt.Sprintf(favourite, 1, "$A:27015")
	givesBoth(t, map[string]string{
		"favourites":        start + fmt.Sprintf(favourite, 2, "$B:27016") + "\t}\n}\n",
		"a line after them": start + "\t}\n}\n$B:27016",
		"a line among them": start + "$B:27016\n\t}\n}",
	})
	_, warnings, _ := readBlocks(strings.Replace(steamBlockList, `"addr"`, `"adr"`, 1))
	equal(t, "a block without an address", warnings, []string{`blocks.txt:4: this block has no "addr" or "address"`})
	_, _, err := readBlocks(strings.TrimSuffix(steamBlockList, "}\n"))
	failsWith(t, err, "cut short on line 11")
}

func FuzzJSON(f *testing.F) {
	fuzzLists(f, `[{"address":"203.0.113.1:27015"},"a.b",7]`, "{\"a\":[[\"203.0.113.1\",27016]],\n\"ip\":\"a.b\",\"port\":1} x")
}

func FuzzTables(f *testing.F) {
	fuzzLists(f, "name;ip;port;mask\n\"a\nb\";203.0.113.1;27 016;\n;203.0.113.2;;24", ";203.0.113.1;27015\na;203.0.113.2")
}

func FuzzKeyValues(f *testing.F) { fuzzLists(f, steamBlockList) }
