version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    lll:
      tab-width: 4
    misspell:
      # A stock bot has this name.
      ignore-rules: [vitaliy]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go$, linters: [lll]}
formatters:
  enable: [gofmt]
