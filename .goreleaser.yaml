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
    # --version prints the tag that the go command stamps from git.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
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
