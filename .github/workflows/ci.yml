name: CI

on:
  push:
    branches: [main]
    paths-ignore: [config.yaml, seeds.txt]
  pull_request:
    paths-ignore: [config.yaml, seeds.txt]
  schedule:
    # Vulnerabilities are found while nothing changes here.
    - cron: "41 5 * * 1"

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: .github/.go-version
          check-latest: true
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      # Ubuntu keeps programs from the namespaces that Chromium's sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  # Nobody has seen this job run yet. Once it passes, correct what the README says of Windows and macOS.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      # The tests' scripts must keep their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: .github/.go-version
          check-latest: true
      - run: go vet ./...
      - name: Give the simulated servers their addresses
        if: runner.os == 'macOS'
        run: sudo ifconfig lo0 alias 127.1.0.1 && sudo ifconfig lo0 alias 127.1.0.2
      - name: crawl && publish
        # The script is skipped if it cannot start its servers, and that must not pass.
        run: |
          go test -v -run '^TestScripts$/^starter$' ./cmd/crawl | tee "$RUNNER_TEMP/log"
          grep -q -e '--- PASS: TestScripts/starter' "$RUNNER_TEMP/log"
      - name: Replace files that another program has open
        run: go test -run '^TestReplace' ./internal/outdir

  govulncheck:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: .github/.go-version
          check-latest: true
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...
