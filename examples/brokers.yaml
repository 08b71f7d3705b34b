# The patterns of ISO/TR 23255:2022 and the rates of the geofencing paper on Pulsar, on every broker:
#
#   tracekit bench --plan examples/brokers.yaml -o brokers.json --to "$(scripts/kafka start)" \
#     --to "$(scripts/mosquitto start)" --to "$(scripts/artemis start)" --to "$(scripts/pulsar start)"
#   tracekit report brokers.json -o brokers.html
title: Kafka, MQTT, AMQP and Pulsar
repeats: 3
settings: {duration: 6s, warmup: 2s, sensor-bytes: 200, timeout: 2m}
cases:
  - {name: 10 to 1, synthetic: 10, publishers: 10}
  - {name: 1000 to 1, synthetic: 1000, publishers: 1000}
  - {name: 10 to 100, synthetic: 10, publishers: 10, subscribers: 100}
  - &sweep {name: 10/s, rate: 10/s, synthetic: 10, sensor-bytes: 64, format: avro}
  - {<<: *sweep, name: 100/s, rate: 100/s}
  - {<<: *sweep, name: 1000/s, rate: 1000/s}
  - {<<: *sweep, name: 10000/s, rate: 10000/s}
  - {<<: *sweep, name: 100000/s, rate: 100000/s}
