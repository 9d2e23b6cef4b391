version: 2
project_name: rollcall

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
    files: [README.md, LICENSE, config.example.yaml, deploy/*, docs/*.md, docs/*.png]

changelog:
  use: git
