package a2s

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// specPacket returns the nth response of the 2004 description, whose hex is mixed with its rendering as text.
func specPacket(t *testing.T, n int) []byte {
	spec := string(must(os.ReadFile(testkit.Shared(t, "spec/source-query-2004.txt"))))
	dump, _, _ := strings.Cut(strings.Split(spec, "Response\n")[n], "\tKey")
	var packet []byte
	for _, row := range regexp.MustCompile(`((?:[0-9A-F]{2} ){1,16});`).FindAllStringSubmatch(dump, -1) {
		packet = append(packet, must(hex.DecodeString(strings.ReplaceAll(row[1], " ", "")))...)
	}
	return packet
}

func TestPacketsOf2004(t *testing.T) {
	info := must(ParseInfo(specPacket(t, 1)))
	info.RawName, info.RawMap, info.RawDescription = "", "", ""
	equal(t, "info", *info, Info{
		Protocol: 3, Name: "The-Space: CS-Source FF #1", Map: "de_dust", Folder: "cstrike", Description: "Counter-Strike",
		Players: 28, MaxPlayers: 32,
	})

	rules := must(ParseRules(specPacket(t, 2)))
	equal(t, "rule count", len(rules), 44)
	equal(t, "first and last rule", []Rule{rules[0], rules[43]}, []Rule{{"mp_teamplay", "0"}, {"sv_cheats", "0"}})

	players := must(ParsePlayers(specPacket(t, 3)))
	equal(t, "player count", len(players), 28)
	for i := range players {
		players[i].Connected = players[i].Connected.Round(10 * time.Millisecond)
	}
	equal(t, "first and last player", []Player{players[0], players[27]},
		[]Player{{0, "ChronicSphinx", 7, 551720 * time.Millisecond}, {31, "Josh", 1, 216650 * time.Millisecond}})
}

func TestRecordings(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(testkit.Shared(t, "data/captures"), "*.json")))
	equal(t, "recordings", len(paths), 20)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var recording struct {
				Datagrams []string
				Expect    map[string]any
			}
			if err := json.Unmarshal(must(os.ReadFile(path)), &recording); err != nil {
				t.Fatal(err)
			}
			got := map[string]any{}
			var parts assembler
			for _, datagram := range recording.Datagrams {
				reply := must(hex.DecodeString(datagram))
				if strings.HasPrefix(string(reply), splitHeader) {
					var packed bool
					if reply, packed = parts.add(reply); packed {
						reply = unpack(reply)
					}
				}
				describe(got, reply, recording.Expect["rules"])
			}
			// GameQ overwrites the announced count with the roster's.
			if filepath.Base(path) == "gameq-cs16-3.json" {
				recording.Expect["players"] = 27.0
			}
			equal(t, "values", got, recording.Expect)
		})
	}
}

// describe adds a reply's values under the recordings' keys.
func describe(got map[string]any, reply []byte, wantedRules any) {
	if info, err := ParseInfo(reply); err == nil {
		got["name"], got["map"], got["folder"], got["description"] = info.Name, info.Map, info.Folder, info.Description
		got["players"], got["max_players"], got["bots"] = float64(info.Players), float64(info.MaxPlayers), float64(info.Bots)
	}
	if players, err := ParsePlayers(reply); err == nil {
		got["player_count"] = float64(len(players))
	}
	if rules, err := ParseRules(reply); err == nil {
		values := map[string]any{}
		for _, rule := range rules {
			if _, wanted := wantedRules.(map[string]any)[rule.Name]; wanted {
				values[rule.Name] = rule.Value
			}
		}
		got["rule_count"], got["rules"] = float64(len(rules)), values
	}
}

const (
	infoStart   = wholeHeader + "I\x30name\x00map\x00cstrike\x00game\x00\x0a\x00\x05\x20\x02dl\x01\x01"
	legacyStart = wholeHeader + "m127.0.0.1:27015\x00name\x00map\x00cstrike\x00game\x00\x05\x20\x2f"
)

func TestInfoForms(t *testing.T) {
	modern := Info{Protocol: 48, AppID: 10, Players: 5, MaxPlayers: 32, Bots: 2, Password: true, Secure: true}
	legacy := Info{Legacy: true, Protocol: 47, Players: 5, MaxPlayers: 32, Bots: 3, Secure: true}
	with := func(info Info, change func(*Info)) Info { change(&info); return info }
	for name, c := range map[string]struct {
		reply string
		want  Info
	}{
		"no extra data flag": {infoStart + "1.1\x00", with(modern, func(i *Info) { i.Version = "1.1" })},
		"no version":         {infoStart, modern},
		"every extra field": {
			infoStart + "\x00\xf1\x87\x69\x09\x00\x00\x00\x00\x00\x00\x00\x8c\x69tv\x00a,b\x00\x40\x42\x0f\x01\x00\x00\x00\x00",
			with(modern, func(i *Info) { i.GamePort, i.SteamID, i.Tags, i.AppID = 27015, 9, "a,b", 1_000_000 }),
		},
		"extra fields cut short":  {infoStart + "\x00\x91\x87\x69\x09", with(modern, func(i *Info) { i.GamePort = 27015 })},
		"legacy":                  {legacyStart + "dl\x00\x00\x01\x03", legacy},
		"legacy with a mod block": {legacyStart + "dl\x00\x01site\x00dl\x00\x00" + strings.Repeat("\x07", 10) + "\x01\x03", legacy},
		"the mod block is absent": {legacyStart + "dl\x00\x01\x01\x03", legacy},
		"HLTV has no bots byte":   {legacyStart + "pl\x00\x00\x01", with(legacy, func(i *Info) { i.Proxy, i.Bots = true, 0 })},
	} {
		c.want.Name, c.want.Map, c.want.Folder, c.want.Description = "name", "map", "cstrike", "game"
		c.want.RawName, c.want.RawMap, c.want.RawDescription = "name", "map", "game"
		equal(t, name, *must(ParseInfo([]byte(c.reply))), c.want)
	}
	for _, reply := range []string{"", wholeHeader, wholeHeader + "I\x30name", legacyStart[:len(legacyStart)-1], wholeHeader + "D\x00"} {
		if info, err := ParseInfo([]byte(reply)); err == nil {
			t.Errorf("ParseInfo(%q) = %+v, want an error", reply, info)
		}
	}
}

func TestTextCostsOnlyTheBadCharacter(t *testing.T) {
	for raw, want := range map[string]string{
		"Паблик\xd0":             "Паблик\uFFFD",
		"a\xffb":                 "a\uFFFDb",
		strings.Repeat("я", 900): strings.Repeat("я", maxTextBytes/2) + "\uFFFD",
	} {
		info := must(ParseInfo((&fleet.Server{Name: raw}).InfoReply()))
		equal(t, "name", info.Name, want)
		equal(t, "raw name", info.RawName, raw[:min(len(raw), maxTextBytes)])
		equal(t, "map", info.Map, "de_dust2")
	}
}

func TestUnusableTimes(t *testing.T) {
	for _, seconds := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1, 1e30} {
		reply := binary.LittleEndian.AppendUint32([]byte(wholeHeader+"D\x01\x00a\x00\xff\xff\xff\xff"), math.Float32bits(float32(seconds)))
		equal(t, "players", must(ParsePlayers(reply)), []Player{{Name: "a", Score: -1, Connected: -time.Second}})
	}
}

func TestCutRepliesKeepWholeRecords(t *testing.T) {
	server := &fleet.Server{Players: []fleet.Player{{Name: "a"}, {Name: "b"}}, Rules: [][2]string{{"a", "1"}, {"b", "2"}}}
	players := server.PlayersReply(time.Now())
	for cut := 1; cut <= 11; cut++ {
		equal(t, "players", len(must(ParsePlayers(players[:len(players)-cut]))), 1)
	}
	rules := server.RulesReply()
	for cut := 1; cut <= 4; cut++ {
		equal(t, "rules", must(ParseRules(rules[:len(rules)-cut])), []Rule{{"a", "1"}})
	}
}

func TestRuleLimit(t *testing.T) {
	reply := (&fleet.Server{Rules: make([][2]string, maxRules+1)}).RulesReply()
	equal(t, "rules", len(must(ParseRules(reply))), maxRules)
}

func checkText(t *testing.T, texts ...string) {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			t.Errorf("%q is not UTF-8", text)
		}
	}
}

func FuzzParseInfo(f *testing.F) {
	f.Add([]byte(infoStart + "1\x00\xf1"))
	f.Add([]byte(legacyStart + "dl\x00\x01a\x00"))
	f.Fuzz(func(t *testing.T, reply []byte) {
		if info, err := ParseInfo(reply); err == nil {
			checkText(t, info.Name, info.Map, info.Folder, info.Description, info.Version, info.Tags)
		}
	})
}

func FuzzParseDetails(f *testing.F) {
	server := fleet.NewInventor(1, time.Now()).Server(3)
	f.Add(server.PlayersReply(time.Now()))
	f.Add(server.RulesReply()[:80])
	f.Fuzz(func(t *testing.T, reply []byte) {
		players, _ := ParsePlayers(reply)
		for _, player := range players {
			if checkText(t, player.Name); player.Connected < -time.Second || player.Connected > maxSeconds*time.Second {
				t.Errorf("connected for %v", player.Connected)
			}
		}
		rules, _ := ParseRules(reply)
		for _, rule := range rules {
			checkText(t, rule.Name, rule.Value)
		}
	})
}
