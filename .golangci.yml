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
    - depguard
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

    # Imports run one way. In a lax list the longer of an allowed and a denied prefix wins.
    depguard:
      rules:
        apis:
          files: ["${base-path}/apis/**"]
          list-mode: lax
          allow: [holdfast.dev/holdfast/apis]
          deny:
            - {pkg: holdfast.dev/holdfast, desc: the API types depend on nothing else in Holdfast}
        function:
          files: ["${base-path}/fn/**"]
          list-mode: lax
          allow: [holdfast.dev/holdfast/apis, holdfast.dev/holdfast/fn]
          deny:
            - {pkg: holdfast.dev/holdfast, desc: the function imports only apis}
        provider:
          files: ["${base-path}/internal/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/preview/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: holdfast.dev/holdfast/fn, desc: the provider and the function share only apis}
            - {pkg: holdfast.dev/holdfast/cluster, desc: the product does not depend on its test bench}
        plugin:
          files: ["${base-path}/internal/cli/**"]
          list-mode: lax
          deny:
            - {pkg: holdfast.dev/holdfast/cluster, desc: the product does not depend on its test bench}
        shared:
          files:
            - ${base-path}/internal/workload/**
            - ${base-path}/internal/disruption/**
            - ${base-path}/internal/topology/**
            - ${base-path}/internal/fleet/**
            - ${base-path}/internal/claims/**
            - ${base-path}/internal/egress/**
            - ${base-path}/internal/backup/**
            - ${base-path}/internal/inuse/**
            - ${base-path}/internal/membertls/**
            - ${base-path}/internal/monitor/**
            - ${base-path}/internal/podhttp/**
            - ${base-path}/internal/tracing/**
            - ${base-path}/internal/volumestats/**
            - ${base-path}/fn/service/**
          list-mode: lax
          deny:
            - {pkg: holdfast.dev/holdfast/internal/mariadb, desc: &own only an engine's own code and cmd import it}
            - {pkg: holdfast.dev/holdfast/internal/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/logstash, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/fabric, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/mariadb, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/logstash, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/fabric, desc: *own}
        mariadb:
          files: ["${base-path}/internal/mariadb/**", "${base-path}/fn/mariadb/**"]
          list-mode: lax
          deny:
            - {pkg: holdfast.dev/holdfast/internal/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/logstash, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/fabric, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/logstash, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/fabric, desc: *own}
        opensearch:
          files: ["${base-path}/internal/opensearch/**", "${base-path}/fn/opensearch/**"]
          list-mode: lax
          deny:
            - {pkg: holdfast.dev/holdfast/internal/mariadb, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/logstash, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/fabric, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/mariadb, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/logstash, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/fabric, desc: *own}
        logstash:
          files: ["${base-path}/internal/logstash/**", "${base-path}/fn/logstash/**"]
          list-mode: lax
          deny:
            - {pkg: holdfast.dev/holdfast/internal/mariadb, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/fabric, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/mariadb, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/fabric, desc: *own}
        fabric:
          files: ["${base-path}/internal/fabric/**", "${base-path}/fn/fabric/**"]
          list-mode: lax
          deny:
            - {pkg: holdfast.dev/holdfast/internal/mariadb, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/internal/logstash, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/mariadb, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/opensearch, desc: *own}
            - {pkg: holdfast.dev/holdfast/fn/logstash, desc: *own}
        agent:
          files: ["${base-path}/cmd/agent/**", "${base-path}/internal/*/agent/**"]
          list-mode: lax
          deny:
            - {pkg: sigs.k8s.io/controller-runtime, desc: &small the agent runs in every member and holds no controller code}
            - {pkg: github.com/crossplane, desc: *small}
            - {pkg: k8s.io/client-go, desc: *small}
            - {pkg: holdfast.dev/holdfast/apis/managed, desc: *small}
            - {pkg: holdfast.dev/holdfast/apis/service, desc: *small}
            - {pkg: holdfast.dev/holdfast/internal/topology, desc: *small}
            - {pkg: holdfast.dev/holdfast/internal/workload, desc: *small}
