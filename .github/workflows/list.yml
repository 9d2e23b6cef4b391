# The workflow that every list calls. It crawls and publishes, and it checks owners' pull requests to seeds.txt.
# cmd/workflow does the work. docs/setup.md explains the variables and secrets.
name: List

on:
  workflow_call:
    inputs:
      force:
        description: Accept a change that crawl or publish has refused.
        type: boolean
        default: false
      start_over:
        description: Give up the published history.
        type: boolean
        default: false
    secrets:
      STEAM_API_KEY: {required: false}
      GEO_URL: {required: false}
      HEARTBEAT_URL: {required: false}
      AWS_ACCESS_KEY_ID: {required: false}
      AWS_SECRET_ACCESS_KEY: {required: false}

defaults:
  run:
    shell: bash

jobs:
  # This is one job, because GitHub bills each in whole minutes. It has the permissions that the caller grants.
  publish:
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ${{ vars.RUNNER_LABEL || 'ubuntu-latest' }}
    timeout-minutes: 75
    concurrency:
      group: publish
      cancel-in-progress: false
    steps:
      # Ignoring them would publish somewhere else, and leave the players' list to go stale.
      - name: Refuse variables that name targets
        if: vars.S3_TARGET != '' || vars.S3_PUBLIC_URL != '' || vars.PAGES_MIRROR != ''
        run: |
          advice="Nothing was published, because the variables S3_TARGET, S3_PUBLIC_URL and PAGES_MIRROR are no longer"
          advice+=" read. Under targets: in config.yaml, give the bucket as url and public_url, add pages:origin for a"
          advice+=" mirror, and remove any other. Then delete the variables under Settings, Secrets and variables."
          echo "::error::$advice"
          echo "$advice" >>"$GITHUB_STEP_SUMMARY"
          exit 1
      - uses: actions/checkout@v7

      # These steps put the programs of this file's own commit on the PATH.
      - &get-source
        name: Get Rollcall's source
        uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository }}
          # In a fork of Rollcall, this file's commit can be a pull request, whose code must not run.
          ref: >-
            ${{ job.workflow_repository == github.repository && github.event.pull_request.base.sha
            || job.workflow_sha }}
          path: .rollcall
          persist-credentials: false
      - &name-caches
        name: Name the caches
        id: names
        working-directory: .rollcall
        # A fork's config.yaml and seeds.txt are left out of the hash.
        run: |
          source=$({ git ls-tree -d HEAD; cat go.mod go.sum; } | git hash-object --stdin)
          echo "programs=rollcall-$RUNNER_OS-$RUNNER_ARCH-$source" >>"$GITHUB_OUTPUT"
          echo "country=countries-$(date -u +%F)" >>"$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - &restore-programs
        name: Restore the programs
        id: programs
        uses: actions/cache/restore@v6
        with:
          path: ${{ runner.temp }}/bin
          key: ${{ steps.names.outputs.programs }}
      - &set-up-go
        if: steps.programs.outputs.cache-hit != 'true'
        uses: actions/setup-go@v7
        with:
          go-version-file: .rollcall/.github/.go-version
          check-latest: true
          cache: false
      - &build
        name: Build
        if: steps.programs.outputs.cache-hit != 'true'
        working-directory: .rollcall
        run: go build -ldflags='-s -w' -o "$RUNNER_TEMP/bin/" ./cmd/crawl ./cmd/workflow
        env:
          CGO_ENABLED: "0" # The next runner may have another C library.
      # They are saved at once, because a run that ends red saves nothing at its end.
      - name: Save the programs
        if: steps.programs.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: ${{ runner.temp }}/bin
          key: ${{ steps.names.outputs.programs }}

      # Without a database nothing else would create the directory, and the cache would warn of that in every run.
      - run: mkdir -p "$RUNNER_TEMP/cache"
      - name: Keep the country database
        uses: actions/cache@v6
        with:
          path: ${{ runner.temp }}/cache
          key: ${{ steps.names.outputs.country }}
          restore-keys: countries-
      - name: Sign in to AWS
        if: vars.AWS_ROLE_ARN != ''
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - name: Pull, crawl, publish and verify
        run: workflow publish
        env:
          FORCE: ${{ inputs.force }}
          START_OVER: ${{ inputs.start_over }}
          IS_ROLLCALL: ${{ job.workflow_repository == github.repository }}
          VISIBILITY: ${{ github.event.repository.visibility }}
          S3_ENDPOINT: ${{ vars.AWS_ENDPOINT_URL }}
          S3_REGION: ${{ vars.AWS_REGION }}
          S3_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          S3_SECRET: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          # A hosted runner is no EC2 machine, so missing keys should fail at once.
          AWS_EC2_METADATA_DISABLED: ${{ runner.environment != 'self-hosted' }}
          STEAM_API_KEY: ${{ secrets.STEAM_API_KEY }}
          GEO_URL: ${{ secrets.GEO_URL }}
          HEARTBEAT_URL: ${{ secrets.HEARTBEAT_URL }}
          GITHUB_TOKEN: ${{ github.token }}
      - name: Keep the recording
        # Also after a failure, because that crawl is the one most worth replaying.
        if: ${{ !cancelled() }}
        # A full storage quota is no fault of the list.
        continue-on-error: true
        uses: actions/upload-artifact@v7
        with:
          name: recording
          path: ${{ runner.temp }}/crawl.rec
          retention-days: 7
          compression-level: 0 # It is compressed already.
          if-no-files-found: ignore

  # This job gets no secret, can write nothing, and never runs on a runner of the operator's own.
  seeds:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    concurrency:
      group: seeds-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # The trial merge, and the branch that it would go into.
          persist-credentials: false
      - name: Take only seeds.txt from the pull request
        run: |
          git show HEAD:seeds.txt >"$RUNNER_TEMP/proposed.txt"
          git checkout --quiet --detach HEAD^1
      - *get-source
      - *name-caches
      - *restore-programs
      - *set-up-go
      - *build
      - name: Probe the added addresses
        run: workflow seeds seeds.txt "$RUNNER_TEMP/proposed.txt"
