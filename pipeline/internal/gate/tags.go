package gate

import "github.com/rollcall-list/rollcall/snapshot"

// Tags returns what a server's owner says to the list, or nil. The last tags hold while the server is silent.
// They also hold for a day of answers that have no room for tags: a flooded server's, or the old form alone.
func (r *Roll) Tags(c *Candidate) *snapshot.Tags {
	last := c.Before.Tags
	if !c.Seen.Answered() {
		return last
	}
	switch info := c.Seen.Info; {
	case info.Tags != nil:
		tags := *info.Tags
		tags.At = r.started
		return &tags
	case last != nil && (info.Legacy || Flooded(info)) && r.started.Sub(last.At).Abs() < day:
		return last
	}
	return nil
}

// barOptedOut returns nil unless a server's owner has taken it off the list.
func (r *Roll) barOptedOut(c *Candidate) *Bar {
	if tags := r.Tags(c); tags == nil || !tags.Unlisted {
		return nil
	}
	const evidence = `Its owner has put "unlisted" into sv_tags.`
	return &Bar{Reason: snapshot.ReasonOptedOut, Evidence: evidence, Anonymous: true}
}
