#!/usr/bin/env bash
# The steps of .github/workflows/publish.yml, a function each. The tests of cmd/publish run them.
set -euo pipefail

branch=gh-pages
pages_target=pages:origin#$branch
log=$RUNNER_TEMP/publish.log
answer=$RUNNER_TEMP/answer.json

# A value that was pasted into the settings often ends in a blank.
for name in S3_TARGET S3_PUBLIC_URL S3_ENDPOINT S3_REGION S3_KEY_ID S3_SECRET PAGES_MIRROR HEARTBEAT_URL GEO_URL; do
  read -r "${name?}" <<<"$(tr -d '\r' <<<"${!name:-}")"
done

uses_pages() { [[ -z $S3_TARGET || ${PAGES_MIRROR,,} == true ]]; }

# remember NAME VALUE sets a variable for the steps that follow.
remember() { echo "$1=$2" >>"$GITHUB_ENV"; }

logged() { "$@" 2>&1 | tee -a "$log"; }

# api METHOD PATH prints the status of a request about this repository, and leaves the body in $answer.
api() {
  curl --silent --max-time 30 --retry 2 --request "$1" --output "$answer" --write-out '%{http_code}' \
    --header @- --header 'Accept: application/vnd.github+json' \
    "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$2" <<<"Authorization: Bearer $GITHUB_TOKEN" || true
}

# find_pages sets pages_url, and pages_off if Pages is known not to serve our branch.
find_pages() {
  local owner=${GITHUB_REPOSITORY%/*} repository=${GITHUB_REPOSITORY#*/} status
  pages_url=https://${owner,,}.github.io/$repository
  [[ ${repository,,} != "${owner,,}.github.io" ]] || pages_url=https://${repository,,}
  pages_off=
  status=$(api GET pages)
  case $status in
  200)
    pages_url=$(jq -r --arg derived "$pages_url" '.html_url // $derived | rtrimstr("/")' "$answer")
    jq -e --arg branch "$branch" '.build_type != "workflow" and .source.branch == $branch and .source.path == "/"' \
      "$answer" >/dev/null || pages_off=true
    ;;
  404) pages_off=true ;;
  *) echo "::warning::GitHub did not say whether Pages is on (status $status); assuming that it is." ;;
  esac
}

with_targets() {
  local targets=()
  if [[ -n $S3_TARGET ]]; then
    targets+=(--target "$S3_TARGET")
    [[ -z $S3_ENDPOINT ]] || export AWS_ENDPOINT_URL=$S3_ENDPOINT
    [[ -z $S3_REGION ]] || export AWS_REGION=$S3_REGION
    [[ -z $S3_KEY_ID || -n ${AWS_SESSION_TOKEN:-} ]] || export AWS_ACCESS_KEY_ID=$S3_KEY_ID AWS_SECRET_ACCESS_KEY=$S3_SECRET
    # A hosted runner is no EC2 machine, so missing keys should fail at once.
    [[ ${RUNNER_ENVIRONMENT:-} == self-hosted ]] || export AWS_EC2_METADATA_DISABLED=true
  fi
  ! uses_pages || targets+=(--target "$pages_target")
  logged "$@" --out out "${targets[@]}"
}

look() {
  if [[ -f config.yaml ]]; then
    echo configured=true >>"$GITHUB_OUTPUT"
  else
    echo "Nothing to do until a \`config.yaml\` is committed: see \`docs/setup-pages.md\`." >>"$GITHUB_STEP_SUMMARY"
  fi
}

build() {
  go build -ldflags='-s -w' -o "$RUNNER_TEMP/bin/" ./cmd/crawl ./cmd/publish
  echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
}

locate() {
  echo "today=$(date -u +%F)" >>"$GITHUB_OUTPUT"
  # Anything else would be taken for a directory on the runner, and the run would seem to succeed.
  if [[ -n $S3_TARGET && $S3_TARGET != s3://* ]]; then
    echo "::error::The variable S3_TARGET must be written as s3://BUCKET or s3://BUCKET/PREFIX."
    exit 1
  fi
  if [[ -n $S3_TARGET && -z $S3_PUBLIC_URL ]]; then
    echo "::warning::Set the variable S3_PUBLIC_URL, or nothing checks that players can read the bucket."
  fi
  if uses_pages; then
    find_pages
    remember PAGES_URL "$pages_url"
  fi
}

pull() {
  if [[ $START_OVER == true ]]; then
    logged echo "Starting over without the published history."
  else
    with_targets publish pull
  fi
}

# A flag wins over config.yaml, so the workflow must not pass one where the file has the key. UTF-16 has zero bytes.
names_repository() { grep -Eq "^([^#]*[{,])?\s*[\"']?repository[\"']?\s*:" <(tr -d '\0' <config.yaml); }

run_crawl() {
  local flags=()
  # Nobody could follow the page's link to a private repository.
  [[ $VISIBILITY != public ]] || names_repository || flags+=(--repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY")
  [[ -z $GEO_URL ]] || flags+=(--geo "$GEO_URL")
  [[ $FORCE != true ]] || flags+=(--force)
  logged crawl --out out --cache-dir "$RUNNER_TEMP/cache" --record "$RUNNER_TEMP/crawl.rec" "${flags[@]}"
}

run_publish() {
  local flags=()
  # Starting over has to replace a snapshot that may be unreadable.
  [[ $FORCE != true && $START_OVER != true ]] || flags+=(--force)
  with_targets publish --no-verify "${flags[@]}"
}

# build_appears succeeds if Pages begins to build the branch's commit within half a minute.
build_appears() {
  local commit pause
  commit=$(git ls-remote origin "refs/heads/$branch" | cut -f1)
  for pause in 0 2 4 8 16; do
    sleep "$pause"
    if [[ $(api GET pages/builds/latest) == 200 ]] &&
      jq -e --arg commit "$commit" '.commit == $commit and .status != "errored"' "$answer" >/dev/null; then
      return 0
    fi
  done
  return 1
}

# A push usually starts a build, which a second request may cancel. GitHub does not promise one for the built-in token.
build_pages() {
  uses_pages || return 0
  # Asked again, because the first push of the branch can switch Pages on.
  find_pages
  remember PAGES_URL "$pages_url"
  remember PAGES_OFF "$pages_off"
  if [[ -n $pages_off ]]; then
    echo "::warning::Pages does not serve $branch yet. The summary of this run has the one remaining step."
    return
  fi
  ! build_appears || return 0
  local status
  status=$(api POST pages/builds)
  [[ $status == 201 ]] || echo "::warning::Could not ask for a Pages build (status $status). The next step shows whether one starts all the same."
}

verify() {
  local targets=()
  [[ -z $S3_TARGET || -z $S3_PUBLIC_URL ]] || targets+=(--target "$S3_TARGET" --public-url "$S3_PUBLIC_URL")
  [[ -z ${PAGES_URL:-} || -n ${PAGES_OFF:-} ]] || targets+=(--target "$pages_target" --public-url "$PAGES_URL")
  ((${#targets[@]} == 0)) || logged publish verify --out out "${targets[@]}"
}

heartbeat() {
  [[ -n $HEARTBEAT_URL ]] || return 0
  # The heartbeat says that players can read every target, which is unknown for one that could not be verified.
  [[ -z ${PAGES_OFF:-} && (-z $S3_TARGET || -n $S3_PUBLIC_URL) ]] || return 0
  curl --silent --fail --max-time 20 --retry 3 --output /dev/null --url "$HEARTBEAT_URL" ||
    echo "::warning::The list is published, but the heartbeat URL did not answer."
}

sum_up() {
  local url
  {
    if [[ -n ${PAGES_OFF:-} ]]; then
      echo "## One step remains"
      echo "Open [Settings, Pages]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/settings/pages), choose **Deploy from a branch**,"
      echo "then \`$branch\` and \`/ (root)\`, and save. A workflow's own token may not do that."
      echo
    fi
    for url in ${S3_TARGET:+${S3_PUBLIC_URL:+"$S3_PUBLIC_URL"}} ${PAGES_URL:+"$PAGES_URL"}; do
      url=${url%/servers.txt}
      url=${url%/servers.json}
      url=${url%/}
      echo "## $url/"
      echo "- For every client: $url/servers.txt"
      echo "- For clients after 2.5.3, with countries and modes: $url/servers.json"
      echo
    done
    if [[ -s $log ]]; then
      echo "## This run"
      echo
      # No text can end an indented block from within, as it could a fenced one.
      tail -n 300 "$log" | tr -d '\r' | cut -b -1000 | sed 's/^/    /'
    fi
  } >>"$GITHUB_STEP_SUMMARY"
  # The warnings of publish are rare and need the operator, so they also head the run's page. There, % is an escape.
  [[ ! -s $log ]] || sed -n 's/%/%25/g; s/^publish: warning: /::warning::/p' "$log"
}

"$1"
