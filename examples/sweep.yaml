# The rates of the geofencing paper on Pulsar (Sundar Rajan, Vishal and Babu, 2021), with its 64-byte messages.
# Its figure is the publish latency, which is ack_from_send here.
#
#   tracekit bench --plan examples/sweep.yaml --to "$KAFKA"
title: From 10 to 100,000 messages a second
repeats: 3
settings: {synthetic: 10, sensor-bytes: 64, format: avro, duration: 10s}
matrix:
  rate: [10/s, 100/s, 1000/s, 10000/s, 100000/s]
