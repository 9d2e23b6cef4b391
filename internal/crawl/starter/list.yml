# Crawls and publishes the list, and checks owners' pull requests. To upgrade, put a release's commit after the @.
name: List
on:
  schedule: [cron: "23 * * * *"]
  push: {branches: ["**"], paths: [config.yaml, seeds.txt, .github/workflows/list.yml]}
  pull_request: {paths: [seeds.txt]}
  workflow_dispatch:
    inputs:
      force: {type: boolean, description: "force: accept a change that was refused"}
      start_over: {type: boolean, description: "start_over: give up the published history"}
jobs:
  list:
    uses: <<with .Workflow>><<.Repository>>/.github/workflows/list.yml@<<.Ref>><<with .Tag>> # <<.>><<end>><<end>>
    permissions: {contents: write, pages: write, id-token: write, issues: read}
    with:
      force: ${{ inputs.force == true }}
      start_over: ${{ inputs.start_over == true }}
    secrets: # All are optional.
      STEAM_API_KEY: ${{ secrets.STEAM_API_KEY }}
      GEO_URL: ${{ secrets.GEO_URL }}
      HEARTBEAT_URL: ${{ secrets.HEARTBEAT_URL }}
      AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
