#!/bin/sh
# Draws flags.png from the flag-icons package (MIT; see LICENSE), version 7.6.0:
#
#   npm pack flag-icons@7.6.0 && tar xzf flag-icons-7.6.0.tgz && ./make.sh package
#
# It needs rsvg-convert and pngquant. The sheet has 26 by 26 cells of 40 by 30 pixels. A country code's first letter
# gives the row and its second the column, so the page needs no index.
set -eu
package=$1
here=$(dirname "$0")

offset() { echo $((($(printf %d "'$1") - 97) * $2)); }

{
	echo '<svg xmlns="http://www.w3.org/2000/svg" width="1040" height="780">'
	for flag in "$package"/flags/4x3/??.svg; do
		code=$(basename "$flag" .svg)
		printf '<image x="%d" y="%d" width="40" height="30" href="data:image/png;base64,%s"/>\n' \
			"$(offset "${code#?}" 40)" "$(offset "${code%?}" 30)" "$(rsvg-convert -w 40 -h 30 "$flag" | base64 | tr -d '\n')"
	done
	echo '</svg>'
} | rsvg-convert | pngquant --nofs --speed 1 --strip 128 - >"$here/flags.png"

{
	printf 'The flags are drawn from flag-icons, https://github.com/lipis/flag-icons\n\n'
	cat "$package/LICENSE"
} >"$here/LICENSE"
