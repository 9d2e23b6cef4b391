# The list of this repository, or of a fork, once a config.yaml is committed. docs/setup.md explains it.
name: Publish

on:
  schedule:
    # Not on the hour, when GitHub drops the most runs. Read about its terms in docs/hosts.md before going faster.
    - cron: "23 * * * *"
  push:
    branches: ["**"]
    paths: [config.yaml, seeds.txt]
  pull_request:
    paths: [seeds.txt]
  workflow_dispatch:
    inputs:
      force:
        description: "force: accept a change that was refused"
        type: boolean
      start_over:
        description: "start_over: give up the published history"
        type: boolean

jobs:
  list:
    uses: ./.github/workflows/list.yml
    permissions:
      contents: write # To push gh-pages. For S3 alone, read is enough.
      pages: write # To ask for a Pages build.
      id-token: write # For AWS_ROLE_ARN.
      issues: read # For owners who sign up.
    with:
      force: ${{ inputs.force == true }}
      start_over: ${{ inputs.start_over == true }}
    secrets: inherit
