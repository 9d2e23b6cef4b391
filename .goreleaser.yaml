version: 2
project_name: rollcall

before:
  hooks:
    - bash .github/scripts/notices.sh THIRD-PARTY-NOTICES.txt

builds:
  - &program
    id: crawl
    binary: crawl
    main: ./cmd/crawl
    env: [CGO_ENABLED=0]
    # The go command stamps the tag and the commit from git, for --version and crawl init --github.
    flags: [-trimpath, -buildvcs=true]
    ldflags:
      - -s -w
      # A fork's release must name the fork. For a build by hand, set GITHUB_REPOSITORY=OWNER/REPOSITORY.
      - -X github.com/rollcall-list/rollcall/internal/crawl/starter.repository={{ .Env.GITHUB_REPOSITORY }}
    goos: [linux, windows, darwin]
    goarch: [amd64, arm64]
  - <<: *program
    id: publish
    binary: publish
    main: ./cmd/publish

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - THIRD-PARTY-NOTICES.txt
      - "*.md"
      - config.example.yaml
      - deploy/*
      - docs/*.{md,png,conf,json}

changelog:
  use: git
