#!/usr/bin/env bash
# Writes the licences and notices of everything that is built into crawl and publish to the file that $1 names.
set -euo pipefail
exec >"$1"
cd "$(dirname "$0")/../.."

section() {
  printf '\n================================================================================\n%s\n\n' "$1"
  cat "$2"
}

echo "Rollcall's programs contain the following work of other people."
echo "The source code of each module is at the address that its name gives, in the version that is named."

section "The Go standard library and runtime, $(go env GOVERSION)" "$(go env GOROOT)/LICENSE"
section "flag-icons, from which the page's flags are made" internal/render/site/assets/flags/LICENSE

# Some modules are linked on one system only.
template='{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}'
for system in linux windows darwin; do
  CGO_ENABLED=0 GOOS=$system go list -deps -f "$template" ./cmd/crawl ./cmd/publish
done | sort -u | while read -r module version dir; do
  files=$(cd "$dir" && find . -type f ! -name '*.go' ! -path '*/testdata/*' ! -path '*/.*' \
    \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) | sort)
  [[ -n $files ]] || { echo "$module has no licence file." >&2; exit 1; }
  while read -r file; do
    section "$module $version: ${file#./}" "$dir/$file"
  done <<<"$files"
done
