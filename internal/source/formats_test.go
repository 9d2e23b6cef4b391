package source

import (
	"bytes"
	"encoding/json"
	"errors"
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
		got, warnings, err := readSeeds(t, content)
		if got != "203.0.113.1:27015 203.0.113.2:27016" || warnings != nil || err != nil {
			t.Errorf("%s gave %q, %q, %v", name, got, warnings, err)
		}
	}
}

func TestJSON(t *testing.T) {
	givesBoth(t, map[string]string{
		"Steam's reply": `{"response":{"servers":[{"addr":"$A:27015","version":"1.1.2.7",` +
			`"name":"$X:27015"},{"name":"` + "\xd0" + `","addr":"$B:27016"}]}}`,
		"indented": "{\r\n \"servers\": [\r\n  {\r\n   \"name\": \"at $X:27015\",\r\n" +
			"   \"Address\": \"$A\"\r\n  },\r\n  \"$B:27016\"\r\n ]\r\n}",
		"a value on each line": "{\"addr\":\"$A\"}\n{\"addr\":\"$B:27016\"}\n",
		"ip on each line":      "{\"ip\":\"$A\",\"error\":\"late\"}\n# ours\n{\"ip\":\"$B:27016\"}\n",
		"addresses as keys":    `{"$A":{"name":"$X"},"$B:27016":{"ip":"$B","seen_by":{"$X:27010":1}}}`,
		"keys with any value":  `{"version":2,"seen":{"$A:27015":1790000000,"$B:27016":null}}`,
		"an empty error":       `{"error":[],"result":["$A","$B:27016"]}`,
		"a key and a port":     `{"servers":{"$A":true,"$B":{"port":27016}}}`,
		"named servers":        `{"servers":{"a":{"ip":"$A","owner":{"ip":"$X"}},"b":{"host":"$B","port":27016}}}`,
		"no error":             `{"error":null,"message":"ok","client":{"ip":"$X"},"data":["$A","$B:27016"]}`,
		"ports apart":          `[{"port":null,"address":"$A"},{"port":"27016","address":"$B"}]`,
		"ip or host":           `[{"ip":"$A","port":27015.0},{"host":"$B","port":27016}]`,
		"ip beside an address": `{"host":"api.example.org","servers":[` +
			`{"ip":"$X","addr":"$A","owner":{"ip":"$X"}},"$B:27016"]}`,
		"rows": `[["Dust","$A",27015],["Site.example","$B",27016]]`,
		"groups": `{"europe":["$A"],"asia":{"new":["$B:27016"]},` +
			`"builds":["1.1.2.7","beta"],"versions":["1.0.0.1"]}`,
		"a server's own arrays": `[{"players":["$X:27015"],"maps":["de_dust2.bsp"],"addr":"$A"},` +
			`{"addr":"$B:27016","notes":["see $X:27015"]}]`,
		"keyed": `{"a":{"address":"$A","admins":["nick.name"]},"b":{"address":"$B:27016"}}`,
	})
	got, _, _ := readSeeds(t, `{"europe":["cs.example.org"]}`)
	equal(t, "a host name in a group", got, "203.0.113.9:27015")

	_, warnings, _ := readSeeds(t, `{"servers":[
		"$A",
		"Best $B:27015",
		{"addr":"203.0.113"},
		{},
		["$B", 2019],
		{"ip":"$B", "query_port":27016}],
		"more":["203.0.113.300"], "ports":{
		"$B":[27015, 27016]}}`)
	for i, warning := range warnings {
		warnings[i], _, _ = strings.Cut(warning, " ")
	}
	equal(t, "the lines that are named", warnings, []string{
		"seeds.txt:3:", "seeds.txt:4:", "seeds.txt:5:", "seeds.txt:6:", "seeds.txt:7:", "seeds.txt:8:", "seeds.txt:9:",
	})

	for want, content := range map[string]string{
		"malformed or cut short on line 2": "[\"203.0.113.1\",\n]",
		"malformed or cut short on line 3": "[\"$A\"]\n\n$B:27016",
		"deeper than 32":                   strings.Repeat(`{"a":`, maxJSONDepth+1),
		"more than 256 KiB":                `{"a":"` + strings.Repeat("x", 2*maxJSONToken) + `"}`,
		"name of more than 1024":           `{"` + strings.Repeat("x", maxValueBytes+1) + `":1}`,
	} {
		_, _, err := readSeeds(t, content)
		failsWith(t, err, want)
	}
}

func TestAnErrorReplyIsNoList(t *testing.T) {
	for _, reply := range []string{
		`{"error":"hidden","ip":"$A"}`, `{"ip":"$A","port":51234,"Error":{"code":429}}`, `{"status":429,"ip":"$A"}`,
		`{"message":"hidden","address":"$A"}`, `{"errors":[{"ip":"$A"}]}`, `{"error":true,"servers":["$A"]}`,
		`{"error":"hidden","blocked":[]}`, `{"detail":"hidden","client":{"ip":"$A"}}`,
	} {
		env, warnings := newEnv()
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, expand(reply)) })
		harvest, seedErr := env.List(url).Fetch(t.Context())
		blocks, blockErr := env.FetchBlocks(t.Context(), url, "")
		if len(harvest.Addresses)+len(blocks)+len(*warnings) > 0 || !errors.Is(seedErr, errNoList) ||
			!errors.Is(blockErr, errNoList) || strings.Contains(fmt.Sprint(seedErr, blockErr), "hidden") {
			t.Errorf("%s gave %v, %v, %v, %v, %q", reply, harvest, seedErr, blocks, blockErr, *warnings)
		}
	}
}

func TestTheClientsCache(t *testing.T) {
	const (
		first, second = "\x01\x71\x00\xcb\x87\x69", "\x02\x71\x00\xcb\x88\x69"
		newer         = "\xff\xff\xff\xff\x02" + first + "\x06Public\x02RO" + second + "\x00\x00"
		both          = "203.0.113.1:27015 203.0.113.2:27016"
	)
	for _, c := range []struct{ path, content, want, wantErr string }{
		{"internet_cache.dat", newer, both, ""},
		{"standard input", newer, both, ""},
		{`C:\Users\a\Internet_Cache (2).DAT`, first + second, both, ""},
		{"other.dat", first + second, "", "no list"},
		{"internet_cache.dat", first + second[:5], "", "cut short"},
		{"internet_cache.dat", newer[:len(newer)-1], "", "cut short"},
		{"internet_cache.dat", "\xff\xff\xff\xff\x03" + first + "\x00\x00", "", "unknown layout"},
		{"internet_cache.dat", newer[:5], "", "no address"},
		{"internet_cache.dat", "Not found!!\n", "", "no list"},
	} {
		got, _, err := readSeedsAt(t, c.path, c.content)
		failsWith(t, err, c.wantErr)
		equal(t, c.path, got, c.want)
	}
}

func TestAnotherRollcallsSnapshot(t *testing.T) {
	t.Parallel()
	other, now := netip.MustParseAddrPort("203.0.113.66:27015"), time.Now()
	s := snapshot.Snapshot{
		Version: snapshot.Version, Ancestors: []time.Time{now},
		Sources: []snapshot.Source{{Name: "master.example.org:27010"}},
		Lists:   map[string]int{"address": 1}, Files: []snapshot.File{{Name: "servers.txt"}},
	}
	// Its size is above the limit of other lists.
	for i := range 100 {
		s.Servers = append(s.Servers, snapshot.Server{
			Address:  netip.AddrPortFrom(netip.MustParseAddr("203.0.113.1"), uint16(27000+i)),
			Info:     snapshot.Info{Name: other.String()},
			Evidence: strings.Repeat("x", maxListBytes/99),
			Sources:  []string{"seeds.txt", "master.example.org:27010", "203.0.113.67:27010", "example.org"},
			Fake:     &snapshot.Verdict{Grounds: []snapshot.SignalCode{"same-roster"}, Original: other},
			Signals:  []snapshot.Signal{{Original: other}},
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
		"other columns are text":   "name,version,address\n$X:27015,1.0.0.1,$A\n\"a, $X\",,$B:27016",
		"a cell over two lines":    "name,ip,port\n\"a\n$X:27015\n# b\",$A,\nb,$B,\"27,016\"",
		"stray quotes":             "name,ip,port\n\"Best,$A,27015\n5\" disk,$B,27016",
		"an empty first cell":      "name\tip\tport\n\t$A\t27015\n\t$B\t2.7016E+04",
		"both ip and address":      "ip,address\n$A,$A\n$B,$B:27016",
		"only a port heading":      "Сервер;Порт\n$A;27015\n$B;27016 # ours",
		"a line added below":       "name,address\na,$A\n$B:27016 ours",
		"two tables":               "ip,port\n$A,27015\n\nport;ip\n27016;$B",
		"one column":               "Address\n$A, $B,27016",
		"servers called so":        "Server 1,$A\nname,ip\nServer,$B:27016",
		"a numbered table":         "#,name,ip,port\n1,a,$A,27015\n2,b,$B,27016",
		"Excel's first line":       "sep=;\nServer IP;Game port\n$A;27015\n$B;27016",
		"a year in another column": "ip,since\n$A,2019\n$B:27016,2024",
		"bars":                     "| Name | IP:Port |\n|---|---|\n| a | $A |\n| b | $B:27016 |",
		"a comment in a list":      "$A\n; connect $X:27015; password x\n;$X;old\n$B:27016",
		"a comment among labels":   "$A;a\n;$X;old\n$B:27016;b",
		"a comment in a table":     "name;ip\na;$A\n; not today\n;old;$X\n;$B:27016",
		"an empty first column":    ";ip;port\n;$A;27015\n;$B;27016",
	})
	for _, comments := range []string{"; connect $A:27015; password x", "; $A; old", ";$A", ";$A;27015\n;$B;27016"} {
		_, _, err := readSeeds(t, comments)
		failsWith(t, err, "it has no address")
	}
	for _, row := range []string{
		"b,$B,n/a", "b,$B,27015-27020", "$X:27015,,27015", "b,203.0.113,27015", "b, c,$B,27016", "27016,$B,",
	} {
		got, warnings, err := readSeeds(t, "name,ip,port\n\"a\na\",203.0.113.1,27015\n"+row)
		if got != "203.0.113.1:27015" || len(warnings) != 1 ||
			!strings.HasPrefix(warnings[0], "seeds.txt:4: ") || err == nil {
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
	const favourite = "\t\t\"%d\"\n\t\t{\n\t\t\t\"name\"\t\t\"$X:27015\"\n" +
		"\t\t\t\"address\"\t\t\"%s\"\n\t\t\t\"LastPlayed\"\t\t\"0\"\n\t\t}\n"
	start := "\"Filters\"\n{\n\t\"favorites\"\n\t{\n" + fmt.Sprintf(favourite, 1, "$A:27015")
	givesBoth(t, map[string]string{
		"favourites":        start + fmt.Sprintf(favourite, 2, "$B:27016") + "\t}\n}\n",
		"a line after them": start + "\t}\n}\n$B:27016",
		"a line among them": start + "$B:27016\n\t}\n}",
	})
	_, _, err := readBlocks(t, strings.Replace(steamBlockList, ":0", ":x", 1))
	failsWith(t, err, "unreadable lines (1)")
	_, _, err = readBlocks(t, strings.TrimSuffix(steamBlockList, "}\n"))
	failsWith(t, err, "cut short on line 11")
}

func FuzzJSON(f *testing.F) {
	fuzzLists(f, "", `[{"address":"$A:27015"},"a.bc",7]`, `{"a":[["$A",27016]],"ip":"a.bc","port":1} hidden`,
		`{"$A":{"reason":"x"},"error":null,"list":{"$B":[1]}}`)
}

func FuzzTables(f *testing.F) {
	fuzzLists(f, "", "name;ip;port;mask\n\"a\nb\";$A;27 016;\n;$B;;24", "# ip,x,reason\n$A,hidden,b # c")
}

func FuzzKeyValues(f *testing.F) { fuzzLists(f, "", steamBlockList) }

func FuzzCache(f *testing.F) {
	const record = "\x01\x71\x00\xcb\x87\x69"
	fuzzLists(f, "internet_cache.dat", record, cacheHeader+"\x02"+record+"\x06hidden\x02RO")
}
