# Probes the addresses that a pull request adds to seeds.txt. It has no secrets and can write nothing.
name: Seeds

on:
  pull_request:
    paths: [seeds.txt]

permissions:
  contents: read

concurrency:
  group: seeds-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  probe:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # the trial merge, and the branch that it would go into
          persist-credentials: false
      - name: Take only seeds.txt from the pull request
        run: |
          git show HEAD:seeds.txt >"$RUNNER_TEMP/proposed.txt"
          git checkout --quiet --detach HEAD^1
      - uses: actions/setup-go@v7
        with:
          go-version-file: .github/.go-version
      - name: Build
        run: go build -o "$RUNNER_TEMP/seedcheck" ./internal/seedcheck
      - name: Probe the added addresses
        run: |
          "$RUNNER_TEMP/seedcheck" seeds.txt "$RUNNER_TEMP/proposed.txt" >>"$GITHUB_STEP_SUMMARY"
