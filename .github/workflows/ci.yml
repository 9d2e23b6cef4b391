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

  other-systems:
    strategy:
      matrix:
        goos: [windows, darwin]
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
      - run: go vet ./...
        env:
          GOOS: ${{ matrix.goos }}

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
