package review

// smallLoss is how many any list may lose, so that a community's three servers can restart in peace.
const smallLoss = 2

// Collapsed reports whether a count has fallen under ratio times its earlier size. The guards of crawl and publish share it.
func Collapsed(before, now int, ratio float64) bool {
	return before-now > smallLoss && float64(now) < ratio*float64(before)
}
