version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [mosquitto, humanize]
    # docs/architecture.md explains these rules. A test may import what it needs to judge by.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**"]
          allow: [github.com/tracekit/tracekit/internal/base/]
          deny:
            - {pkg: github.com/tracekit/tracekit, desc: base knows nothing of the rest}
        recording:
          files:
            - "${base-path}/{schema,noise,datasets,capture}/**"
            - "${base-path}/internal/{table,sensing,filter,describe,ingest}/**"
            - "!${base-path}/internal/ingest/record/**"
            - "!$test"
          deny:
            - {pkg: github.com/tracekit/tracekit/replay, desc: &recording recording knows nothing of sending}
            - {pkg: github.com/tracekit/tracekit/internal/broker, desc: *recording}
            - {pkg: github.com/tracekit/tracekit/internal/bench, desc: *recording}
            - {pkg: github.com/tracekit/tracekit/internal/twin, desc: *recording}
        flags:
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - {pkg: github.com/spf13, desc: flags belong in cmd}
        wire:
          files: ["${base-path}/internal/wire/**"]
          deny:
            - {pkg: net, desc: wire only makes bytes}
        kafka-client:
          list-mode: lax
          files: ["!$test", "!${base-path}/internal/broker/{kafka,embedded}/**"]
          allow: [github.com/twmb/franz-go/pkg/sr]
          deny:
            - {pkg: github.com/twmb/franz-go, desc: &client a client belongs in its broker's folder}
        mqtt-client:
          files: ["!$test", "!${base-path}/internal/broker/mqtt/**"]
          deny:
            - {pkg: github.com/eclipse/paho, desc: *client}
        amqp-client:
          files: ["!$test", "!${base-path}/internal/broker/amqp/**"]
          deny:
            - {pkg: github.com/Azure/go-amqp, desc: *client}
        pulsar-client:
          files: ["!$test", "!${base-path}/internal/broker/pulsar/**"]
          deny:
            - {pkg: github.com/apache/pulsar-client-go, desc: *client}
        brokers:
          files: ["${base-path}/internal/broker/**", "!${base-path}/internal/broker/all/**", "!$test"]
          deny:
            - {pkg: github.com/tracekit/tracekit/internal/broker/kafka, desc: &brokers brokers never import each other}
            - {pkg: github.com/tracekit/tracekit/internal/broker/mqtt, desc: *brokers}
            - {pkg: github.com/tracekit/tracekit/internal/broker/amqp, desc: *brokers}
            - {pkg: github.com/tracekit/tracekit/internal/broker/pulsar, desc: *brokers}
            - {pkg: github.com/tracekit/tracekit/internal/broker/dds, desc: *brokers}
  exclusions:
    presets: [std-error-handling]
    rules:
      # A test's tables, SQL and expected messages read best on one line each.
      - {path: _test\.go$, linters: [lll]}
      # This one takes the pointer checks that cgo generates for our own code.
      - {path: internal/broker/dds/, linters: [gocritic], text: dupSubExpr}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
