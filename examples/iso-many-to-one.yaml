# From ISO/TR 23255:2022: many publishers, each with a message a second, to one subscriber.
#
#   tracekit bench --plan examples/iso-many-to-one.yaml --to "$KAFKA"
title: Many publishers to one subscriber
repeats: 3
settings: {sensor-rate: 1, sensor-bytes: 200, duration: 12s}
cases:
  - {name: 1 to 1, synthetic: 1, publishers: 1}
  - {name: 10 to 1, synthetic: 10, publishers: 10}
  - {name: 100 to 1, synthetic: 100, publishers: 100}
  - {name: 1000 to 1, synthetic: 1000, publishers: 1000}
