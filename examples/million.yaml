# Throughput under the configurations of the M50 study (C. Fennell, Trinity College Dublin, 2022):
# a million probe messages over four topics, as fast as they go. It needs three brokers.
#
#   tracekit bench rush-hour --plan examples/million.yaml --to "$KAFKA"
title: The M50 study's million messages
repeats: 3
settings:
  only: probes
  split: 4
  messages: 1,000,000
  loop: forever
  rate: max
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
