# Latency under the configurations of the M50 study (C. Fennell, Trinity College Dublin, 2022).
# It needs three brokers. --via adds the study's hop through a third party:
#
#   tracekit bench rush-hour --plan examples/study.yaml --begin 09:30 --to "$KAFKA" --via "$KAFKA"
title: The M50 study's configurations, in real time
repeats: 3
settings:
  rate: 1x
  duration: 12s
  format: m50-json
  compression: gzip
  batch-bytes: 16KiB
cases:
  - {name: A, replication: 1, consumers: 1, compression: none}
  - {name: B, replication: 1, consumers: 1}
  - {name: C, replication: 1, consumers: 1, compression: none, batch-bytes: 32KiB}
  - {name: D, replication: 1, consumers: 3}
  - {name: E, replication: 1, consumers: 1} # in the study, B on a larger host
  - {name: F, replication: 3, consumers: 1}
  - {name: G, replication: 3, consumers: 3}
  - {name: Final, replication: 3, consumers: per-topic}
