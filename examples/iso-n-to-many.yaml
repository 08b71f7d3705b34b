# From ISO/TR 23255:2022: a few publishers, each with a message a second, to many subscribers that each get all.
#
#   tracekit bench --plan examples/iso-n-to-many.yaml --to "$KAFKA"
title: A few publishers to many subscribers
repeats: 3
settings: {sensor-rate: 1, sensor-bytes: 200, duration: 12s, partitions: 1}
cases:
  - {name: 1 publisher, synthetic: 1, publishers: 1}
  - {name: 10 publishers, synthetic: 10, publishers: 10}
  - {name: 50 publishers, synthetic: 50, publishers: 50}
matrix:
  subscribers: [10, 100, 400]
