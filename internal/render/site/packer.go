package site

import (
	"bytes"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// dataFormat is DATA_FORMAT in assets/js/data.js. Raise both when an older script would misread a file.
const dataFormat = 1

// A packer writes the files that hold records, one after another in the same buffer.
//
// Most addresses are a farm's ports or dead, and say little that their neighbour did not. So a record is written as
// [mask, value...], with a bit and a value for each field that differs from the record before. A text that the series
// has had already is written as its position among the series' distinct texts. unpacker in assets/js/records.js reads this.
type packer struct {
	crawl time.Time
	data  []byte

	last      record
	positions map[string]int
}

func newPacker(crawl time.Time, capacity int) *packer {
	return &packer{crawl: crawl, data: make([]byte, 0, capacity), positions: map[string]int{}}
}

// startFile opens a JSON object with the members that every file has.
func (p *packer) startFile() {
	p.data = fmt.Appendf(p.data[:0], `{"format":%d,"generated_at":%q`, dataFormat, crawlTime(p.crawl))
}

func (p *packer) endFile() []byte {
	p.write("}")
	return bytes.Clone(p.data)
}

// startSeries forgets the records so far, so that the following ones can be read without them.
func (p *packer) startSeries() {
	p.last = record{}
	clear(p.positions)
}

func (p *packer) write(json string) { p.data = append(p.data, json...) }

func (p *packer) writeNumber(n int) { p.data = appendInt(p.data, n) }

func (p *packer) writeText(text string) { p.data = appendText(p.data, text) }

// separate writes a comma, unless an array or an object has only just been opened.
func (p *packer) separate() {
	if last := p.data[len(p.data)-1]; last != '[' && last != '{' {
		p.write(",")
	}
}

func (p *packer) writeRecord(r record) {
	mask := 0
	for i, n := range r.numbers {
		mask |= bit(n != p.last.numbers[i]) << i
	}
	for i, text := range r.texts {
		mask |= bit(text != p.last.texts[i]) << (numberFields + i)
	}
	p.last = r

	p.separate()
	p.write("[")
	p.writeNumber(mask)
	for i, n := range r.numbers {
		if mask>>i&1 != 0 {
			p.write(",")
			p.writeNumber(n)
		}
	}
	for i, text := range r.texts {
		if mask>>(numberFields+i)&1 == 0 {
			continue
		}
		p.write(",")
		if position, ok := p.positions[text]; ok {
			p.writeNumber(position)
		} else {
			p.positions[text] = len(p.positions)
			p.writeText(text)
		}
	}
	p.write("]")
}

// crawlTime writes a time as precisely as JavaScript reads it.
func crawlTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.999Z") }

func appendText(data []byte, text string) []byte {
	// The only error is for bytes that are not UTF-8, and those have been replaced.
	data, _ = jsontext.AppendQuote(data, text)
	return data
}
