# The three sensor types of SensorCloud (S. K. Saminathan, Indiana University).
# It had 11,250 sensors online; the numbers of video sensors are ours.
#
#   tracekit bench --plan examples/sensorcloud.yaml --to "$KAFKA"
title: SensorCloud's sensors
repeats: 3
settings: {duration: 12s}
cases:
  - {name: GPS, synthetic: 11250, sensor-rate: 0.5, sensor-bytes: 100}
  - {name: low-end video, synthetic: 500, sensor-rate: 10, sensor-bytes: 1024}
  - {name: high-end video, synthetic: 50, sensor-rate: 33, sensor-bytes: 7680}
