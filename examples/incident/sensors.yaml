# One of each kind of sensor. docs/sensors.md describes the keys, and docs/incidents.md the study.
periods: {loops: 30s, probes: 10s}
measures:
  loops: [occupancy, speed, class]
  probes: [heading]

loops: # from upstream to downstream
  - {id: s1, detectors: [m500_0, m500_1]}
  - {id: s2, detectors: [m1000_0, m1000_1]}
  - {id: s3, detectors: [m1500_0, m1500_1]}
  - {id: s4, detectors: [m2000_0, m2000_1], noise: {miss: 20%}}
  - {id: s5, detectors: [m2500_0, m2500_1]}
plates:
  - {id: entry, detectors: [m500_0, m500_1]}
  - {id: exit, detectors: [m2500_0, m2500_1]}
cameras:
  - {id: merge, at: {lat: 53.0, lon: -7.893}, bearing: 90}
radars:
  - {id: bend, at: {lat: 53.0004, lon: -7.872}, bearing: 84}
signals: all
probes: {share: 20%, sources: 4}

noise:
  probes: {drift: 60s}
faults:
  - {sensor: s1, kind: dead, begin: 15m, end: 19m}
  - {bbox: [-7.856, 53.0, -7.852, 53.004], kind: dead} # a tunnel
  - {table: cameras, kind: stuck, rate: 4/h, duration: 1m}
