version: "2"

run:
  build-tags: [e2e, chaos, bench, clients]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [holdfast.dev/holdfast]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [gocognit, noctx, unparam]
      # The test bed is the vocabulary of these tests.
      - path: (^|/)cluster/(e2e|chaos|bench|clients)/
        text: dot-imports
      # Crossplane grants providers core Events only. The linter sees this deprecation only with some states of its
      # cache, so a nolint comment would at other times be reported as unused.
      - linters: [staticcheck]
        text: "SA1019: .*GetEventRecorderFor"

  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      allow-unused: true
      require-explanation: true
      require-specific: true
