# Crawls and publishes the list, once a config.yaml is committed.
# docs/setup-pages.md and docs/setup-s3.md explain the variables and secrets.
name: Publish

on:
  schedule:
    # Off the hour, when GitHub drops the most runs. Read about its terms in docs/hosts.md before going faster.
    - cron: "23 * * * *"
  push:
    branches: ["**"]
    paths: [config.yaml, seeds.txt]
  workflow_dispatch:
    inputs:
      force:
        description: "force: publish although a guard refuses"
        type: boolean
        default: false
      start_over:
        description: "start_over: give up the published history (this forces too)"
        type: boolean
        default: false

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  # There is one job, because GitHub bills each in whole minutes.
  publish:
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ${{ vars.RUNNER_LABEL || 'ubuntu-latest' }}
    timeout-minutes: 50
    concurrency:
      group: publish
      cancel-in-progress: false
    permissions:
      contents: write # to push gh-pages; read is enough for S3 alone
      pages: write # to ask for a Pages build; not needed for S3 alone
      id-token: write # for AWS_ROLE_ARN; not needed without it
    env:
      FORCE: ${{ inputs.force }}
      START_OVER: ${{ inputs.start_over }}
      S3_TARGET: ${{ vars.S3_TARGET }}
      S3_PUBLIC_URL: ${{ vars.S3_PUBLIC_URL }}
      S3_ENDPOINT: ${{ vars.AWS_ENDPOINT_URL }}
      S3_REGION: ${{ vars.AWS_REGION }}
      PAGES_MIRROR: ${{ vars.PAGES_MIRROR }}
    steps:
      - uses: actions/checkout@v7
      - name: Look for config.yaml
        id: look
        run: bash .github/scripts/publish.sh look
      - uses: actions/setup-go@v7 # caches modules and builds
        if: steps.look.outputs.configured == 'true'
        with:
          go-version-file: .github/.go-version
          check-latest: true
      - name: Build
        if: steps.look.outputs.configured == 'true'
        run: bash .github/scripts/publish.sh build
      - name: Find the addresses
        if: steps.look.outputs.configured == 'true'
        id: locate
        run: bash .github/scripts/publish.sh locate
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Keep the country database
        if: steps.look.outputs.configured == 'true'
        uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/cache
          key: country-${{ steps.locate.outputs.today }}
          restore-keys: country-
      - name: Sign in to AWS
        if: steps.look.outputs.configured == 'true' && vars.AWS_ROLE_ARN != ''
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - name: Pull
        if: steps.look.outputs.configured == 'true'
        run: bash .github/scripts/publish.sh pull
        env:
          # Under their usual names, unset secrets would blank the role's credentials.
          S3_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          S3_SECRET: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      - name: Crawl
        id: crawl
        if: steps.look.outputs.configured == 'true'
        run: bash .github/scripts/publish.sh run_crawl
        env:
          STEAM_API_KEY: ${{ secrets.STEAM_API_KEY }}
          GEO_URL: ${{ secrets.GEO_URL }}
          VISIBILITY: ${{ github.event.repository.visibility }}
      - name: Publish
        if: steps.look.outputs.configured == 'true'
        id: publish
        run: bash .github/scripts/publish.sh run_publish
        env:
          S3_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          S3_SECRET: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      - name: See to a Pages build
        # Also after a failure, which may have been the other target's.
        if: ${{ !cancelled() && steps.publish.outcome != 'skipped' }}
        run: bash .github/scripts/publish.sh build_pages
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - name: Verify
        if: steps.look.outputs.configured == 'true'
        run: bash .github/scripts/publish.sh verify
      - name: Call the heartbeat
        if: steps.look.outputs.configured == 'true'
        run: bash .github/scripts/publish.sh heartbeat
        env:
          HEARTBEAT_URL: ${{ secrets.HEARTBEAT_URL }}
      - name: Keep the recording
        # Also after a failure, because a refused crawl is the one most worth replaying.
        if: ${{ !cancelled() && steps.crawl.outcome != 'skipped' }}
        # A full storage quota is no fault of the list.
        continue-on-error: true
        uses: actions/upload-artifact@v7
        with:
          name: recording
          path: ${{ runner.temp }}/crawl.rec
          retention-days: 7
          compression-level: 0 # it is compressed already
          if-no-files-found: ignore
      - name: Sum up
        if: ${{ !cancelled() && steps.look.outputs.configured == 'true' }}
        run: bash .github/scripts/publish.sh sum_up
