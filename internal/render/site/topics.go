package site

import (
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	topicsName = "page/topics.json"
	// topicsBytes is what the sections of topics.json share equally.
	topicsBytes = 96_000
	// A section that is larger than its share shows this many groups there, and this many servers of each.
	// They are FIRST_GROUPS and FIRST_OF_GROUP in assets/js/topics.js.
	firstGroups, firstOfGroup = 20, 3

	// changesTopic is CHANGES in assets/js/topics.js.
	changesTopic = "changes"
	changesSpan  = 24 * time.Hour
)

// A reason becomes part of a file's name.
var topicPattern = regexp.MustCompile(`^[a-z][a-z-]{0,39}$`)

func topicFileName(topic string) string { return "page/topic-" + topic + ".json" }

// A topic is a view of many servers: those that have one reason, or those whose reason changed in the last day.
type topic struct {
	name     string
	sections []report.Section
}

// encodeTopics returns topics.json, which has the start of every topic, after a file for each topic that it had to cut.
func encodeTopics(s *snapshot.Snapshot) []outdir.File {
	// The players' table has the servers that are "ok".
	byReason := report.ByReason(slices.DeleteFunc(report.All(s), func(server *snapshot.Server) bool { return server.Reason == snapshot.ReasonOK }))
	topics := []topic{{changesTopic, report.ByReason(report.ChangedWithin(s, changesSpan))}}
	for i, section := range byReason {
		if name := string(section.Reason); topicPattern.MatchString(name) && name != changesTopic {
			topics = append(topics, topic{name, byReason[i : i+1]})
		}
	}
	share := topicsBytes / max(len(topics[0].sections)+len(byReason), 1)

	p := newPacker(s.GeneratedAt, likelyBytes(s)/3)
	starts, cut := p.topicsFile(topics, share)
	var files []outdir.File
	for _, t := range cut {
		whole, _ := p.topicsFile([]topic{t}, math.MaxInt)
		files = append(files, outdir.File{Name: topicFileName(t.name), Data: whole})
	}
	return append(files, outdir.File{Name: topicsName, Data: starts})
}

// topicsFile gives each section about share bytes, and also returns the topics that needed more.
func (p *packer) topicsFile(topics []topic, share int) (data []byte, cut []topic) {
	p.startFile()
	p.write(`,"topics":{`)
	for _, t := range topics {
		p.separate()
		p.writeText(t.name)
		p.write(":[")
		whole := true
		for _, section := range t.sections {
			start := len(p.data)
			if !p.writeSection(section, section.Groups, math.MaxInt, share) {
				p.data, whole = p.data[:start], false
				p.writeSection(section, section.Groups[:min(len(section.Groups), firstGroups)], firstOfGroup, share)
			}
		}
		p.write("]")
		if !whole {
			cut = append(cut, t)
		}
	}
	p.write("}")
	return p.endFile(), cut
}

// writeSection writes each group as [size, original, record...], with at most perGroup records. It stops and returns
// false once it has used share bytes.
func (p *packer) writeSection(section report.Section, groups []report.Group, perGroup, share int) (finished bool) {
	p.separate()
	start := len(p.data)
	p.write(`{"reason":`)
	p.writeText(string(section.Reason))
	p.write(`,"size":`)
	p.writeNumber(section.Servers)
	p.write(`,"groups":[`)
	defer p.write("]}")

	p.startSeries()
	for _, group := range groups {
		if len(p.data)-start > share {
			return false
		}
		p.separate()
		p.write("[")
		p.writeNumber(len(group.Servers))
		p.write(",")
		p.writeText(addressText(group.Original))
		for i, server := range group.Servers[:min(len(group.Servers), perGroup)] {
			if i > 0 && len(p.data)-start > share {
				p.write("]")
				return false
			}
			p.writeRecord(briefRecord(server, p.crawl))
		}
		p.write("]")
	}
	return true
}
