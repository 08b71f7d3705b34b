# All the patterns of ISO/TR 23255:2022, and the rates of the geofencing paper on Pulsar, on every broker.
# DDS needs a build that has it: see docs/dds.md.
#
#   tracekit bench --plan examples/brokers.yaml -o brokers.json --to "$(scripts/kafka start)" \
#     --to "$(scripts/mosquitto start)" --to "$(scripts/artemis start)" --to "$(scripts/rabbitmq start)" \
#     --to "$(scripts/pulsar start)" --to dds://localhost
#   tracekit report brokers.json -o brokers.html
title: Kafka, MQTT, AMQP, Pulsar and DDS
repeats: 3
settings: {duration: 10s, warmup: 2s, sensor-bytes: 200, timeout: 2m}
cases:
  # Publishers to subscribers. Each publisher sends a message a second, and each subscriber gets them all.
  - {name: 1 to 1, synthetic: 1, publishers: 1}
  - {name: 10 to 1, synthetic: 10, publishers: 10}
  - {name: 100 to 1, synthetic: 100, publishers: 100}
  - {name: 1000 to 1, synthetic: 1000, publishers: 1000}
  - {name: 1 to 10, synthetic: 1, publishers: 1, subscribers: 10}
  - {name: 1 to 100, synthetic: 1, publishers: 1, subscribers: 100}
  - {name: 1 to 400, synthetic: 1, publishers: 1, subscribers: 400}
  - {name: 10 to 10, synthetic: 10, publishers: 10, subscribers: 10}
  - {name: 10 to 100, synthetic: 10, publishers: 10, subscribers: 100}
  - {name: 10 to 400, synthetic: 10, publishers: 10, subscribers: 400}
  - {name: 50 to 10, synthetic: 50, publishers: 50, subscribers: 10}
  - {name: 50 to 100, synthetic: 50, publishers: 50, subscribers: 100}
  - {name: 50 to 400, synthetic: 50, publishers: 50, subscribers: 400}
  - &sweep {name: 10/s, rate: 10/s, synthetic: 10, sensor-bytes: 64, format: avro, duration: 6s}
  - {<<: *sweep, name: 100/s, rate: 100/s}
  - {<<: *sweep, name: 1000/s, rate: 1000/s}
  - {<<: *sweep, name: 10000/s, rate: 10000/s}
  - {<<: *sweep, name: 100000/s, rate: 100000/s}
