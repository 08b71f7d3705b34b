cameras:
  - id: gantry
    at: {lat: 53.3, lon: -6.301}
    bearing: 90
probes: {share: 100%, sources: 1}
